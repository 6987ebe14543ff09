"""Copies of a game's own objects, into a snapshot and back out of it."""

from __future__ import annotations

import copy
import copyreg
import enum
from typing import TYPE_CHECKING, Any

from ..errors import BadTypeError, CaromError, SetupError

if TYPE_CHECKING:
    from ..ecs.core import World


class Copier:
    """One pass of deep copies, so objects that were shared stay shared.

    A class can do its own copying with `__deepcopy__` and `_become(frozen)`, as TileGrid does.
    """

    def __init__(self, world: World, originals: dict[int, Any] | None = None) -> None:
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

    def declared(self, system: object) -> dict[str, Any]:
        """Copies of the attributes that a system names in `saved`."""
        names = getattr(system, "saved", ())
        if isinstance(names, str) or not all(hasattr(system, name) for name in names):
            raise SetupError(
                f"{type(system).__name__}.saved is {names!r}, but must be a tuple of the names "
                "of attributes that it has. Set each in `start`."
            )
        return {name: self.copy(getattr(system, name)) for name in names}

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
        if hasattr(type(host), "_become"):
            host._become(frozen)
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
    slots = copyreg._slotnames(type(thing))  # type: ignore[attr-defined]
    held = {name: getattr(thing, name) for name in slots if hasattr(thing, name)}
    return {**getattr(thing, "__dict__", {}), **held}


def _is_refillable(thing: Any) -> bool:
    """Whether its attributes are all there is to it, and it is meant to change."""
    kind: Any = type(thing)
    frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    return not frozen and not isinstance(thing, enum.Enum) and kind.__new__ is object.__new__
