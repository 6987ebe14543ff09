"""Pixels that a game draws, from a file or from memory. Nothing here needs OpenGL."""

import contextlib
import hashlib
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias, Union
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..built_in import built_in
from ..errors import BadTypeError, BadValueError, CaromError
from ..file_checks import require
from ..heap import instances_of
from ..state.registry import add_recipe
from .files import RESOURCES, find_asset
from .formats import arrays
from .formats.frames import Frames
from .formats.images import MAX_PICTURE_SIZE as MAX_PICTURE_SIZE
from .formats.images import PLAIN_FORMATS, check_size, decode, open_image
from .formats.readers import is_aseprite, read_frames
from .watching import Action, watch_file

if TYPE_CHECKING:
    from arcade import Texture

PictureLike: TypeAlias = Union[
    "Picture", str, os.PathLike[str], Image.Image, NDArray[Any], "Texture"
]


class _Source(NamedTuple):
    file: str
    corner: tuple[int, int] | None = None  # of the part that was cut out, from the top left
    frame: int = 0
    layers: frozenset[str] | None = None  # of an Aseprite file, if not the visible ones


_A_SAVE = _Source("")  # which holds pixels, and not the files that they came from


@built_in
@dataclass(frozen=True)
class Picture:
    """An image that carom has loaded. It never changes, and those with equal pixels are equal."""

    size: tuple[int, int]
    """Width and height in pixels."""
    pixels: bytes = field(repr=False, compare=False)
    """RGBA, top row first and not premultiplied."""
    normals: "Picture | None" = field(default=None, repr=False)
    """Its normal map, if it has one: red is to the right, and green is up."""
    _digest: bytes = field(init=False, repr=False)

    def __post_init__(self) -> None:
        check_size("A picture", self.size)
        if len(self.pixels) != 4 * self.size[0] * self.size[1]:
            raise BadValueError(f"{len(self.pixels)} bytes are no RGBA picture of {self.size}.")
        vars(self)["_digest"] = hashlib.sha256(self.pixels).digest()

    @staticmethod
    def of(source: PictureLike, *, normals: PictureLike | None = None) -> "Picture":
        """Read a file, one of arcade's ":resources:" names, a PIL image, an array or a Texture.

        `normals` is a normal map of the same size, for lights to shade it by. It goes along into
        the frames that are cut from the picture.
        """
        if normals is not None:
            return _with_normals(Picture.of(source), Picture.of(normals))
        if isinstance(source, Picture):
            return source
        if isinstance(source, str | os.PathLike):
            return _read(find_picture(source))
        image = image_of(source)
        return Picture(image.size, image.tobytes())

    def image(self) -> Image.Image:
        """A copy, as a PIL image."""
        return Image.frombytes("RGBA", self.size, self.pixels)

    def _trimmed(self) -> "Picture":
        left, top, right, bottom = self.image().getchannel("A").getbbox() or (0, 0, *self.size)
        return _parts(self, [(left, top)], (right - left, bottom - top))[0]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


# By path, time and length: a thousand coins decode their file once, and an edited file is re-read.
_in_use: WeakValueDictionary[tuple[str, int, int], Picture] = WeakValueDictionary()
# Holds on to the last small ones, or a bullet's file would be decoded again for each lone shot.
_recent: deque[Picture] = deque(maxlen=64)
_SMALL = 2**20  # bytes
_after_reload: list[Callable[[str], list[str]]] = []


@lru_cache(maxsize=256)
def trimmed(picture: Picture) -> Picture:
    """Without its wholly transparent margins. A blank picture stays as it is."""
    return picture._trimmed()  # noqa: SLF001


def image_of(source: PictureLike) -> Image.Image:
    """In RGBA, for reading alone. What is in memory is not hashed, as a Picture would be."""
    if isinstance(source, Picture | str | os.PathLike):
        return Picture.of(source).image()
    if isinstance(source, Image.Image):
        return decode("The image", source)
    if isinstance(source, np.ndarray):
        check_size("The array", arrays.size_of(source))
        return decode("The array", arrays.as_image(source))
    if "arcade" in sys.modules and isinstance(source, sys.modules["arcade"].Texture):
        return decode("The texture", _as_drawn(source))
    raise BadTypeError(
        f"A picture is a path, a {RESOURCES!r} name, a PIL image, a numpy array or an arcade "
        f"Texture, not {source!r:.80}."
    )


def find_picture(name: str | os.PathLike[str]) -> Path:
    return find_asset("picture", name)


def cut(sheet: Picture, corners: Iterable[tuple[int, int]], size: tuple[int, int]) -> list[Picture]:
    """The parts of one size at these top left corners. They follow the sheet's file."""
    corners = list(corners)
    parts = _parts(sheet, corners, size)
    for (x, y), part in zip(corners, parts, strict=True):
        for whole, piece in (sheet, part), (sheet.normals, part.normals):
            if whole and piece and (source := _source_of(whole)):
                left, top = source.corner or (0, 0)
                _from(source._replace(corner=(left + x, top + y)), piece)
    return parts


def _parts(sheet: Picture, corners: list[tuple[int, int]], size: tuple[int, int]) -> list[Picture]:
    image = sheet.image()
    maps = _parts(sheet.normals, corners, size) if sheet.normals else [None] * len(corners)
    return [
        Picture(size, image.crop((x, y, x + size[0], y + size[1])).tobytes(), normals)
        for (x, y), normals in zip(corners, maps, strict=True)
    ]


