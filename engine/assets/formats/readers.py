"""Choosing the reader for a file."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from ...errors import BadValueError, CaromError
from ...nodes import read_file
from .aseprite_layers import read_aseprite
from .aseprite_sheet import read_sheet
from .frames import Frames

_SHEET, _DOCUMENTS = ".json", (".aseprite", ".ase")


def is_aseprite(path: Path) -> bool:
    return path.suffix.lower() in (_SHEET, *_DOCUMENTS)


def read_frames(
    path: Path, open_image: Callable[[Path], Image.Image], layers: Collection[str] | None = None
) -> Frames:
    """Of an Aseprite file or sheet. `open_image` reads the image that a sheet names, as RGBA."""
    if path.suffix.lower() == _SHEET:
        if layers is not None:
            raise BadValueError(f"{path}: A sheet has no layers. Load the .aseprite file instead.")
        return read_sheet(read_file(path), path, open_image)
    content = read_file(path)
    with _blamed(path):
        frames = read_aseprite(content, layers)
    return frames._replace(image=_blamed(path)(frames.image))


@contextmanager
def _blamed(path: Path) -> Iterator[None]:
    try:
        yield
    except CaromError as error:
        raise type(error)(f"{path}: {error}") from None
