"""Curves from (0, 0) to (1, 1), after Robert Penner's.

They are arithmetic alone, because they feed the state and the C library's last bit varies.
"""

import math
from collections.abc import Callable
from typing import Literal, TypeAlias

from ..vector import cos_sin

Ease: TypeAlias = Literal[
    "linear", "in", "out", "in_out", "in_back", "out_back", "out_bounce", "out_elastic"
]

_BACK = 1.70158  # overshoots by a tenth
_BOUNCES = ((0, 1), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125))  # each arc's middle and half-width


def _in_back(t: float) -> float:
    return t * t * ((_BACK + 1) * t - _BACK)


def _out_bounce(t: float) -> float:
    """A ball that is dropped, and rises each time to a quarter of its last height."""
    time = 2.75 * t
    middle, half = next(arc for arc in _BOUNCES if time <= arc[0] + arc[1])
    return 1 - half * half + (time - middle) * (time - middle)


def _out_elastic(t: float) -> float:
    """Three swings of a spring, dying away."""
    left = (1 - t) * (1 - t)
    return 1 - left * left * cos_sin(3 * math.tau * t)[0]


CURVES: dict[str, Callable[[float], float]] = {
    "linear": lambda t: t,
    "in": lambda t: t * t,
    "out": lambda t: t * (2 - t),
    "in_out": lambda t: t * t * (3 - 2 * t),
    "in_back": _in_back,
    "out_back": lambda t: 1 - _in_back(1 - t),
    "out_bounce": _out_bounce,
    "out_elastic": _out_elastic,
}
