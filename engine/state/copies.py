"""Copies of a game's own objects, into a snapshot and back out of it."""

from __future__ import annotations

import copy
import copyreg
import enum
from collections.abc import Callable
from typing import Any

from ..ecs.attributes import Tracked
from ..ecs.core import WorldCore
from ..errors import BadTypeError, CaromError
from .registry import RECIPES


class Copier:
    """One pass of deep copies, so objects that were shared stay shared."""

    def __init__(self, world: WorldCore, originals: dict[int, Any] | None = None) -> None:
        self.originals = {} if originals is None else originals
        self._memo: dict[int, Any] = {id(each): each for each in (world, *world.systems)}
        self._hosts: dict[int, Any] = {}  # by the id of a frozen copy: the object to put it into
        self._taken: set[int] = set()

    def copy(self, value: Any) -> Any:
        try:
            return copy.deepcopy(value, self._memo)
        except CaromError:
            raise
        except Exception as error:
            raise BadTypeError(
                f"A {type(value).__name__} cannot be copied into a snapshot: {error}. Keep "
                "files, windows and the like outside the world's state."
            ) from error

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
        state = self.copy(attributes(frozen))
        for name in attributes(host).keys() - state.keys():
            object.__delattr__(host, name)
        for name, value in state.items():
            if name in getattr(frozen, "__dict__", ()):
                vars(host)[name] = value
            else:
                object.__setattr__(host, name, value)
        return host


def attributes(thing: Any) -> dict[str, Any]:
    slots = slot_names(type(thing))
    held = {name: getattr(thing, name) for name in slots if hasattr(thing, name)}
    return {**getattr(thing, "__dict__", {}), **held}


def slot_names(cls: type) -> list[str]:
    names: list[str] = copyreg._slotnames(cls)  # type: ignore[attr-defined]  # noqa: SLF001
    return [name for name in names if name not in Tracked.__slots__] if names else names


def _overwriter(cls: type) -> Callable[[Any, Any], None] | None:
    return next((RECIPES[base].overwrite for base in cls.__mro__ if base in RECIPES), None)


def _is_refillable(thing: Any) -> bool:
    """Whether its attributes are all there is to it, and it is meant to change."""
    kind: Any = type(thing)
    frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    is_plain = kind.__new__ is object.__new__ or isinstance(thing, Tracked)
    return is_plain and not frozen and not isinstance(thing, enum.Enum)
