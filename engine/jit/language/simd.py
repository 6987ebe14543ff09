"""SIMD: gathering and scattering eight rows, and the few lane operations with no operator.

To the type checker a value in lanes is a float and a mask is a bool. These exist only in kernels:
`compiler/intrinsics.py` has their code.
"""

from typing import TypeVar

from ...vector import Vec2
from .records import Array

T = TypeVar("T")


def gather(rows: Array[T], indices: Array[int]) -> T:
    """A wide copy of eight float32 records. It lives on the caller's stack: never return it."""
    raise NotImplementedError


def scatter(rows: Array[T], indices: Array[int], wide: T) -> None:
    """Write a wide record back to eight rows."""


def put_lane(wide: T, lane: int, record: T) -> None:
    """Copy a record of float64 fields into one lane of a wide one."""


def in_lane(value: float, lane: int) -> float:
    """One of the numbers."""
    raise NotImplementedError


def four(a: Vec2, b: Vec2, c: Vec2, d: Vec2) -> Vec2:
    """In float64 lanes, which give the same bits as one at a time. They have no masks."""
    raise NotImplementedError


def select(condition: bool, then: float, otherwise: float) -> float:
    """Lane by lane, `then if condition else otherwise`."""
    raise NotImplementedError


def square_root(value: float) -> float:
    raise NotImplementedError


def bits(condition: bool) -> int:
    """A mask as an integer (movemask), lane 0 in the lowest bit."""
    raise NotImplementedError


def load(numbers: Array[float]) -> float:
    """An `Eight[Float32]` field as lanes."""
    raise NotImplementedError


def lowest_bit(flags: int) -> int:
    """The index of the lowest bit that is set: a count of trailing zeros."""
    raise NotImplementedError
