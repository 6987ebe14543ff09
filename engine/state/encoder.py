"""Python values as JSON and blocks of bytes: the one form behind both the hash and the file.

None, flags, numbers and strings stand for themselves. Anything else is a list that starts with a
tag. docs/state.md lists them.
"""

from __future__ import annotations

import enum
import hashlib
import json
import math
import types
import weakref
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..ecs.component import Component, record_of
from ..errors import BadTypeError, SetupError
from ..file_checks import leaves
from ..jit import Rows
from ..vector import Vec2
from . import registry
from .columns import choices_of
from .copies import attributes

Node = Any  # whatever JSON can hold

NUMERIC = "biufc"  # the kinds of numpy array that are plain bytes
FACTORIES = {kind.__name__: kind for kind in (bool, int, float, str, list, dict, set, tuple)}

as_text = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


class Encoder:
    """Keeps each object and block once, so that what was shared is shared again after a load."""

    def __init__(self, outsiders: Sequence[object]) -> None:
        """`outsiders` are referred to but not stored: the world, then its systems."""
        self.objects: list[Node] = []
        self.blocks: list[bytes] = []
        self.named: dict[str, type] = {}
        self._known = {id(each): ["outsider", at] for at, each in enumerate(outsiders)}
        self._alive: list[Any] = []  # so that no id is used twice
        self._block_numbers: dict[bytes, int] = {}
        self._cooking: set[int] = set()

    def encode(self, value: Any, where: str) -> Node:
        """`where` names the field that holds `value`, for errors."""
        kind = type(value)
        if value is None or kind is str or kind is bool:
            return value
        if kind is int:
            return value if value.bit_length() < 64 else ["int", hex(value)]
        if kind is float:
            return value if math.isfinite(value) else ["float", repr(value)]
        if kind is tuple or kind is Vec2:
            return [kind.__name__, *self._each(value, where)]
        if isinstance(value, np.generic) and value.dtype.kind in NUMERIC:
            return ["scalar", self.array(np.asarray(value))]
        if isinstance(value, np.str_):
            return str(value)
        if id(value) in self._cooking:
            return self._loop(value, where)
        if id(value) not in self._known:
            self._alive.append(value)
            self._known[id(value)] = self._refer(value, where)
        return self._known[id(value)]

    def array(self, array: Rows) -> Node:
        """Records go field by field, which leaves their padding out."""
        if array.dtype.names:
            fields = {name: self.array(column) for name, column in sorted(leaves(array).items())}
            return ["records", list(array.shape), fields]
        stored = array.dtype.newbyteorder("<")
        return [
            "array",
            stored.str,
            list(array.shape),
            self._block(array.astype(stored, copy=False)),
        ]

    def column(self, kind: type[Component], rows: Rows) -> Node:
        return [self.name(kind, "A component"), self.array(rows), choices_of(kind)]

    def name(self, kind: type, where: str) -> str:
        if not registry.is_saveable(kind):
            raise _unsaveable(kind, where)
        name = registry.name_of(kind)
        if self.named.setdefault(name, kind) is not kind:
            raise SetupError(
                f"This world holds two classes called {name}. Tell them apart with "
                '@saveable(name="...").'
            )
        return name

    def _refer(self, value: Any, where: str) -> Node:
        number = len(self.objects)
        self.objects.append(None)
        self._known[id(value)] = ["object", number]
        if type(value) in registry.RECIPES:
            self._cooking.add(id(value))
        self.objects[number] = self._contents(value, where)
        self._cooking.discard(id(value))
        return ["object", number]

    def _loop(self, value: Any, where: str) -> Node:
        raise BadTypeError(
            f"{where} leads back to the {type(value).__name__} that holds it, so it cannot be "
            "saved. Keep an entity's id there instead."
        )

    def _block(self, array: Rows) -> Node:
        data = array.tobytes()
        if data not in self._block_numbers:
            self._block_numbers[data] = len(self.blocks)
            self.blocks.append(data)
        return self._block_numbers[data]

    def _other(self, value: Any, where: str) -> Node:
        raise _unsaveable(type(value), where)

    def _contents(self, value: Any, where: str) -> Node:
        kind = type(value)
        if kind is list:
            return ["list", *self._each(value, where)]
        if kind is dict:
            return ["dict", *self._pairs(value, where)]
        if kind is set or kind is frozenset:
            members = self._each(sorted(value, key=_glance), where)
            return [kind.__name__, *sorted(members, key=as_text)]
        if kind is deque:
            return ["deque", value.maxlen, *self._each(value, where)]
        if kind is defaultdict and value.default_factory in FACTORIES.values():
            return ["defaultdict", value.default_factory.__name__, *self._pairs(value, where)]
        if kind is bytes or kind is bytearray:
            return [kind.__name__, self._block(np.frombuffer(value, np.uint8))]
        if kind is np.ndarray and _is_numeric(value):
            return self.array(value)
        if isinstance(value, type):
            return ["class", self.name(value, where)]
        if isinstance(value, enum.Enum):
            member = value.value if isinstance(value, enum.Flag) else value.name
            return ["enum", self.name(kind, where), member]
        if isinstance(value, Component):
            return ["component", *self.column(kind, record_of(value))]
        if kind in registry.RECIPES:
            fields = registry.RECIPES[kind].parts(value)
        elif registry.is_named_tuple(kind):
            fields = value._asdict()
        elif registry.is_plain(kind):
            fields = attributes(value)
            fields.pop("__orig_class__", None)  # typing's note on a Box[int]()
        else:
            return self._other(value, where)
        name, owner = self.name(kind, where), kind.__name__
        return [
            "new",
            name,
            {key: self.encode(fields[key], f"{owner}.{key}") for key in sorted(fields)},
        ]

    def _each(self, values: Iterable[Any], where: str) -> list[Node]:
        return [self.encode(value, where) for value in values]

    def _pairs(self, mapping: dict[Any, Any], where: str) -> list[Node]:
        return [self.encode(each, where) for pair in mapping.items() for each in pair]


