"""Python values as JSON and blocks of bytes: the one form behind both the hash and the file.

None, flags, numbers and strings stand for themselves. Anything else is a list that starts with a
tag. docs/save-format.md lists them.
"""

from __future__ import annotations

import enum
import itertools
import json
import math
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..built_in import BUILT_IN
from ..ecs.attributes import Constants
from ..ecs.component import Component, record_of
from ..errors import BadTypeError, SetupError
from ..file_checks import leaves
from ..jit import Rows
from ..vector import Vec2
from . import registry
from .columns import choices_of, types_of
from .copies import Handle
from .deep_copy import attributes
from .field_types import describe, hints_of
from .trampoline import Call, run

Node = Any  # whatever JSON can hold

NUMERIC = "biufc"  # the kinds of numpy array that are plain bytes
FACTORIES = {kind.__name__: kind for kind in (bool, int, float, str, list, dict, set, tuple)}

as_text = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


class Encoder:
    """Keeps each object and block once, so that what was shared is shared again after a load."""

    def __init__(self, outsiders: Mapping[str, object], handles: Iterable[Handle] = ()) -> None:
        """`outsiders` are referred to by name, and not stored: the world and its systems."""
        self.objects: list[Node] = []
        self.blocks: list[bytes] = []
        self.named: dict[str, type] = {}
        self.outsiders: list[str] = []  # those that have been referred to
        self._outsiders = {id(each): name for name, each in outsiders.items()}
        self._entities = {id(each.frozen): each.entity for each in handles}
        self._known: dict[int, Node] = {}
        self._alive: list[Any] = []  # so that no id is used twice
        self._block_numbers: dict[bytes, int] = {}
        self._unfinished: set[int] = set()  # what cannot be referred to until it is whole

    def encode(self, value: Any, where: str) -> Node:
        """`where` names the field that holds `value`, for errors."""
        if (
            value is None
            or type(value) is bool
            or (type(value) in (int, float) and abs(value) < 1e18)
        ):
            return value
        return self.encode_all([value], where)[0]

    def encode_all(self, values: Iterable[Any], where: str) -> list[Node]:
        nodes: list[Node] = run(self._each(values, where))
        return nodes

    def tables(self) -> dict[str, Node]:
        """What the nodes so far refer to, for the document."""
        classes = {
            name: {"version": registry.version_of(kind).number, "types": _types(kind)}
            for name, kind in sorted(self.named.items())
            if kind not in BUILT_IN and kind not in registry.RECIPES
        }
        return {"objects": self.objects, "outsiders": self.outsiders, "classes": classes}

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

    def constants(self, held: Constants) -> Node:
        return self.encode_all(held, "A component")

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

    def _each(self, values: Iterable[Any], where: str) -> Call:
        nodes = list(values)
        for at, value in enumerate(nodes):
            kind = type(value)
            if kind is int:
                nodes[at] = value if value.bit_length() < 64 else ["int", hex(value)]
            elif kind is float:
                nodes[at] = value if math.isfinite(value) else ["float", repr(value)]
            elif not (value is None or kind is str or kind is bool):
                nodes[at] = yield self._node(value, where)
        return nodes

    def _node(self, value: Any, where: str) -> Call:
        if type(value) is tuple or type(value) is Vec2:
            return [type(value).__name__, *(yield from self._each(value, where))]
        if isinstance(value, np.generic) and value.dtype.kind in NUMERIC:
            return ["scalar", self.array(np.asarray(value))]
        if isinstance(value, np.str_):
            return str(value)
        if id(value) in self._unfinished:
            return self._loop(value, where)
        if id(value) not in self._known:
            self._alive.append(value)
            if id(value) in self._outsiders:
                self._known[id(value)] = self._outsider(self._outsiders[id(value)])
            else:
                self._known[id(value)] = yield from self._refer(value, where)
        return self._known[id(value)]

    def _parts(self, recipe: registry.Recipe, value: object) -> dict[str, Any]:
        return recipe.parts(value)

    def _outsider(self, name: str) -> Node:
        self.outsiders.append(name)
        return ["outsider", len(self.outsiders) - 1]

    def _refer(self, value: Any, where: str) -> Call:
        number = len(self.objects)
        self.objects.append(None)
        self._known[id(value)] = ["object", number]
        if type(value) in registry.RECIPES:
            self._unfinished.add(id(value))
        self.objects[number] = yield from self._contents(value, where)
        self._unfinished.discard(id(value))
        if id(value) in self._entities and not isinstance(value, Component):
            self.objects[number].append(self._entities[id(value)])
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

    def _other(self, value: Any, where: str) -> Call:
        raise _unsaveable(type(value), where)

    def _contents(self, value: Any, where: str) -> Call:
        kind = type(value)
        if kind is list:
            return ["list", *(yield from self._each(value, where))]
        if kind is dict:
            return ["dict", *(yield from self._each(_pairs(value), where))]
        if kind is set or kind is frozenset:
            members = yield from self._each(sorted(value, key=_glance), where)
            return [kind.__name__, *sorted(members, key=as_text)]
        if kind is deque:
            return ["deque", value.maxlen, *(yield from self._each(value, where))]
        if kind is defaultdict and value.default_factory in FACTORIES.values():
            return [
                "defaultdict",
                value.default_factory.__name__,
                *(yield from self._each(_pairs(value), where)),
            ]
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
            owner = [self._entities[id(value)]] if id(value) in self._entities else []
            return ["component", *self.column(kind, record_of(value)), *owner]
        if kind in registry.RECIPES:
            fields = self._parts(registry.RECIPES[kind], value)
        elif registry.is_named_tuple(kind):
            fields = value._asdict()
        elif registry.is_plain(kind):
            fields = attributes(value)
            fields.pop("__orig_class__", None)  # typing's note on a Box[int]()
        else:
            return (yield from self._other(value, where))
        node: list[Node] = ["new", self.name(kind, where), {}]
        for key in sorted(fields):
            (node[2][key],) = yield from self._each([fields[key]], f"{kind.__name__}.{key}")
        return node


def _pairs(mapping: dict[Any, Any]) -> Iterable[Any]:
    return itertools.chain.from_iterable(mapping.items())


def _types(kind: type) -> dict[str, str]:
    if issubclass(kind, Component):
        return types_of(kind)
    return {name: describe(hint) for name, hint in sorted(hints_of(kind).items())}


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
