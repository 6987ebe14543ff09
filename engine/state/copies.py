"""Copies of a game's own objects, into a snapshot and back out of it."""

from __future__ import annotations

import enum
from collections.abc import Callable, Container, Iterable
from typing import Any, NamedTuple

from ..ecs import shared
from ..ecs.attributes import Tracked, holders_of
from ..ecs.component import Component, row_of
from ..ecs.local import is_local
from ..ecs.shared import Shared
from ..ecs.storage import Storage
from ..errors import BadTypeError, CaromError
from .deep_copy import DeepCopy, attributes, set_attributes
from .registry import RECIPES


class Handle(NamedTuple):
    """A copy that stands for the component of its type that `entity` has."""

    frozen: Any
    entity: int


class Copier:
    """One pass of deep copies, so objects that were shared stay shared."""

    def __init__(
        self, outsiders: Iterable[object], originals: dict[int, Any] | None = None
    ) -> None:
        """`outsiders` are referred to, and not copied."""
        self.originals = {} if originals is None else originals
        self._deep_copy = DeepCopy()
        self._memo = self._deep_copy.memo
        self._memo.update((id(each), each) for each in outsiders)
        self._hosts: dict[int, Any] = {}  # by the id of a frozen copy: the object to put it into
        self._taken: set[int] = set()

    def copy(self, value: Any) -> Any:
        try:
            return self._deep_copy(value)
        except CaromError:
            raise
        except Exception as error:
            raise BadTypeError(
                f"A {type(value).__name__} cannot be copied into a snapshot: {error}. Keep "
                "files, windows and the like outside the world's state."
            ) from error

    def substitute(self, frozen: object, live: object) -> None:
        """Wherever `frozen` is met, use `live` itself."""
        self._memo[id(frozen)] = live

    def handles(self, storage: Storage, kinds: Container[type]) -> list[Handle]:
        """The copies so far of components that are of `kinds`, or that a Local entity has."""
        found = []
        for each in self._deep_copy.originals:
            if isinstance(each, Component | Tracked) and (slot := _first_slot(each, storage)) >= 0:
                entity = int(storage.entities[slot])
                if type(each) in kinds or is_local(entity):
                    found.append(Handle(self._memo[id(each)], entity))
        return found

    def freeze(self, component: Any) -> Any:
        frozen = self.copy(component)
        self.originals[id(frozen)] = component
        return frozen

    def match(self, frozen: Any, live: Any) -> None:
        """Choose the object that will take `frozen`'s state: the one that a game may hold."""
        host = self.originals.get(id(frozen), live)
        if id(frozen) in self._memo or id(host) in self._taken or type(host) is not type(frozen):
            return
        if host is not frozen and _is_refillable(host):
            self._memo[id(frozen)] = self._hosts[id(frozen)] = host
            self._taken.add(id(host))

    def thaw(self, frozen: Any) -> Any:
        host = self._hosts.pop(id(frozen), None)
        if host is None:
            return self.copy(frozen)
        if overwrite := _overwriter(type(host)):
            overwrite(host, frozen)
            return host
        if isinstance(host, Shared):
            shared.overwrite(host, frozen)
        state = {name: self.copy(each) for name, each in attributes(frozen).items()}
        for name in attributes(host).keys() - state.keys():
            object.__delattr__(host, name)
        set_attributes(host, state.items())
        return host


def _first_slot(component: Component | Tracked, storage: Storage) -> int:
    """-1 if no entity here has it. The state's slots come before the Local ones."""
    if isinstance(component, Tracked):
        held = (min(slots) for table, slots in holders_of(component) if table.storage is storage)
        return next(held, -1)
    row = row_of(component)
    return row[1] if row and row[0].storage is storage else -1


def _overwriter(cls: type) -> Callable[[Any, Any], None] | None:
    return next((RECIPES[base].overwrite for base in cls.__mro__ if base in RECIPES), None)


def _is_refillable(thing: Any) -> bool:
    """Whether its attributes are all there is to it, and it is meant to change."""
    kind: Any = type(thing)
    frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    is_plain = kind.__new__ is object.__new__ or isinstance(thing, Tracked)
    return is_plain and not frozen and not isinstance(thing, enum.Enum)