class Digester(Encoder):
    """Stands a digest in for each object and block, and takes any class, saveable or not.

    Equal objects then look alike whether or not they are one object. They must: a game's constant
    is shared by all that use it, but after a restore only by those that were spawned since.
    """

    def name(self, kind: type, where: str) -> str:
        return registry.name_of(kind)

    def _refer(self, value: Any, where: str) -> Node:
        self._cooking.add(id(value))
        contents = self._contents(value, where)
        self._cooking.discard(id(value))
        return ["object", digest(contents)]

    def _loop(self, value: Any, where: str) -> Node:
        return ["loop", registry.name_of(type(value))]

    def _block(self, array: Rows) -> Node:
        if id(array) in _fixed_digests:
            return _fixed_digests[id(array)]
        found = hashlib.sha256(array.tobytes()).hexdigest()
        if array.flags.owndata and not array.flags.writeable:
            _fixed_digests[id(array)] = found
            weakref.finalize(array, _fixed_digests.pop, id(array))
        return found

    def _other(self, value: Any, where: str) -> Node:
        """Take it apart as `copy` and `pickle` would."""
        if isinstance(value, types.FunctionType | types.BuiltinFunctionType | np.ufunc):
            return ["function", getattr(value, "__qualname__", value.__name__)]
        if isinstance(value, set | frozenset):
            return ["other", registry.name_of(type(value)), self.encode(set(value), where)]
        if isinstance(value, weakref.ref):
            return ["weak", self.encode(value(), where)]
        try:
            parts = value.__reduce_ex__(4)
        except TypeError:
            return ["other", registry.name_of(type(value))]
        listed = [list(each or ()) if at > 2 else each for at, each in enumerate(parts[:5])]
        return ["other", registry.name_of(type(value)), *self._each(listed, where)]


# By the id of a read-only array, so that an unchanged grid is read once.
_fixed_digests: dict[int, str] = {}


def digest(node: Node) -> str:
    return hashlib.sha256(as_text(node).encode()).hexdigest()


def _is_numeric(array: Rows) -> bool:
    columns = leaves(array).values() if array.dtype.names else [array]
    return all(column.dtype.kind in NUMERIC for column in columns)


def _glance(member: Any) -> str:
    """An order in which to visit a set's members that owes nothing to their hashes."""
    fields = sorted(attributes(member).items())
    return repr([each for each in fields if isinstance(each[1], str | int | float | Vec2)])


def _unsaveable(kind: type, where: str) -> BadTypeError:
    possible = (
        registry.is_plain(kind) or registry.is_named_tuple(kind) or issubclass(kind, enum.Enum)
    )
    fix = f"Put @saveable above `class {kind.__name__}`" if possible else "Keep data there instead"
    return BadTypeError(f"{where} is or holds a {kind.__name__}, which cannot be saved. {fix}.")
