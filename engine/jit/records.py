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
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from ..vector import Vec2
from .arithmetic import WIDTH, VectorType, lanes
from .spans import EightType, SpanType

T = TypeVar("T")

Rows: TypeAlias = NDArray[Any]
"""A numpy array as Python code sees it. A kernel sees the same memory as an `Array`."""

Float32: TypeAlias = Annotated[float, np.float32]
Int32: TypeAlias = Annotated[int, np.int32]
UInt16: TypeAlias = Annotated[int, np.uint16]
Vec32: TypeAlias = Annotated[Vec2, np.float32]

Wide: TypeAlias = Annotated[T, "wide"]
"""Eight of a float, a Vec2 or a record of them, field by field, in float32 lanes."""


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


def annotations_of(owner: Any) -> dict[str, Any]:
    return typing.get_type_hints(owner, include_extras=True)


@functools.cache
def dtype_of(annotation: Any) -> np.dtype[Any]:
    """The numpy type that stores one `annotation`."""
    return _numpy_type(numba_type(annotation))


@functools.cache
def numba_type(annotation: Any) -> Any:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        base, storage = arguments[0], arguments[-1]
        if storage == "wide":
            return widened(numba_type(base))
        if storage == "eight":
            return EightType(numba_type(typing.get_args(base)[0]))
        element = from_dtype(np.dtype(storage))
        return VectorType(element) if base is Vec2 else element
    if origin is Array:
        return SpanType(numba_type(arguments[0]))
    if annotation is Vec2:
        return VectorType(types.float64)
    if annotation in (float, int, bool):
        return {float: types.float64, int: types.int64, bool: types.boolean}[annotation]
    members = {name: numba_type(member) for name, member in annotations_of(annotation).items()}
    if issubclass(annotation, Record):
        return _record_type(members)
    return types.BaseTuple.from_types(list(members.values()), annotation)  # a NamedTuple


def array_at(element: Any) -> Any:
    """A kernel that makes an `Array[element]` of an address and a length."""
    kind = SpanType(numba_type(element))

    def emit(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
        address, count = arguments
        start = builder.inttoptr(address, context.get_data_type(kind.element).as_pointer())
        return cgutils.make_anonymous_struct(builder, [start, count])

    return intrinsic(lambda typing, address, count: (kind(types.int64, types.int64), emit))


def _address_of(typing: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
        return builder.ptrtoint(builder.extract_value(arguments[0], 0), cgutils.intp_t)

    return types.int64(array), emit


address_of: Callable[[Array[Any]], int] = intrinsic(_address_of)
"""In a kernel, what `array_at` takes."""


def widened(kind: Any) -> Any:
    """The numba type that holds eight of `kind` in lanes."""
    if isinstance(kind, types.Record):
        return _record_type({name: widened(member) for name, member in kind.members})
    return VectorType(lanes) if isinstance(kind, VectorType) else lanes


class _RecordType(types.Record):
    """numba's record, with members that numba itself could not map to a numpy type."""

    @functools.cached_property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype([(name, _numpy_type(member)) for name, member in self.members], align=True)


register_model(_RecordType)(models.RecordModel)


def _record_type(members: dict[str, Any]) -> Any:
    layout = np.dtype([(name, _numpy_type(kind)) for name, kind in members.items()], align=True)
    assert layout.fields is not None
    fields = [
        (name, {"type": kind, "offset": layout.fields[name][1]}) for name, kind in members.items()
    ]
    return _RecordType(fields, layout.itemsize, aligned=False)  # lanes may start anywhere


def _numpy_type(kind: Any) -> np.dtype[Any]:
    if isinstance(kind, types.Record):
        layout: np.dtype[Any] = kind.dtype
        return layout
    if isinstance(kind, VectorType):
        element = _numpy_type(kind.element)
        return np.dtype((element.base, (2, *element.shape)))
    if isinstance(kind, EightType):
        return np.dtype((_numpy_type(kind.element), (WIDTH,)))
    return np.dtype((np.float32, (WIDTH,)) if kind == lanes else str(kind))


def argument_check(kind: Any) -> Callable[[Any], None]:
    """Asserts that a value is laid out as a kernel compiled for `kind` will read it."""
    element = _numpy_type(kind.element) if isinstance(kind, SpanType) else None
    members = enumerate(kind if isinstance(kind, types.BaseTuple) else ())
    nested = [
        (at, argument_check(member))
        for at, member in members
        if isinstance(member, SpanType | types.BaseTuple)
    ]

    def check(value: Any) -> None:
        if element is not None:
            assert value.dtype == element.base, f"{value.dtype} given for {element.base}"
            assert value.shape[1:] == element.shape, f"shape {value.shape} given for {kind}"
            assert value.flags.c_contiguous
        for at, check_member in nested:
            check_member(value[at])

    return check
