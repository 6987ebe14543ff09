"""What an Encoder wrote, as values again. Only saveable classes are ever made."""

from __future__ import annotations

import dataclasses
import enum
import re
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..ecs.component import Component, from_bytes
from ..errors import BadValueError, LimitError
from ..file_checks import require
from ..jit import Rows
from ..limits import MAX_SAVE_BYTES
from ..vector import Vec2
from . import registry
from .columns import component_rows
from .copies import slot_names
from .encoder import FACTORIES, Node

_ARRAY_TYPE = re.compile(r"\|[biu]1|<[iuf][248]|<c8|<c16")
_HEAVIEST_KEY = 100_000  # values; shared parts can make a short key take years to hash
_HEAVIEST_BUILT_IN = 10_000_000  # values; likewise, for a constructor to read through
_UNFINISHED = object()


class Decoder:
    def __init__(
        self,
        objects: list[Node],
        blocks: Sequence[memoryview],
        outsiders: Sequence[object],
        find: Callable[[str], type],
    ) -> None:
        self._objects, self._blocks, self._outsiders, self._find = objects, blocks, outsiders, find
        self._made: dict[int, Any] = {}
        self._weights: dict[int, int] = {}
        self._weight = 0  # the values so far, counting shared ones each time
        self._bytes = 0

    def decode(self, node: Node) -> Any:
        self._weight += 1
        if not isinstance(node, list):
            require(not isinstance(node, dict), "a value has no tag")
            return node
        match node:
            case ["object", int(number)]:
                return self._object(number)
            case ["Vec2", x, y]:
                return Vec2(self.decode(x), self.decode(y))
            case ["tuple", *items]:
                return tuple(map(self.decode, items))
            case ["int", str(digits)]:
                return int(digits, 16)
            case ["float", str(text)]:
                return float(text)
            case ["scalar", array]:
                return self.array(array).reshape(())[()]
            case ["outsider", int(number)]:
                return self._outsiders[number]
        raise _unknown(node)

    def array(self, node: Node) -> Rows:
        match node:
            case ["array", str(code), list(shape), int(block)] if _ARRAY_TYPE.fullmatch(code):
                data = self._block(block)
                require(code != "|b1" or np.frombuffer(data, np.uint8) <= 1, "a flag is not 0 or 1")
                return np.frombuffer(data, code).reshape(shape).copy()
            case ["records", list(shape), dict(fields)] if fields:
                columns = {name: self.array(each) for name, each in fields.items()}
                lengths = {each.shape[: len(shape)] for each in columns.values()}
                require(lengths == {tuple(shape)}, "fields differ in length")
                layout = [(n, each.dtype, each.shape[len(shape) :]) for n, each in columns.items()]
                rows = np.zeros(shape, layout)
                for name, column in columns.items():
                    rows[name] = column
                return rows
        raise _unknown(node)

    def column(self, node: Node, entities: Rows) -> tuple[type[Component], Rows]:
        name, records, choices = node
        kind = self._find(name)
        if not issubclass(kind, Component):
            raise BadValueError(f"{name} was a Component when it was saved, and is not one now.")
        self._spend(len(entities) * kind.__schema__.dtype.itemsize)
        return kind, component_rows(kind, self.array(records), choices, entities)

    def _block(self, number: int) -> memoryview:
        self._spend(len(self._blocks[number]))
        return self._blocks[number]

    def _spend(self, size: int) -> None:
        self._bytes += size
        if self._bytes > 2 * MAX_SAVE_BYTES:
            raise LimitError(f"Its arrays come to more than {2 * MAX_SAVE_BYTES:,} bytes.")

    def _object(self, number: int) -> Any:
        if number in self._made:
            require(self._made[number] is not _UNFINISHED, "an object is made of itself")
            self._weight += self._weights.get(number, 0)
        else:
            self._made[number], before = _UNFINISHED, self._weight
            self._made[number] = self._contents(self._objects[number], number)
            self._weights[number] = self._weight - before
        return self._made[number]

    def _contents(self, node: Node, number: int) -> Any:
        """What can hold itself is entered in `_made` first, and filled afterwards."""
        made: Any
        match node:
            case ["new", str(name), dict(fields)]:
                made = self._instance(self._find(name), fields, number)
                self._weight += len(made) if type(made) is range else 0  # it stands for so many
            case ["list", *items]:
                made = self._made[number] = []
                made.extend(map(self.decode, items))
            case ["deque", length, *items]:
                made = self._made[number] = deque(maxlen=length)
                made.extend(map(self.decode, items))
            case ["set", *items]:
                made = self._made[number] = set()
                made.update(map(self._key, items))
            case ["dict", *items]:
                made = self._made[number] = {}
                self._fill(made, items)
            case ["defaultdict", str(factory), *items]:
                made = self._made[number] = defaultdict(FACTORIES[factory])
                self._fill(made, items)
            case ["frozenset", *items]:
                made = frozenset(map(self._key, items))
            case ["bytes" | "bytearray" as tag, int(block)]:
                made = (bytes if tag == "bytes" else bytearray)(self._block(block))
            case ["class", str(name)]:
                made = self._find(name)
            case ["enum", str(name), member]:
                made = _member(self._find(name), member)
            case ["component", *column]:
                kind, rows = self.column(column, np.zeros(1, np.int64))
                made = from_bytes(kind, bytearray(rows.tobytes()))
            case _:
                made = self.array(node)
        return made

    def _fill(self, mapping: dict[Any, Any], items: list[Node]) -> None:
        for key, value in zip(items[::2], items[1::2], strict=True):
            made = self._key(key)
            mapping[made] = self.decode(value)

    def _key(self, node: Node) -> Any:
        before, key = self._weight, self.decode(node)
        kind: Any = type(key)
        if self._weight - before > _HEAVIEST_KEY and kind.__hash__ is not object.__hash__:
            raise LimitError(f"A key or set member is made of over {_HEAVIEST_KEY:,} values.")
        return key

    def _instance(self, kind: Any, fields: dict[str, Node], number: int) -> Any:
        if kind in registry.RECIPES:
            before, parts = self._weight, {name: self.decode(each) for name, each in fields.items()}
            if self._weight - before > _HEAVIEST_BUILT_IN:
                raise LimitError(
                    f"A {kind.__name__} is made of over {_HEAVIEST_BUILT_IN:,} values."
                )
            return registry.RECIPES[kind].make(**parts)
        if registry.is_named_tuple(kind):
            values = {name: self.decode(each) for name, each in fields.items()}
            return kind._make(_complete(kind, kind._fields, kind._field_defaults | values))
        if not registry.is_plain(kind) or issubclass(kind, Component):
            raise BadValueError(f"{kind.__name__} was another sort of class when it was saved.")
        made = self._made[number] = object.__new__(kind)
        values = {name: self.decode(each) for name, each in fields.items()}
        require(not any(name.startswith("__") for name in values), "a field's name")
        if dataclasses.is_dataclass(kind):
            _add_defaults(kind, values)
        slots = slot_names(kind)
        for name, value in values.items():
            if name in slots:
                object.__setattr__(made, name, value)
            elif hasattr(made, "__dict__"):
                vars(made)[name] = value
        return made


def _add_defaults(kind: Any, values: dict[str, Any]) -> None:
    for each in dataclasses.fields(kind):
        if each.name in values:
            continue
        if each.default is not dataclasses.MISSING:
            values[each.name] = each.default
        elif each.default_factory is not dataclasses.MISSING:
            values[each.name] = each.default_factory()
    _complete(kind, [each.name for each in dataclasses.fields(kind) if each.init], values)


def _complete(kind: type, names: Sequence[str], values: dict[str, Any]) -> list[Any]:
    for name in names:
        if name not in values:
            raise BadValueError(f"It has no {kind.__name__}.{name}. Give that field a default.")
    return [values[name] for name in names]


def _member(kind: type, member: Any) -> Any:
    if issubclass(kind, enum.Flag) and isinstance(member, int):
        return kind(member)
    if issubclass(kind, enum.Enum) and member in kind.__members__:
        return kind[member]
    raise BadValueError(f"It holds {kind.__name__}.{member}, which there is no longer.")


def _unknown(node: Node) -> BadValueError:
    return BadValueError(f"It is damaged ({node!r:.60} stands for nothing).")
