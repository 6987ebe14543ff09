"""`copy.deepcopy` with no recursion, for containers and ordinary objects. It leaves it the rest."""

from __future__ import annotations

import copy
import copyreg
from collections import defaultdict, deque
from collections.abc import Iterable
from typing import Any

from ..ecs.attributes import Tracked
from ..ecs.shared import Shared
from ..vector import Vec2
from .registry import is_named_tuple
from .trampoline import Call, run

_ATOMS = frozenset({type(None), bool, int, float, str, bytes, Vec2})
_OWN_SLOTS = (*Tracked.__slots__, *Shared.__slots__)
_HOOKS = ("__new__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__deepcopy__")


class DeepCopy:
    """One pass, so objects that were shared stay shared."""

    def __init__(self) -> None:
        self.memo: dict[int, Any] = {}  # each copy, by the id of its original
        self.originals: list[Any] = []
        self.memo[id(self.memo)] = self.originals  # where `copy.deepcopy` keeps them alive
        self._ordinary: dict[type, bool] = {}

    def __call__(self, value: Any) -> Any:
        if type(value) in _ATOMS:
            return value
        return self.memo[id(value)] if id(value) in self.memo else run(self._copy(value))

    def _copy(self, value: Any) -> Call:
        cls: Any = type(value)
        if cls is list or cls is deque:
            made = self._note(value, [] if cls is list else deque(maxlen=value.maxlen))
            made += yield from self._each(value)
        elif cls is dict or cls is defaultdict:
            made = self._note(value, {} if cls is dict else defaultdict(value.default_factory))
            keys = yield from self._each(value)
            made.update(zip(keys, (yield from self._each(value.values())), strict=True))
        elif cls is set:
            made = self._note(value, set())
            made.update((yield from self._each(value)))
        elif cls is tuple or cls is frozenset or (is_named_tuple(cls) and not cls.__dictoffset__):
            items = yield from self._each(value)
            if id(value) in self.memo:  # it leads back to itself
                return self.memo[id(value)]
            made = self._note(value, cls(items) if cls is frozenset else tuple.__new__(cls, items))
        elif self._is_ordinary(cls):
            made, held = self._note(value, object.__new__(cls)), attributes(value)
            set_attributes(made, zip(held, (yield from self._each(held.values())), strict=True))
        else:
            made = copy.deepcopy(value, self.memo)
        return made

    def _each(self, values: Iterable[Any]) -> Call:
        copies, memo = list(values), self.memo
        for at, each in enumerate(copies):
            if type(each) not in _ATOMS:
                copies[at] = memo[id(each)] if id(each) in memo else (yield self._copy(each))
        return copies

    def _note(self, original: Any, made: Any) -> Any:
        self.originals.append(original)
        self.memo[id(original)] = made
        return made

    def _is_ordinary(self, cls: type) -> bool:
        """Whether it is written in Python alone, and has no say in how it is copied."""
        if cls not in self._ordinary:
            self._ordinary[cls] = (
                is_in_python(cls)
                and cls not in copyreg.dispatch_table
                and not any(_has_say(base) for base in cls.__mro__[:-1])
            )
        return self._ordinary[cls]


def is_in_python(cls: type) -> bool:
    immutable = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE, which no `class` statement sets
    return not any(base.__flags__ & immutable for base in cls.__mro__[:-1])


def _has_say(cls: type) -> bool:
    """A frozen dataclass with slots is given hooks, which copy it in the ordinary way."""
    hooks = (vars(cls)[name] for name in _HOOKS if name in vars(cls))
    return any(getattr(hook, "__module__", None) != "dataclasses" for hook in hooks)


def attributes(thing: Any) -> dict[str, Any]:
    slots = slot_names(type(thing))
    held = {name: getattr(thing, name) for name in slots if hasattr(thing, name)}
    return {**getattr(thing, "__dict__", {}), **held}


def set_attributes(thing: Any, values: Iterable[tuple[str, Any]]) -> None:
    """Past any `__setattr__` or property."""
    slots = slot_names(type(thing))
    for name, value in values:
        if name in slots:
            object.__setattr__(thing, name, value)
        else:
            vars(thing)[name] = value


def slot_names(cls: type) -> list[str]:
    names: list[str] = copyreg._slotnames(cls)  # type: ignore[attr-defined]  # noqa: SLF001
    return [name for name in names if name not in _OWN_SLOTS] if names else names
