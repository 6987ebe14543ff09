"""Rotations of whole columns, with the same bits on every CPU."""

import math

import numpy as np

from ..jit import Rows
from ..vector import cos_sin, cos_sin_past

_COS_OF_QUARTERS, _SIN_OF_QUARTERS = np.array([[1.0, 0.0, -1.0, 0.0], [0.0, 1.0, 0.0, -1.0]])
_FEW = 24  # angles; up to here a loop is quicker than starting numpy's sixty operations


def rotated(vectors: Rows, angles: Rows) -> Rows:
    """`Vec2.rotated` for each row."""
    x, y = vectors.T
    cos, sin = cosines_and_sines(angles)
    turned = np.empty(vectors.shape)
    turned[:, 0], turned[:, 1] = cos * x - sin * y, sin * x + cos * y
    return turned


def cosines_and_sines(angles: Rows) -> tuple[Rows, Rows]:
    if 0 < len(angles) <= _FEW:
        pairs = np.array([cos_sin(angle) for angle in angles.tolist()])
        return pairs[:, 0], pairs[:, 1]
    quarters = np.floor(angles * (2 / math.pi) + 0.5)
    exact = angles == quarters * (math.pi / 2)
    cos, sin = cos_sin_past(angles, quarters)
    cos[exact], sin[exact] = 1, 0
    quarter = quarters.astype(np.int64) & 3
    along, across = _COS_OF_QUARTERS[quarter], _SIN_OF_QUARTERS[quarter]
    return along * cos - across * sin, across * cos + along * sin
