"""Curves from (0, 0) to (1, 1), after Robert Penner's.

They are arithmetic alone, because they feed the state and the C library's last bit varies.
Each takes a number or an array.
"""

import math
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np

from .rotations import cosines_and_sines

Ease: TypeAlias = Literal[
    "linear", "in", "out", "in_out", "in_back", "out_back", "out_bounce", "out_elastic"
]

_BACK = 1.70158  # overshoots by a tenth
_BOUNCES = np.array([[0, 1.5, 2.25, 2.625], [1, 0.5, 0.25, 0.125]])  # arcs' middles, half-widths


def _in_back(t: Any) -> Any:
    return t * t * ((_BACK + 1) * t - _BACK)


def _out_bounce(t: Any) -> Any:
    """A ball that is dropped, and rises each time to a quarter of its last height."""
    time = 2.75 * t
    middle, half = _BOUNCES[:, _BOUNCES.sum(axis=0).searchsorted(time)]
    return 1 - half * half + (time - middle) * (time - middle)


def _out_elastic(t: Any) -> Any:
    """Three swings of a spring, dying away."""
    left = (1 - t) * (1 - t)
    cosines = cosines_and_sines(np.ravel(3 * math.tau * t))[0]
    return 1 - left * left * cosines.reshape(np.shape(t))


CURVES: dict[str, Callable[[Any], Any]] = {
    "linear": lambda t: t,
    "in": lambda t: t * t,
    "out": lambda t: t * (2 - t),
    "in_out": lambda t: t * t * (3 - 2 * t),
    "in_back": _in_back,
    "out_back": lambda t: 1 - _in_back(1 - t),
    "out_bounce": _out_bounce,
    "out_elastic": _out_elastic,
}
