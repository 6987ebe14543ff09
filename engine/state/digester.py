"""The encoder behind the hash, which tells whether two states are the same. It is no signature."""

from __future__ import annotations

import functools
import hashlib
import types
import weakref
from typing import Any

import numpy as np
from xxhash import xxh3_128_hexdigest

from ..ecs.attributes import Immutable
from ..ecs.component import Component
from ..file_checks import leaves
from ..jit import Rows
from ..jit.language.records import is_record_layout
from . import registry
from .columns import choices_of
from .encoder import Encoder, Node, as_text
from .trampoline import Call

# By the id of an Immutable or a read-only array, so that a shape or an unchanged grid is read once.
_lasting: dict[int, str] = {}


class Digester(Encoder):
    """Stands a digest in for each object and block, and takes any class, saveable or not.

    Equal objects then look alike whether or not they are one object. They must: a game's constant
    is shared by all that use it, but after a restore only by those that were spawned since.
    """

    def constants(self, held: list[Immutable]) -> Node:
        try:
            digests = "".join(map(_lasting.__getitem__, map(id, held)))
        except KeyError:
            self.encode_all([each for each in held if id(each) not in _lasting], "A component")
            return self.constants(held)
        return xxh3_128_hexdigest(digests.encode())

    def array(self, array: Rows) -> Node:
        """A game's records go field by field, as a save does not keep their layout."""
        if array.dtype.names and is_record_layout(array.dtype):
            return _of_records(array)
        return super().array(array)

    def column(self, kind: type[Component], rows: Rows) -> Node:
        return [registry.name_of(kind), rows.dtype.names, _of_records(rows), choices_of(kind)]

    def name(self, kind: type, where: str) -> str:
        return registry.name_of(kind)

    def _outsider(self, name: str) -> Node:
        return ["outsider", name]

    def _refer(self, value: Any, where: str) -> Call:
        if not (isinstance(value, Immutable) and (found := _lasting.get(id(value)))):
            self._unfinished.add(id(value))
            found = xxh3_128_hexdigest(as_text((yield from self._contents(value, where))).encode())
            self._unfinished.discard(id(value))
            if isinstance(value, Immutable):
                _remember(value, found)
        return ["object", found]

    def _loop(self, value: Any, where: str) -> Node:
        return ["loop", registry.name_of(type(value))]

    def _block(self, array: Rows) -> Node:
        if id(array) in _lasting:
            return _lasting[id(array)]
        found = xxh3_128_hexdigest(array.tobytes())
        if array.flags.owndata and not array.flags.writeable:
            _remember(array, found)
        return found

    def _other(self, value: Any, where: str) -> Call:
        """Take it apart as `copy` and `pickle` would."""
        name = registry.name_of(type(value))
        if isinstance(value, types.FunctionType | types.BuiltinFunctionType | np.ufunc):
            return ["function", getattr(value, "__qualname__", value.__name__)]
        if isinstance(value, set | frozenset):
            return ["other", name, *(yield from self._each([set(value)], where))]
        if isinstance(value, weakref.ref):
            return ["weak", *(yield from self._each([value()], where))]
        try:
            parts = value.__reduce_ex__(4)
        except TypeError:
            return ["other", name]
        listed = [list(each or ()) if at > 2 else each for at, each in enumerate(parts[:5])]
        return ["other", name, *(yield from self._each(listed, where))]


def digest(node: Node) -> str:
    return hashlib.sha256(as_text(node).encode()).hexdigest()


def _remember(value: object, found: str) -> None:
    _lasting[id(value)] = found
    weakref.finalize(value, _lasting.pop, id(value), None).atexit = False


def _of_records(rows: Rows) -> str:
    data = np.ascontiguousarray(rows).view(np.uint8).reshape(-1, rows.itemsize)
    mask = _without_padding(rows.dtype)
    return xxh3_128_hexdigest((data if mask is None else data & mask).data)


@functools.cache
def _without_padding(layout: np.dtype[Any]) -> Rows | None:
    """A mask of a record's bytes, if some belong to no field: those may hold anything."""
    mask = np.zeros(layout.itemsize, np.uint8)
    for column in leaves(mask.view(layout)).values():
        column.view(f"u{column.itemsize}")[...] = (1 << 8 * column.itemsize) - 1
    return None if mask.all() else mask
