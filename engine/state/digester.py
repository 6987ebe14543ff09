"""The encoder behind the hash, which tells whether two states are the same. It is no signature."""

from __future__ import annotations

import functools
import hashlib
import math
import types
import weakref
from typing import Any

import numpy as np
from xxhash import xxh3_128_digest, xxh3_128_hexdigest

from ..ecs.attributes import Constants, Immutable
from ..ecs.component import Component
from ..ecs.local import is_local
from ..ecs.shared import distinct
from ..file_checks import leaves
from ..jit import Rows
from ..jit.language.records import is_record_layout
from . import registry
from .columns import choices_of
from .encoder import Encoder, Node, as_text
from .shared_rows import SharedRows
from .trampoline import Call

# By the id of what cannot change, so that a shape or an unchanged grid is read once.
_lasting: dict[int, str] = {}


class Digester(Encoder):
    """Stands a digest in for each object and block, and takes any class, saveable or not.

    Equal objects then look alike whether or not they are one object. They must: a game's constant
    is shared by all that use it, but after a restore only by those that were spawned since.
    """

    def constants(self, held: Constants) -> Node:
        if id(held) not in _lasting:
            if not _lasting.keys() >= set(map(id, held)):
                self.encode_all([each for each in held if id(each) not in _lasting], "A component")
            digests = "".join(map(_lasting.__getitem__, map(id, held)))
            _remember(held, xxh3_128_hexdigest(digests.encode()))
        return _lasting[id(held)]

    def shared(self, kind: type, kept: SharedRows) -> Node:
        assets, index = distinct(kept.assets)
        nodes = self.encode_all(assets, "A component")
        digests = b"".join(xxh3_128_digest(as_text(node).encode()) for node in nodes)
        each = np.frombuffer(digests, "V16").take(index)
        return [registry.name_of(kind), _of_records(kept.rows), xxh3_128_hexdigest(each.tobytes())]

    def array(self, array: Rows) -> Node:
        """A game's records go field by field, as a save does not keep their layout."""
        if not array.size:
            return array.shape
        if not array.dtype.names:
            return f"{array.dtype.str}{array.shape}{self._block(array)}"
        return _of_records(array) if is_record_layout(array.dtype) else super().array(array)

    def column(self, kind: type[Component], rows: Rows) -> Node:
        return [registry.name_of(kind), _of_fields(rows.dtype), choices_of(kind), _of_records(rows)]

    def name(self, kind: type, where: str) -> str:
        return registry.name_of(kind)

    def _parts(self, recipe: registry.Recipe, value: object) -> dict[str, Any]:
        return recipe.hashed(value)

    def _outsider(self, name: str) -> Node:
        return ["outsider", name]

    def _refer(self, value: Any, where: str) -> Call:
        if is_local(self._entities.get(id(value), 0)):
            return ["local", registry.name_of(type(value))]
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
        found = xxh3_128_hexdigest(np.ascontiguousarray(array).data)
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


@functools.cache
def _of_fields(layout: np.dtype[Any]) -> str:
    return xxh3_128_hexdigest(repr(layout.names).encode())


def _of_records(rows: Rows) -> str:
    """Padding may hold anything, but seldom does, and looking costs less than a masked copy."""
    padding, padded = _padding(rows.dtype)
    words = np.ascontiguousarray(rows).view(padding.dtype).reshape(-1, len(padding))
    for at in padded:
        if np.bitwise_or.reduce(words[:, at]) & padding[at]:
            words = words & ~padding
    return xxh3_128_hexdigest(words.data)


@functools.cache
def _padding(layout: np.dtype[Any]) -> tuple[Rows, list[int]]:
    """A mask of a record's bytes that belong to no field, as words; and which words have any."""
    mask = np.full(layout.itemsize, 255, np.uint8)
    for column in leaves(mask.view(layout)).values():
        column[...] = 0
    words = mask.view(f"u{math.gcd(layout.itemsize, 8)}")
    return words, words.nonzero()[0].tolist()
