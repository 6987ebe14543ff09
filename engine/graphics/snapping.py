"""Keeping pixel art on the screen's pixels.

The camera and each picture are rounded by themselves. Two things that stand still then keep their
distance however the camera creeps, which they would not if their differences were rounded.
"""

import math

import numpy as np

from ..jit import Rows
from ..vector import Vec2
from .view import View

SMOOTH, CRISP, NEAREST = range(3)  # a picture's `sampling`
UPRIGHT = 1e-6  # the sine of an angle that counts as none: a float32's error
_TOLERANCE = 1e-5  # of a whole number of pixels a texel
_HALF = 0.5 + 1 / 4099  # off the places where things tend to stand, so noise cannot decide a tie


def on_whole_pixels(view: View) -> View:
    """The nearest view that has the world's origin on the corner of a pixel."""
    x, y = (
        (math.floor(at * view.zoom - side / 2 + _HALF) + side / 2) / view.zoom
        for at, side in zip(view.center, view.size, strict=True)
    )
    return view._replace(center=Vec2(x, y))


def nearest_corner(pixels: Rows) -> Rows:
    rounded: Rows = pixels + _HALF
    np.floor(rounded, out=rounded)
    return rounded


def is_whole(pixels_a_texel: float) -> bool:
    """Whether a magnification is 1, 2, 3 and so on. It must not be negative."""
    return abs(pixels_a_texel - (pixels_a_texel + 0.5) // 1.0) < _TOLERANCE * pixels_a_texel
