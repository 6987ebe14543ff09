"""Pixels that a game draws, from a file or from memory. Nothing here needs OpenGL."""

import hashlib
import os
import sys
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, Union
from weakref import WeakValueDictionary

from PIL import Image

from ..built_in import built_in
from ..errors import BadTypeError, BadValueError, LimitError
from ..file_checks import require
from ..state.registry import add_recipe
from .files import RESOURCES, find_asset

if TYPE_CHECKING:
    from arcade import Texture

MAX_PICTURE_SIZE = 8192  # pixels each way

PictureLike: TypeAlias = Union["Picture", str, os.PathLike[str], Image.Image, "Texture"]


@built_in
@dataclass(frozen=True)
class Picture:
    """An image that carom has loaded. It never changes, and those with equal pixels are equal."""

    size: tuple[int, int]
    """Width and height in pixels."""
    pixels: bytes = field(repr=False, compare=False)
    """RGBA, top row first and not premultiplied."""
    _digest: bytes = field(init=False, repr=False)

    def __post_init__(self) -> None:
        _check_size("A picture", self.size)
        if len(self.pixels) != 4 * self.size[0] * self.size[1]:
            raise BadValueError(f"{len(self.pixels)} bytes are no RGBA picture of {self.size}.")
        vars(self)["_digest"] = hashlib.sha256(self.pixels).digest()

    @staticmethod
    def of(source: PictureLike) -> "Picture":
        """Read a file, one of arcade's ":resources:" names, a PIL image or a Texture."""
        if isinstance(source, Picture):
            return source
        if isinstance(source, Image.Image):
            return _decode("The image", source)
        if "arcade" in sys.modules and isinstance(source, sys.modules["arcade"].Texture):
            return _decode("The texture", _as_drawn(source))
        if not isinstance(source, str | os.PathLike):
            raise BadTypeError(
                f"A picture is a path, a {RESOURCES!r} name, a PIL image or an arcade Texture, "
                f"not {source!r:.80}."
            )
        return _read(find_picture(source))

    def image(self) -> Image.Image:
        """A copy, as a PIL image."""
        return Image.frombytes("RGBA", self.size, self.pixels)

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
    image = picture.image()
    return Picture.of(image.crop(image.getchannel("A").getbbox()))


def find_picture(name: str | os.PathLike[str]) -> Path:
    return find_asset("picture", name)


def _read(path: Path) -> Picture:
    name = f"The picture {str(path)!r}"
    try:
        status = path.stat()
        key = (str(path.resolve()), status.st_mtime_ns, status.st_size)
        if (known := _in_use.get(key)) is not None:
            return known
        image = Image.open(path)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise LimitError(f"{name} is over {MAX_PICTURE_SIZE} pixels across.") from None
    except (OSError, ValueError) as error:
        raise _unreadable(name, error) from None
    with image:
        picture = _in_use[key] = _decode(name, image)
    if len(picture.pixels) <= _SMALL:
        _recent.append(picture)
    return picture


def _decode(name: str, image: Image.Image) -> Picture:
    _check_size(name, image.size)  # from the header, before any pixel is unpacked
    try:
        if image.mode.startswith("I;16"):  # PIL would clip these greys to white, not scale them
            image = image.convert("I").point(lambda grey: grey / 257)
        return Picture(image.size, image.convert("RGBA").tobytes())
    except (OSError, ValueError, SyntaxError, EOFError) as error:  # what PIL's decoders raise
        raise _unreadable(name, error) from None


def _as_drawn(texture: "Texture") -> Image.Image:
    """A flipped or turned Texture keeps its image, and only reorders the four corners."""
    corners = Image.frombytes("L", (2, 2), bytes(range(4)))
    for turn in Image.Transpose:
        if corners.transpose(turn).tobytes() == bytes(texture._vertex_order):  # noqa: SLF001
            return texture.image.transpose(turn)
    return texture.image


def _check_size(name: str, size: tuple[int, int]) -> None:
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


def _loaded(size: Any, pixels: Any) -> Picture:
    width, height = size
    require((type(width), type(height), type(pixels)) == (int, int, bytes), "a picture")
    return Picture((width, height), pixels)


add_recipe(Picture, "size pixels", _loaded)
