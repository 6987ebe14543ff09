"""Pixels that a game draws, from a file or from memory. Nothing here needs OpenGL."""

import hashlib
import os
import sys
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias, Union
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..built_in import built_in
from ..errors import BadTypeError, BadValueError, LimitError
from ..file_checks import require
from ..heap import instances_of
from ..state.registry import add_recipe
from . import arrays
from .files import RESOURCES, find_asset
from .watching import Action, watch_file

if TYPE_CHECKING:
    from arcade import Texture

MAX_PICTURE_SIZE = 8192  # pixels each way

PictureLike: TypeAlias = Union[
    "Picture", str, os.PathLike[str], Image.Image, NDArray[Any], "Texture"
]


class _Source(NamedTuple):
    file: str
    corner: tuple[int, int] | None = None  # of the part that was cut out, from the top left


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


@lru_cache(maxsize=256)
def trimmed(picture: Picture) -> Picture:
    """Without its wholly transparent margins. A blank picture stays as it is."""
    return picture._trimmed()  # noqa: SLF001


def image_of(source: PictureLike) -> Image.Image:
    """In RGBA, for reading alone. What is in memory is not hashed, as a Picture would be."""
    if isinstance(source, Picture | str | os.PathLike):
        return Picture.of(source).image()
    if isinstance(source, Image.Image):
        return _decode("The image", source)
    if isinstance(source, np.ndarray):
        check_size("The array", arrays.size_of(source))
        return _decode("The array", arrays.as_image(source))
    if "arcade" in sys.modules and isinstance(source, sys.modules["arcade"].Texture):
        return _decode("The texture", _as_drawn(source))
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
    for picture in instances_of(Picture):
        if (source := _source_of(picture)) and source.file:
            watch_file(source.file, _reloader(source.file))


@cache
def _reloader(file: str) -> Action:
    """One for each file, however often it is read."""
    return partial(_reload, file)


def _reload(file: str) -> None:
    live = [(each, source) for each in instances_of(Picture) if (source := _source_of(each))]
    for key in [key for key in _in_use if key[0] == file]:  # a save may keep time and length
        _in_use.pop(key, None)
    whole = _read(Path(file))
    image, edits = whole.image(), []
    for picture, source in live:
        if source.file == file:
            (x, y), (width, height) = source.corner or (0, 0), picture.size
            box = x, y, x + width, y + height
            edits.append((picture, Picture.of(image.crop(box)) if source.corner else whole))
    by_pixels = dict(edits)
    edits += [(each, by_pixels[each]) for each, at in live if not at.file and each in by_pixels]
    for picture, fresh in edits:
        repaint(picture, fresh)


def _source_of(picture: Picture) -> _Source | None:
    return vars(picture).get("_source")


def _from(source: _Source | None, picture: Picture) -> Picture:
    vars(picture)["_source"] = source
    return picture


def _read(path: Path) -> Picture:
    name = f"The picture {str(path)!r}"
    try:
        status = path.stat()
        key = (str(path.resolve()), status.st_mtime_ns, status.st_size)
        if (known := _in_use.get(key)) is not None:
            return known
        watch_file(key[0], _reloader(key[0]))
        image = Image.open(path)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise LimitError(f"{name} is over {MAX_PICTURE_SIZE} pixels across.") from None
    except (OSError, ValueError) as error:
        raise _unreadable(name, error) from None
    with image:
        pixels = _decode(name, image).tobytes()
    picture = _in_use[key] = _from(_Source(key[0]), Picture(image.size, pixels))
    if len(picture.pixels) <= _SMALL:
        _recent.append(picture)
    return picture


def _decode(name: str, image: Image.Image) -> Image.Image:
    check_size(name, image.size)  # from the header, before any pixel is unpacked
    try:
        if image.mode.startswith("I;16"):  # PIL would clip these greys to white, not scale them
            image = image.convert("I").point(lambda grey: grey / 257)
        return image.convert("RGBA")
    except (OSError, ValueError, SyntaxError, EOFError) as error:  # what PIL's decoders raise
        raise _unreadable(name, error) from None


def _as_drawn(texture: "Texture") -> Image.Image:
    """A flipped or turned Texture keeps its image, and only reorders the four corners."""
    corners = Image.frombytes("L", (2, 2), bytes(range(4)))
    for turn in Image.Transpose:
        if corners.transpose(turn).tobytes() == bytes(texture._vertex_order):  # noqa: SLF001
            return texture.image.transpose(turn)
    return texture.image


def check_size(name: str, size: tuple[int, int]) -> None:
    if not all(1 <= side <= MAX_PICTURE_SIZE for side in size):
        raise LimitError(
            f"{name} is {size[0]} x {size[1]} pixels. Each side must be from 1 to "
            f"{MAX_PICTURE_SIZE}: scale it, or cut it into pieces."
        )


def _unreadable(name: str, error: Exception) -> BadValueError:
    return BadValueError(f"{name} cannot be read ({error}). Save it again as a PNG.")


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


add_recipe(Picture, _saved, _loaded)
