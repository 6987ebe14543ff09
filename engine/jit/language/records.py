"""Annotations that describe memory: one declaration serves numpy, numba and the type checker.

class Vertex(Record):
    point: Vec2
    normal: Vec2

def first_point(vertices: Array[Vertex]) -> Vec2:
    return vertices[0].point
"""

import functools
import typing
from collections.abc import Callable
from typing import Annotated, Any, Protocol, Self, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from ...vector import Vec2

WIDTH = 8  # lanes

T = TypeVar("T")

Rows: TypeAlias = NDArray[Any]
"""A numpy array as Python code sees it. A kernel sees the same memory as an `Array`."""

Float32: TypeAlias = Annotated[float, np.float32]
Int32: TypeAlias = Annotated[int, np.int32]
UInt16: TypeAlias = Annotated[int, np.uint16]
Vec32: TypeAlias = Annotated[Vec2, np.float32]

Wide: TypeAlias = Annotated[T, "wide"]
"""Eight of a float, a Vec2 or a record of them, as a structure of float32 SIMD vectors."""


class Record:
    """A row of named fields. In a kernel it is a reference into its array, never a copy."""


class Array(Protocol[T]):
    """A contiguous one-dimensional numpy array, as a kernel sees it."""

    @overload
    def __getitem__(self, index: int, /) -> T: ...
    @overload
    def __getitem__(self, index: slice, /) -> Self: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> typing.Iterator[T]: ...


Eight: TypeAlias = Annotated[Array[T], "eight"]
"""A record's field of eight plain numbers side by side, for access by index."""


@functools.cache
def annotations_of(owner: Any) -> dict[str, Any]:
    return typing.get_type_hints(owner, include_extras=True)


def parameters_of(function: Callable[..., Any]) -> list[Any]:
    """Their annotations, in order."""
    return [hint for name, hint in annotations_of(function).items() if name != "return"]


def split(annotation: Any) -> tuple[Any, Any]:
    """An annotation's plain type, and how it is stored: a numpy type, "wide", "eight" or None."""
    if typing.get_origin(annotation) is not Annotated:
        return annotation, None
    base, *_, storage = typing.get_args(annotation)
    return base, storage


def element_of(annotation: Any) -> Any:
    """What an `Array` holds. None for anything else."""
    return typing.get_args(annotation)[0] if typing.get_origin(annotation) is Array else None


def members_of(annotation: Any) -> dict[str, Any]:
    """The fields of a Record or a NamedTuple. Those of a wide one are wide."""
    base, storage = split(annotation)
    members = annotations_of(base)
    return {name: widened(each) for name, each in members.items()} if storage else members


def widened(annotation: Any) -> Any:
    return Annotated[annotation, "wide"]


_LAYOUTS: set[np.dtype[Any]] = set()


def is_record_layout(layout: np.dtype[Any]) -> bool:
    return layout in _LAYOUTS


@functools.cache
def dtype_of(annotation: Any) -> np.dtype[Any]:
    """The numpy type that stores one `annotation`."""
    base, storage = split(annotation)
    if storage == "eight":
        return np.dtype((dtype_of(element_of(base)), (WIDTH,)))
    if issubclass(base, Record):
        fields = [(name, dtype_of(each)) for name, each in members_of(annotation).items()]
        _LAYOUTS.add(layout := np.dtype(fields, align=True))
        return layout
    shape = (2,) if base is Vec2 else ()
    if storage == "wide":
        return np.dtype((np.float32, (*shape, WIDTH)))
    return np.dtype((storage or {int: np.int64, bool: np.bool_}.get(base, np.float64), shape))


def argument_check(annotation: Any) -> Callable[[Any], None]:
    """Asserts that a value is laid out as a kernel that takes `annotation` will read it."""
    held = element_of(annotation)
    element = dtype_of(held) if held else None
    members = members_of(annotation).values() if hasattr(annotation, "_fields") else ()
    nested = [
        (at, argument_check(member))
        for at, member in enumerate(members)
        if element_of(member) or hasattr(member, "_fields")
    ]

    def check(value: Any) -> None:
        if element is not None:
            assert value.dtype == element.base, f"{value.dtype} given for {element.base}"
            assert value.shape[1:] == element.shape, f"shape {value.shape} given for {annotation}"
        for at, check_member in nested:
            check_member(value[at])

    return check
