"""numpy arrays as images."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...errors import BadTypeError, BadValueError


def size_of(array: NDArray[Any]) -> tuple[int, int]:
    """Width and height. An array is indexed [row, column], from the top left."""
    if array.ndim != 2 and not (array.ndim == 3 and 1 <= array.shape[2] <= 4):
        raise BadValueError(
            "A picture's array has the shape (height, width) for greys, or (height, width, 3) or "
            f"(height, width, 4) for RGB or RGBA, not {array.shape}."
        )
    return array.shape[1], array.shape[0]


def as_image(array: NDArray[Any]) -> Image.Image:
    """It may share the array's memory."""
    if array.dtype.kind not in "biuf":
        raise BadTypeError(f"A picture's array holds numbers or flags, not {array.dtype}.")
    array = np.asarray(array)  # a masked array would hide values from the check
    if array.dtype != np.uint8:
        full = 255 if array.dtype.kind in "iu" else 1
        low, high = array.min(), array.max()
        if not 0 <= low <= high <= full:
            raise BadValueError(
                f"A picture's array of {array.dtype} must hold values from 0 to {full}, not from "
                f"{low} to {high}. Whole numbers go up to 255 and floats up to 1: clip or scale it."
            )
        array = (array if full == 255 else np.rint(array * np.float32(255))).astype(np.uint8)
    return Image.fromarray(array[:, :, 0] if array.shape[2:] == (1,) else array)
