"""What PIL reads, as RGBA and within the limit on size."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from ...errors import BadValueError, CaromError, LimitError

MAX_PICTURE_SIZE = 8192  # pixels each way
# Those that another file may name. Some of PIL's other readers start programs.
PLAIN_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TGA")


def open_image(path: Path, formats: tuple[str, ...] | None = None) -> Image.Image:
    name = f"The picture {str(path)!r}"
    with _explained(name), Image.open(path, formats=formats) as image:
        return decode(name, image)


def decode(name: str, image: Image.Image) -> Image.Image:
    """A copy. `name` starts a sentence about it."""
    check_size(name, image.size)  # from the header, before any pixel is unpacked
    with _explained(name):
        if image.mode.startswith("I;16"):  # PIL would clip these greys to white, not scale them
            image = image.convert("I").point(lambda grey: grey / 257)
        return image.convert("RGBA")


def check_size(name: str, size: tuple[int, int]) -> None:
    if not all(1 <= side <= MAX_PICTURE_SIZE for side in size):
        raise LimitError(
            f"{name} is {size[0]} x {size[1]} pixels. Each side must be from 1 to "
            f"{MAX_PICTURE_SIZE}: scale it, or cut it into pieces."
        )


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except CaromError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise LimitError(f"{name} is over {MAX_PICTURE_SIZE} pixels across.") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:  # what PIL's decoders raise
        raise BadValueError(f"{name} cannot be read ({error}). Save it again as a PNG.") from None
