"""The moments at which a world calls its systems and services, other than `process`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from ..jit import Rows
from .schema import Types, as_types


class Observer:
    """A second base for a System that wants hooks. Every Service has it already.

        class Graves(System, Observer, observes=Health): ...

    The first three hooks are for components of the types in `observes`, and of their subclasses.
    A restore calls none of them. Hooks run in the order of the systems, after those of services.
    """

    __observes__: ClassVar[tuple[type, ...]] = ()

    def __init_subclass__(cls, *, observes: Types = (), **others: Any) -> None:
        super().__init_subclass__(**others)
        cls.__observes__ += as_types(f"{cls.__name__}'s observes", observes)

    def before_add(self, entity: int, components: tuple[Any, ...]) -> tuple[Any, ...]:
        """Return what `spawn` or `add` is to use in place of `components`, or raise to refuse.

        For a spawn `entity` is 0, and `spawn_many` asks just once. Plain esper does not ask.
        """
        return components

    def on_add(self, entity: int, component: Any) -> None:
        """Runs once the entity has the component, and all that came with it."""

    def on_remove(self, entity: int, component: Any) -> None:
        """Runs once it has been removed, replaced or despawned. It still has its values."""

    def on_teleport(self, entities: Rows) -> None:
        """`world.teleport` was given these ids, or those of their parents."""

    def before_step(self) -> None:
        """Runs as each step begins."""

    def update_derived(self) -> None:
        """Bring up to date what follows from other components, without raising.

        It runs before each system, query, snapshot and drawing, so return early if nothing changed.
        """

    def check(self) -> None:
        """Raise if the world cannot work. It follows `update_derived` in steps and drawing."""

    def after_error(self) -> None:
        """Runs when an exception, such as Ctrl-C, has cut a step short at an unknown point.

        Rebuild here whatever may have been left half updated. A CaromError does not count.
        """


class Hooks:
    """The methods that some observers override, ready to call."""

    def __init__(self, observers: Iterable[Observer]) -> None:
        self._observers = list(observers)
        self.on_teleport = self._overrides("on_teleport", self._observers)
        self.before_step = self._overrides("before_step", self._observers)
        self.after_error = self._overrides("after_error", self._observers)
        self.update_derived = self._overrides("update_derived", self._observers)
        self.between_systems = self.update_derived + self._overrides("check", self._observers)
        self._by_types: dict[tuple[str, tuple[type, ...]], list[Callable[..., Any]]] = {}

    def of_types(self, name: str, *types: type) -> list[Callable[..., Any]]:
        """The hook `name` of each observer of any of `types`."""
        if (name, types) not in self._by_types:
            self._by_types[name, types] = self._overrides(
                name,
                [
                    each
                    for each in self._observers
                    if any(issubclass(cls, each.__observes__) for cls in types)
                ],
            )
        return self._by_types[name, types]

    @staticmethod
    def _overrides(name: str, observers: list[Observer]) -> list[Callable[..., Any]]:
        default = getattr(Observer, name)
        return [getattr(each, name) for each in observers if getattr(type(each), name) != default]
