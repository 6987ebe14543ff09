"""Systems, and a system's place in a world."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import esper

from ..errors import BadTypeError

if TYPE_CHECKING:
    from ..jit import Entry
    from .core import World


class System(esper.Processor):
    """An esper processor that knows its world. Override `process`, and `start` if you need to."""

    world: World
    """The world that it is in. It is set as the system is added, after `__init__`."""

    saved: ClassVar[tuple[str, ...]] = ()
    """The attributes that snapshots and saves must keep: whatever later steps depend on."""

    def start(self) -> None:
        """Runs once, as the system is added. `self.world` is set by then."""

    def stop(self) -> None:
        """Runs once, as the system is removed or its world is closed."""

    def process(self, dt: float) -> None:
        """Runs once a step. `dt` is the step's length in seconds."""
        raise NotImplementedError(f"{type(self).__name__} must define process(self, dt).")

    def __getstate__(self) -> dict[str, Any]:
        """A copy is in no world. A built-in system's `start` makes its working parts again."""
        left_out = vars(self).get("_from_start", ())
        return {
            name: value for name, value in vars(self).items() if name not in ("world", *left_out)
        }

    def _kernels(self) -> Iterable[Entry[..., Any]]:
        """What must be compiled before this system's first step."""
        return ()


AnySystem: TypeAlias = esper.Processor | Callable[[Any, float], object]


class Turn:
    """A system in the schedule, and the span of the event log that it sees this step."""

    def __init__(self, system: AnySystem, first_event: int) -> None:
        if isinstance(system, type):
            raise BadTypeError(f"{system.__name__} is a class. Pass one: {system.__name__}().")
        if not isinstance(system, esper.Processor) and not callable(system):
            raise BadTypeError(
                f"{system!r} is not a system. Pass a System, an esper.Processor or a function "
                "f(world, dt)."
            )
        self.system = system
        self.start = self.end = first_event
        self.is_function = not isinstance(system, esper.Processor)
        action = system.process if isinstance(system, esper.Processor) else system
        name = getattr(action, "__qualname__", repr(action))
        if inspect.isgeneratorfunction(action) or inspect.iscoroutinefunction(action):
            raise BadTypeError(f"{name} would never run. Write it without yield or async.")
        # Plain esper games often write `def process(self)`.
        self._wants_dt = _accepts(action, 2 if self.is_function else 1)
        if not self._wants_dt and (self.is_function or not _accepts(action, 0)):
            wanted = "(world, dt)" if self.is_function else "(self, dt)"
            raise BadTypeError(f"{name} must take {wanted} to be a system.")

    def runs(self, system: object) -> bool:
        """Equal systems are still two, but each mention of a bound method makes a new object."""
        return self.system is system or (inspect.ismethod(system) and system == self.system)

    def take(self, world: World, events_so_far: int) -> None:
        self.start, self.end = self.end, events_so_far
        system: Any = self.system
        if self.is_function:
            system(world, world._dt)
        elif self._wants_dt:
            system.process(world._dt)
        else:
            system.process()


def _accepts(function: Callable[..., object], count: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    except ValueError:  # compiled, with no signature to read
        pass
    return True
