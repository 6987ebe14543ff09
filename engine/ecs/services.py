"""Objects of which a world has one, for its systems to share."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from ..errors import BadTypeError, SetupError
from .hooks import Observer
from .schema import Types, as_types
from .stateful import Stateful

if TYPE_CHECKING:
    from ...world import World

S = TypeVar("S", bound="Service")

# By module and name, so that a class which is defined again replaces the earlier one.
SERVICE_TYPES: dict[tuple[str, str], type[Service]] = {}


class Service(Observer, Stateful):
    """The base of what `world.service` gives: made when first asked for, and then shared.

    With the class keyword `serves=Health`, a world also makes it on first meeting such a component.
    It has the hooks of an Observer, and keeps state as a Stateful does.
    """

    __serves__: ClassVar[tuple[type, ...]] = ()

    def __init_subclass__(cls, *, serves: Types = (), **others: Any) -> None:
        super().__init_subclass__(**others)
        cls.__serves__ = as_types(f"{cls.__name__}'s serves", serves)
        SERVICE_TYPES[cls.__module__, cls.__qualname__] = cls

    def __init__(self, world: World) -> None:
        self.world: World = world
        """The world that it is in."""

    def start(self) -> None:
        """Runs once, as it is made."""

    def stop(self) -> None:
        """Runs once, as its world is closed."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of what holds a service holds the service of the world's copy."""
        return type(self.world).service, (self.world, type(self))


class Services:
    """Those of one world."""

    def __init__(self) -> None:
        self.running: dict[type, Service] = {}
        self.initial_states: dict[type[Service], Any] = {}  # for a restore from before one's start
        self.after_start: Callable[[Service], None] = lambda service: None
        self._starting: list[type] = []
        self._stopped: set[type] = set()

    def start(self, cls: type[S], world: World) -> S:
        if not (isinstance(cls, type) and issubclass(cls, Service)):
            raise BadTypeError(
                f"world.service takes a subclass of carom.extend.Service, not {cls!r:.80}."
            )
        if cls in self._starting:
            names = " needs ".join(each.__name__ for each in (*self._starting, cls))
            raise SetupError(f"{names}, as it starts. Ask for one of them later.")
        self._starting.append(cls)
        try:
            service = cls(world)
            service.world = world
            service.start()
            self.after_start(service)
        finally:
            self._starting.pop()
        self.running[cls] = service
        return service

    def in_order(self) -> list[Service]:
        """By name, as the order in which they were first asked for is no part of the state."""
        return sorted(self.running.values(), key=lambda each: type(each).__qualname__)

    def stop(self) -> None:
        with contextlib.ExitStack() as cleanup:
            for cls, service in self.running.items():
                if cls not in self._stopped:
                    self._stopped.add(cls)
                    cleanup.callback(service.stop)


def services_of(component_type: type) -> list[type[Service]]:
    return [
        each for each in (*SERVICE_TYPES.values(),) if issubclass(component_type, each.__serves__)
    ]


def has_state(service: Service) -> bool:
    return bool(service.saved) or type(service).capture_state is not Stateful.capture_state