def _with_normals(picture: Picture, normals: Picture) -> Picture:
    if type(picture) is not Picture or type(normals) is not Picture:
        raise BadTypeError(
            "Picture.of joins no DynamicPicture with normals. Write "
            "DynamicPicture(Picture.of(image, normals=normal_map)), whose normals stay as they are."
        )
    if normals.size != picture.size:
        raise BadValueError(
            f"The normal map is {normals.size[0]} x {normals.size[1]} pixels, and its picture is "
            f"{picture.size[0]} x {picture.size[1]}. Make them the same size."
        )
    if normals.normals:
        normals = _from(_source_of(normals), Picture(normals.size, normals.pixels))
    return _from(_source_of(picture), Picture(picture.size, picture.pixels, normals))


def repaint(picture: Picture, other: Picture) -> None:
    """For a reload alone. What holds `picture` follows, and caches miss, as its hash changes."""
    normals = other.normals or picture.normals  # a normal map follows a file of its own
    vars(picture).update(vars(other), normals=normals, _source=_source_of(picture))


def watch_pictures() -> None:
    """Those that were read before the watching began."""
    sources = map(_source_of, instances_of(Picture))
    for file in dict.fromkeys(source.file for source in sources if source and source.file):
        watch_file(file, _reloader(file))
        if is_aseprite(Path(file)):
            with contextlib.suppress(CaromError):
                open_frames(Path(file))  # a sheet names an image to watch too


def after_reload(action: Callable[[str], list[str]]) -> None:
    """It is given a file whose pictures have been repainted, and lists what needs a restart."""
    _after_reload.append(action)


@cache
def _reloader(file: str) -> Action:
    """One for each file, however often it is read."""
    return partial(_reload, file)


def _reload(file: str) -> list[str]:
    live = [(each, source) for each in instances_of(Picture) if (source := _source_of(each))]
    for key in [key for key in _in_use if key[0] == file]:  # a save may keep time and length
        _in_use.pop(key, None)
    frames_of = cache(partial(open_frames, Path(file)))
    image_at, edits = cache(lambda layers, frame: frames_of(layers).image(frame)), []
    for picture, source in live:
        if source.file == file and source.frame < len(frames_of(source.layers).durations):
            image = image_at(source.layers, source.frame)
            if source.corner:
                (x, y), (width, height) = source.corner, picture.size
                image = image.crop((x, y, x + width, y + height))
            edits.append((picture, Picture.of(image)))
    by_pixels = dict(edits)
    edits += [(each, by_pixels[each]) for each, at in live if not at.file and each in by_pixels]
    for picture, fresh in edits:
        repaint(picture, fresh)
    return [note for action in _after_reload for note in action(file)]


def _source_of(picture: Picture) -> _Source | None:
    return vars(picture).get("_source")


def _from(source: _Source | None, picture: Picture) -> Picture:
    vars(picture)["_source"] = source
    return picture


def _read(path: Path) -> Picture:
    key = version_of(path)
    if (known := _in_use.get(key)) is not None:
        return known
    picture = _in_use[key] = picture_at(path, open_frames(path), 0)
    if len(picture.pixels) <= _SMALL:
        _recent.append(picture)
    return picture


def version_of(path: Path) -> tuple[str, int, int]:
    """The file's real path, time and length."""
    try:
        status = path.stat()
    except OSError as error:
        raise BadValueError(f"The picture {str(path)!r} cannot be read ({error}).") from None
    return os.path.realpath(path), status.st_mtime_ns, status.st_size


def open_frames(path: Path, layers: frozenset[str] | None = None) -> Frames:
    """A plain image has one."""

    def watched(file: Path) -> Path:
        watch_file(os.path.realpath(file), _reloader(os.path.realpath(path)))
        return file

    if is_aseprite(watched(path)):
        return read_frames(
            path, lambda sheet: open_image(find_picture(watched(sheet)), PLAIN_FORMATS), layers
        )
    image = open_image(path)
    return Frames([0], [], lambda _: image)


def picture_at(
    path: Path, frames: Frames, frame: int, layers: frozenset[str] | None = None
) -> Picture:
    """One of a file's frames. It follows the file."""
    image = frames.image(frame)
    source = _Source(os.path.realpath(path), None, frame, layers)
    return _from(source, Picture(image.size, image.tobytes()))


def _as_drawn(texture: "Texture") -> Image.Image:
    """A flipped or turned Texture keeps its image, and only reorders the four corners."""
    corners = Image.frombytes("L", (2, 2), bytes(range(4)))
    for turn in Image.Transpose:
        if corners.transpose(turn).tobytes() == bytes(texture._vertex_order):  # noqa: SLF001
            return texture.image.transpose(turn)
    return texture.image


def check_pictures(pictures: Iterable[object]) -> None:
    """For a save file: a string in a picture's place would be opened as a file."""
    require([isinstance(each, Picture) for each in pictures], "a picture has no pixels")


def check_normals(normals: Any) -> None:
    """For a save file."""
    require(normals is None or (type(normals) is Picture and not normals.normals), "a normal map")


def _saved(picture: Picture) -> dict[str, Any]:
    parts = {"size": picture.size, "pixels": picture.pixels}
    return {**parts, "normals": picture.normals} if picture.normals else parts


def _loaded(size: Any, pixels: Any, normals: Any = None) -> Picture:
    width, height = size
    require((type(width), type(height), type(pixels)) == (int, int, bytes), "a picture")
    check_normals(normals)
    return _from(_A_SAVE, Picture((width, height), pixels, normals))


def _hashed(picture: Picture) -> dict[str, Any]:
    return {
        "size": picture.size,
        "pixels": vars(picture)["_digest"].hex(),
        "normals": picture.normals,
    }


add_recipe(Picture, _saved, _loaded, hashed=_hashed)
