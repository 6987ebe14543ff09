"""Rotations of whole columns, with the same bits on every CPU."""

import math

import numpy as np

from .jit import Rows
from .vector import _QUARTER_TURN_HIGH, _QUARTER_TURN_LOW

_COS_OF_QUARTERS, _SIN_OF_QUARTERS = np.array([[1.0, 0.0, -1.0, 0.0], [0.0, 1.0, 0.0, -1.0]])


def rotated(vectors: Rows, angles: Rows) -> Rows:
    """`Vec2.rotated` for each row. A kernel could reuse `cos_sin`, but would have to compile."""
    x, y = vectors.T
    cos, sin = _cos_sin(angles)
    return np.column_stack((cos * x - sin * y, sin * x + cos * y))


def _cos_sin(angles: Rows) -> tuple[Rows, Rows]:
    quarters = np.floor(angles * (2 / math.pi) + 0.5)
    x = (angles - quarters * _QUARTER_TURN_HIGH) - quarters * _QUARTER_TURN_LOW
    x[angles == quarters * (math.pi / 2)] = 0
    z = x * x
    sin_tail = 1 / 362880 - z * (1 / 39916800 - z * (1 / 6227020800 - z * (1 / 1307674368000)))
    cos_tail = 1 / 3628800 - z * (1 / 479001600 - z * (1 / 87178291200 - z * (1 / 20922789888000)))
    sin = x - x * z * (1 / 6 - z * (1 / 120 - z * (1 / 5040 - z * sin_tail)))
    cos = 1 - z * (1 / 2 - z * (1 / 24 - z * (1 / 720 - z * (1 / 40320 - z * cos_tail))))
    quarter = quarters.astype(np.int64) & 3
    along, across = _COS_OF_QUARTERS[quarter], _SIN_OF_QUARTERS[quarter]
    return along * cos - across * sin, across * cos + along * sin
