"""What an Encoder wrote, as values again. Only saveable classes are ever made."""

from __future__ import annotations

import enum
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..ecs.component import Component, from_bytes
from ..errors import BadValueError, LimitError, SetupError
from ..file_checks import require
from ..jit import Rows
from ..limits import MAX_SAVE_BYTES
from ..vector import Vec2
from . import registry
from .copies import Handle
from .encoder import FACTORIES, Node
from .saved_classes import SavedClasses
from .trampoline import Call, run

_ARRAY_TYPE = re.compile(r"\|[biu]1|<[iuf][248]|<c8|<c16")
_HEAVIEST_KEY = 100_000  # values; shared parts can make a short key take years to hash
_HEAVIEST_BUILT_IN = 10_000_000  # values; likewise, for a constructor to read through
_DEEPEST_TUPLE = 5_000  # Python hashes a tuple by recursion in C, with no guard on the stack
_UNFINISHED = object()


class Decoder:
    def __init__(
        self,
        document: dict[str, Node],
        blocks: Sequence[memoryview],
        outsiders: Mapping[str, object],
        find: Callable[[str], type],
    ) -> None:
        self.classes = SavedClasses(document["classes"])
        self.handles: list[Handle] = []
        self._objects, self._outsider_names = document["objects"], document["outsiders"]
        self._blocks, self._outsiders, self._find = blocks, outsiders, find
        self._made: dict[int, Any] = {}
        self._weights: dict[int, int] = {}
        self._weight = 0  # the values so far, counting shared ones each time
        self._depths: dict[int, tuple[int, object]] = {}  # by the id of a tuple, which it holds
        self._bytes = 0

    def decode(self, node: Node) -> Any:
        return self.decode_all([node])[0]

    def decode_all(self, nodes: Iterable[Node]) -> list[Any]:
        known, handles = len(self._made), len(self.handles)
        try:
            values: list[Any] = run(self._each(nodes))
        except registry.UnknownClassError:  # the caller may go on without these
            while len(self._made) > known:
                self._made.popitem()
            del self.handles[handles:]
            raise
        return values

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
        return kind, self.classes.rows(kind, self.array(records), choices, entities)

    def _block(self, number: int) -> memoryview:
        self._spend(len(self._blocks[number]))
        return self._blocks[number]

    def _spend(self, size: int) -> None:
        self._bytes += size
        if self._bytes > 2 * MAX_SAVE_BYTES:
            raise LimitError(f"Its arrays come to more than {2 * MAX_SAVE_BYTES:,} bytes.")

    def _each(self, nodes: Iterable[Node]) -> Call:
        values = list(nodes)
        self._weight += len(values)
        for at, node in enumerate(values):
            if isinstance(node, list):
                values[at] = yield self._value(node)
            elif isinstance(node, dict):
                raise _unknown(node)
        return values

    def _value(self, node: Node) -> Call:
        match node:
            case ["object", int(number)]:
                return (yield from self._object(number))
            case ["Vec2", x, y]:
                return self._limited(Vec2(*(yield from self._each((x, y)))))
            case ["tuple", *items]:
                return self._limited(tuple((yield from self._each(items))))
            case ["int", str(digits)]:
                return int(digits, 16)
            case ["float", str(text)]:
                return float(text)
            case ["scalar", array]:
                return self.array(array).reshape(())[()]
            case ["outsider", int(number)]:
                return self._outsider(self._outsider_names[number])
        raise _unknown(node)

    def _outsider(self, name: str) -> object:
        if name not in self._outsiders:
            raise SetupError(
                f"It refers to the system {name!r:.80}, which this world lacks. Add that system, "
                'or put @saveable(name="...") with the old name on its successor.'
            )
        return self._outsiders[name]

    def _limited(self, made: tuple[Any, ...]) -> tuple[Any, ...]:
        inner = [self._depths[id(each)][0] for each in made if id(each) in self._depths]
        self._depths[id(made)] = (depth := 1 + max(inner, default=0), made)
        if depth > _DEEPEST_TUPLE:
            raise LimitError(f"Its tuples are nested too deeply: over {_DEEPEST_TUPLE:,} levels.")
        return made

    def _object(self, number: int) -> Call:
        if number in self._made:
            require(self._made[number] is not _UNFINISHED, "an object is made of itself")
            self._weight += self._weights.get(number, 0)
        else:
            self._made[number], before = _UNFINISHED, self._weight
            self._made[number] = yield from self._contents(self._objects[number], number)
            self._weights[number] = self._weight - before
        return self._made[number]

    def _contents(self, node: Node, number: int) -> Call:
        """What can hold itself is entered in `_made` first, and filled afterwards."""
        made: Any
        match node:
            case ["new", str(name), dict(fields), *owner]:
                made = yield from self._instance(self._find(name), fields, number)
                self._weight += len(made) if type(made) is range else 0  # it stands for so many
                self.handles += (Handle(made, entity) for entity in owner)
            case ["list", *items]:
                made = self._made[number] = []
                made += yield from self._each(items)
            case ["deque", length, *items]:
                made = self._made[number] = deque(maxlen=length)
                made += yield from self._each(items)
            case ["set", *items]:
                made = self._made[number] = set()
                made.update((yield from self._keys(items)))
            case ["dict", *items]:
                made = self._made[number] = {}
                yield from self._fill(made, items)
            case ["defaultdict", str(factory), *items]:
                made = self._made[number] = defaultdict(FACTORIES[factory])
                yield from self._fill(made, items)
            case ["frozenset", *items]:
                made = frozenset((yield from self._keys(items)))
            case ["bytes" | "bytearray" as tag, int(block)]:
                made = (bytes if tag == "bytes" else bytearray)(self._block(block))
            case ["class", str(name)]:
                made = self._find(name)
            case ["enum", str(name), member]:
                made = _member(self._find(name), member)
            case ["component", name, records, choices, *owner]:
                kind, rows = self.column([name, records, choices], np.zeros(1, np.int64))
                made = from_bytes(kind, bytearray(rows.tobytes()))
                self.handles += (Handle(made, entity) for entity in owner)
            case _:
                made = self.array(node)
        return made

    def _fill(self, mapping: dict[Any, Any], items: list[Node]) -> Call:
        keys = yield from self._keys(items[::2])
        mapping.update(zip(keys, (yield from self._each(items[1::2])), strict=True))

    def _keys(self, nodes: list[Node]) -> Call:
        keys = []
        for node in nodes:
            before = self._weight
            keys += yield from self._each([node])
            kind: Any = type(keys[-1])
            if self._weight - before > _HEAVIEST_KEY and kind.__hash__ is not object.__hash__:
                raise LimitError(f"A key or set member is made of over {_HEAVIEST_KEY:,} values.")
        return keys

    def _instance(self, kind: Any, fields: dict[str, Node], number: int) -> Call:
        is_recipe, before = kind in registry.RECIPES, self._weight
        if not (is_recipe or registry.is_named_tuple(kind)):
            if not registry.is_plain(kind) or issubclass(kind, Component):
                raise BadValueError(f"{kind.__name__} was another sort of class when it was saved.")
            self._made[number] = object.__new__(kind)
        values = dict(zip(fields, (yield from self._each(fields.values())), strict=True))
        if is_recipe:
            if self._weight - before > _HEAVIEST_BUILT_IN:
                raise LimitError(
                    f"A {kind.__name__} is made of over {_HEAVIEST_BUILT_IN:,} values."
                )
            return self.classes.from_recipe(kind, values)
        if registry.is_named_tuple(kind):
            return self._limited(self.classes.named_tuple(kind, values))
        self.classes.fill(self._made[number], values)
        return self._made[number]


def _member(kind: type, member: Any) -> Any:
    if issubclass(kind, enum.Flag) and isinstance(member, int):
        return kind(member)
    if issubclass(kind, enum.Enum) and member in kind.__members__:
        return kind[member]
    raise BadValueError(f"It holds {kind.__name__}.{member}, which there is no longer.")


def _unknown(node: Node) -> BadValueError:
    return BadValueError(f"It is damaged ({node!r:.60} stands for nothing).")
