"""Telling whether two objects were made alike, whatever their classes. It lasts for one process."""

from collections.abc import Iterator
from enum import Enum
from types import FunctionType
from typing import Any

import numpy as np


class Fingerprints:
    """Objects of the `opaque` types count as all the same. Nothing may change between calls."""

    def __init__(self, *opaque: type) -> None:
        self._opaque = opaque
        self._known: dict[int, tuple[object, int]] = {}  # holding each keeps its id from reuse

    def of(self, value: Any) -> int:
        if value is None or isinstance(value, int | float | str | Enum):
            return hash(repr(value))  # the hashes of -1 and -2 are equal
        if id(value) not in self._known:
            self._known[id(value)] = value, 0  # which ends a cycle
            self._known[id(value)] = value, hash((type(value).__name__, *self._parts(value)))
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> list[object]:
        if isinstance(value, self._opaque):
            return []
        if isinstance(value, type | FunctionType):
            return [value.__qualname__]
        if isinstance(value, bytes | bytearray):
            return [bytes(value)]
        if isinstance(value, np.ndarray) and value.dtype != object:
            return [value.shape, value.tobytes()]
        if isinstance(value, dict):
            return [(self.of(key), self.of(item)) for key, item in value.items()]
        if isinstance(value, list | tuple):
            return [*map(self.of, value)]
        if isinstance(value, set | frozenset):
            return [frozenset(map(self.of, value))]
        try:
            pickled = value.__reduce_ex__(4)
        except TypeError:  # a file, a lock or the like
            return []
        return [self.of(list(each) if isinstance(each, Iterator) else each) for each in pickled]
