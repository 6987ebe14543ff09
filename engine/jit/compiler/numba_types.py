"""The numba type that an annotation stands for."""

import functools
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.extending import models, register_model

from ...vector import Vec2
from ..language.records import Record, dtype_of, element_of, members_of, split
from .simd_types import VectorType, lanes
from .spans import EightType, SpanType


@functools.cache
def numba_type(annotation: Any) -> Any:
    base, storage = split(annotation)
    if element := element_of(base):
        return (EightType if storage == "eight" else SpanType)(numba_type(element))
    if issubclass(base, Record):
        return _RecordType(annotation)
    if hasattr(base, "_fields"):  # a NamedTuple
        return types.BaseTuple.from_types(list(map(numba_type, members_of(base).values())), base)
    number = lanes if storage == "wide" else from_dtype(dtype_of(annotation).base)
    return VectorType(number) if base is Vec2 else number


class _RecordType(types.Record):
    """numba's record, with members that numba itself could not map to a numpy type."""

    def __init__(self, annotation: Any) -> None:
        self.annotation = annotation
        places: Any = self.dtype.fields
        fields = [
            (name, {"type": numba_type(member), "offset": places[name][1]})
            for name, member in members_of(annotation).items()
        ]
        super().__init__(fields, self.dtype.itemsize, aligned=False)  # lanes may start anywhere
        base, storage = split(annotation)
        self.name = f"{storage or 'plain'} {base.__module__}.{base.__name__}"  # numba's is a page

    def __repr__(self) -> str:
        return str(self.name)

    @property
    def dtype(self) -> np.dtype[Any]:
        return dtype_of(self.annotation)


register_model(_RecordType)(models.RecordModel)
