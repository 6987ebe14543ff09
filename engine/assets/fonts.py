"""Font files. Nothing here needs OpenGL."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from PIL import ImageFont

from ..errors import BadTypeError, BadValueError
from .files import RESOURCES, find_asset

USUAL_FONT = ":resources:fonts/ttf/Liberation/Liberation_Sans_Regular.ttf"


def font_name(label: str, value: Any) -> str | None:
    """`value` as a string, once it is known to name a font."""
    if value is None:
        return None
    if not isinstance(value, str | os.PathLike):
        raise BadTypeError(f"{label} is a path or a {RESOURCES!r} name, not {value!r:.80}.")
    name = os.fsdecode(value)
    load_font(name, 16)
    return name


def load_font(name: str | None, pixels: float) -> ImageFont.FreeTypeFont:
    return _opened(find_asset("font", USUAL_FONT if name is None else name).absolute(), pixels)


@lru_cache(maxsize=32)
def _opened(path: Path, pixels: float) -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.FreeTypeFont(path, pixels, layout_engine=ImageFont.Layout.BASIC)
    except OSError as error:
        raise BadValueError(
            f"The font {str(path)!r} cannot be read ({error}). Use a .ttf or .otf file."
        ) from None
