"""The part of a world that runs: systems, services, events and the fixed step.

It names no component and no feature. `carom.World` is its only subclass.
"""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import esper

from .. import checks
from ..built_in import BUILT_IN, EXACT
from ..errors import BadTypeError, BadValueError, SetupError
from ..jit import Entry, prepare
from .changes import Changes, ChangeTracker
from .component import schema_of
from .entities import Entities, check_types
from .events import EventLog
from .hooks import Hooks, Observer
from .idle_components import IdleComponents
from .registry import Registry
from .requirements import add_required, check_declared
from .schedule import Schedule, ScheduledSystem, argument_count
from .services import Service, Services, services_of
from .system import AnySystem, System, UsesKernels, driver_of, try_world

if TYPE_CHECKING:
    from ...world import World

T = TypeVar("T")
S = TypeVar("S", bound=Service)

MAX_TIME_SCALE = 100


class WorldCore(Entities):
    def __init__(self, dt: float, units_per_metre: float, seed: int) -> None:
        self._dt = checks.number("dt", dt, 1e-6, 10)
        super().__init__(checks.number("units_per_metre", units_per_metre, 1e-3, 1e4))
        self.random: random.Random = random.Random(checks.integer("seed", seed))
        """Seeded with `seed`, and part of the state, so that a restore or a replay repeats it."""
        self._time_scale = 1.0
        self._schedule = Schedule()
        self._log = EventLog()
        self._services = Services()
        self._idle = IdleComponents(self._storage, self._schedule)
        self._undriven: list[type] = []  # component types with `needs` that no system checks
        self._prepared = False
        self._reviewed = 0  # the storage's version at the last `_after_structure_change`

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    @property
    def dt(self) -> float:
        """The length of a step in seconds."""
        return self._dt

    @property
    def units_per_metre(self) -> float:
        """How many of the game's units of length make a metre."""
        return self._storage.units_per_metre

    @property
    def steps(self) -> int:
        """How many steps have been completed."""
        return self._schedule.steps

    @property
    def time(self) -> float:
        """Simulated seconds so far."""
        return self._schedule.steps * self._dt

    @property
    def time_scale(self) -> float:
        """How fast a window plays it, from 0 to 100. Steps come less or more often; `dt` stays.

        Like the camera, it is no part of the state. At 0 only per-frame systems run.
        """
        return self._time_scale

    @time_scale.setter
    def time_scale(self, value: float) -> None:
        self._time_scale = checks.number("time_scale", value, 0, MAX_TIME_SCALE)

    # Systems

    @property
    def systems(self) -> tuple[AnySystem, ...]:
        """The systems, in the order in which they run. The per-frame ones come last."""
        return tuple(each.system for each in self._schedule.all)

    @property
    def paused_systems(self) -> tuple[AnySystem, ...]:
        """Those that steps pass over."""
        return tuple(each.system for each in self._schedule.per_step if each.paused_for)

    def system(self, kind: type[T]) -> T:
        """The first system of type `kind`."""
        if not isinstance(kind, type):
            raise BadTypeError(f"Expected a type of system, such as PhysicsSystem, not {kind!r}.")
        return cast(T, self._schedule.find(kind).system)

    def add_system(
        self,
        system: AnySystem,
        *,
        before: AnySystem | type | None = None,
        after: AnySystem | type | None = None,
        per_frame: bool = False,
    ) -> None:
        """Run `system` from the next step on: last, or just `before` or `after` a system or type.

        With `per_frame` it runs once a frame instead, and is given the real seconds since the last.
        Such a system is for presentation, and must leave the state alone.
        """
        self._registry.sync()
        schedule, scheduled = self._schedule, ScheduledSystem(system, self._log.last_step[1])
        schedule.index_for(before, after, checks.flag("per_frame", per_frame))
        self._start(system)
        schedule.insert(scheduled, before, after, per_frame)
        self._systems_changed()

    def remove_system(self, system: AnySystem | type) -> None:
        """Remove a system, given itself or its type."""
        removed = self._schedule.find(system).system
        self._schedule.remove(removed)
        self._systems_changed()
        _stop(removed)

    def replace_system(self, old: AnySystem | type, new: AnySystem) -> None:
        """Put `new` in the place of a system or type. It inherits its unread events and pauses."""
        self._registry.sync()
        scheduled = self._schedule.find(old)
        argument_count(new)  # refuses what is not a system
        self._start(new)
        removed = scheduled.system
        scheduled.assign(new)
        self._systems_changed()
        _stop(removed)

    def pause_systems(self, *systems: AnySystem | type, reason: str = "") -> None:
        """Pass over these systems or types until `resume_systems` is given the same `reason`.

        A system stays paused while any reason holds. It keeps the events that it had yet to see,
        and misses later ones. Pauses are part of the state.
        """
        _check_reason(reason)
        chosen = [self._schedule.find(system) for system in systems]
        for each in chosen:
            if each in self._schedule.per_frame:
                raise BadValueError(
                    f"{each.system!r:.80} runs once a frame, and only steps can be paused. Remove "
                    "it, or have it look at world.paused_systems."
                )
        for each in chosen:
            each.paused_for = (*sorted({*each.paused_for, reason}),)

    def resume_systems(self, reason: str = "") -> None:
        """End the pause that was given this `reason`, if there is one."""
        _check_reason(reason)
        for each in self._schedule.per_step:
            each.paused_for = (*(other for other in each.paused_for if other != reason),)

    # What systems share

    def service(self, kind: type[S]) -> S:
        """The world's one `kind`, a subclass of Service. It is made when first asked for."""
        try:
            return cast(S, self._services.running[kind])
        except (KeyError, TypeError):
            pass
        service = self._services.start(kind, cast("World", self))
        self._observers_changed()
        return service

    def changes(self, *kinds: type) -> Changes:
        """The entities whose components of `kinds` changed since this system last asked.

        At first, all that exist count. A restore counts too, so this suits data that is derived
        from components. See ChangeTracker.
        """
        check_types(kinds, "changes(Transform)")
        trackers = (self._schedule.running or self._schedule).trackers
        if kinds not in trackers:
            trackers[kinds] = ChangeTracker(cast("World", self), *kinds)
        return trackers[kinds].take()

    def emit(self, event: object) -> None:
        """Send any object as an event. Sent between steps, it counts as part of the next."""
        if isinstance(event, type):
            raise BadTypeError(f"{event.__name__} is a class. Emit one: {event.__name__}().")
        self._log.post(type(event), [event])

    def events(self, kind: type[T]) -> list[T]:
        """In a system, the events of `kind` since it last ran. Elsewhere, the last step's."""
        if not isinstance(kind, type):
            raise BadTypeError(f"Expected a type of event, such as ContactBegan, not {kind!r}.")
        if (running := self._schedule.running) is None:
            return self._log.read(kind, *self._log.last_step)
        found = self._log.read(kind, running.start, running.end)
        if running.unread:
            found[:0] = (event for event in running.unread if isinstance(event, kind))
        return found

    def teleport(self, entities: int | Iterable[int]) -> None:
        """Say that entities have just jumped to where they are, and did not travel there.

        Neither they nor their children are drawn on the way, or leave particles along it.
        It takes an id, or a list or array of ids, and moves nothing itself.
        """
        ids = checks.entities("entity", entities)
        self._registry.sync()
        for dead in ids[self._storage.slots_of(ids) < 0].tolist():
            self._slot(dead)
        for hook in self._hooks.on_teleport if len(ids) else ():
            hook(ids)

    # Running

    def step(self, count: int = 1) -> None:
        """Run every system once, `count` times over. The world survives an error in a system."""
        registry, stepping, schedule, log = (
            self._registry,
            Registry.stepping,
            self._schedule,
            self._log,
        )
        if registry in stepping:
            raise SetupError("A system called step() on its own world. Step it from outside.")
        if type(count) is not int or count < 0:
            count = checks.integer("count", count, 0)
        caller = schedule.running
        for _ in range(count):
            if not self._prepared:
                self._prepare_systems()
            stepping.append(registry)
            try:
                self._run_systems()
            finally:
                schedule.running = caller
                log.last_step = (log.last_step[1], log.count)
                stepping.pop()
                if stepping:
                    Registry.hand_back()
            schedule.steps += 1
            while schedule.deferred:
                schedule.deferred.pop(0)()
            if not registry.is_open:
                return
            if self._storage.version != self._reviewed:
                self._after_structure_change()

    def run_frame(self, elapsed: float) -> None:
        """Run the per-frame systems, as a window does after the steps of a frame."""
        elapsed, schedule = checks.number("elapsed", elapsed, 0), self._schedule
        if schedule.running or self._registry in Registry.stepping:
            raise SetupError("A system called run_frame() on its own world. Call it from outside.")
        try:
            for scheduled in schedule.per_frame:
                if self._registry.is_open and scheduled in schedule.per_frame:
                    self._registry.flush()
                    self._run(scheduled, elapsed)
        finally:
            schedule.running = None

    def after_step(self, action: Callable[[], object]) -> None:
        """Call `action` once this step is complete, or now if none is under way.

        This is how a system takes a snapshot, saves or loads.
        """
        if not callable(action):
            raise BadTypeError(f"after_step takes a function to call, not {action!r:.80}.")
        if self._registry in Registry.stepping:
            self._schedule.deferred.append(action)
        else:
            action()

    def close(self) -> None:
        """Stop the systems and free the esper world behind this one. Closing twice is harmless."""

        def remove(system: AnySystem) -> None:
            if self._schedule.try_find(system):  # another system's `stop` may have removed it
                self.remove_system(system)

        with contextlib.ExitStack() as cleanup:  # last first, and all of them even if one raises
            cleanup.callback(self._registry.shut)
            cleanup.callback(self._services.stop)
            for system in self.systems:
                cleanup.callback(remove, system)

    def _run_systems(self) -> None:
        registry, log, schedule = self._registry, self._log, self._schedule
        registry.flush()
        for hook in self._hooks.before_step:
            hook()
        if schedule.profiler:
            schedule.profiler.step_began()
        if log.postings:
            log.forget_before(schedule.first_unread(log))
        order = schedule.per_step
        for scheduled in order:
            if scheduled.paused_for:
                scheduled.skip(log)
            elif order is schedule.per_step or scheduled in schedule.per_step:
                self._run(scheduled, self._dt)
                if not registry.is_open:
                    return
                registry.flush()
        schedule.running = None
        esper.process(self._dt)  # whatever was added with esper.add_processor
        if registry.is_open:
            registry.flush()
            if self._hooks.between_systems:
                self._update_and_check()

    def _run(self, scheduled: ScheduledSystem, dt: float) -> None:
        schedule = self._schedule
        if self._hooks.between_systems:
            schedule.running = None
            self._update_and_check()
        if scheduled.checked_at != self._storage.version and scheduled.drives:
            self._check_driven(scheduled)
        schedule.running = scheduled
        if profiler := schedule.profiler:
            began = perf_counter()
            scheduled.run(self, dt, self._log.count)
            profiler.system_took(scheduled, perf_counter() - began)
        else:
            scheduled.run(self, dt, self._log.count)

    def _update_and_check(self) -> None:
        for hook in self._hooks.between_systems:
            hook()

    def _check_driven(self, scheduled: ScheduledSystem) -> None:
        storage = self._storage
        for base in scheduled.drives:
            for cls in storage.subtypes(base):
                if storage.tables[cls].count and (cls is base or base not in EXACT):
                    check_declared(storage, cls)
                    add_required(self, cls)
        scheduled.checked_at = storage.version

    def _after_structure_change(self) -> None:
        self._idle.check()
        for cls in self._undriven:
            check_declared(self._storage, cls)
        self._reviewed = self._storage.version

    def _prepare_systems(self, others: Iterable[Entry[..., Any]] = ()) -> None:
        self._registry.sync()
        users = self._schedule.instances_of(UsesKernels)
        prepare([*(kernel for system in users for kernel in system.required_kernels()), *others])
        self._prepared = True

    def _start(self, system: AnySystem) -> None:
        if isinstance(system, System):
            owner = try_world(system)
            if isinstance(owner, WorldCore) and schedule_of(owner).try_find(system):
                raise SetupError(
                    f"This {type(system).__name__} has been added to a world already. Make another."
                )
            system.world = cast("World", self)
            try:
                system.start()
            except BaseException:
                del system.world
                raise

    def _start_services(self, component_type: type) -> None:
        for each in services_of(component_type):
            self.service(each)
        is_built_in = not BUILT_IN.isdisjoint(component_type.__mro__)  # its systems see to it
        if schema_of(component_type).needs and not (is_built_in or driver_of(component_type)):
            self._undriven.append(component_type)

    def _systems_changed(self) -> None:
        self._prepared = False
        self._schedule.changes += 1
        self._observers_changed()

    def _observers_changed(self) -> None:
        observers = self._schedule.instances_of(Observer)
        self._set_hooks(Hooks([*self._services.in_order(), *observers]))


def _stop(system: AnySystem) -> None:
    if isinstance(system, System):
        try:
            system.stop()
        finally:
            del system.world


def _check_reason(reason: object) -> None:
    if not isinstance(reason, str):
        raise BadTypeError(
            f'A pause\'s reason is a string, such as "dialogue", not {reason!r:.80}.'
        )


def schedule_of(world: WorldCore) -> Schedule:
    return world._schedule  # noqa: SLF001


def log_of(world: WorldCore) -> EventLog:
    """For systems that post events in bulk, to be made only if they are read."""
    return world._log  # noqa: SLF001


def services_in(world: WorldCore) -> Services:
    return world._services  # noqa: SLF001


def update_derived(world: WorldCore, *, check: bool = False) -> None:
    """Take in plain esper calls, and run the hooks that a query, snapshot or drawing waits for."""
    world.activate()
    hooks = world._hooks  # noqa: SLF001
    for hook in hooks.between_systems if check else hooks.update_derived:
        hook()


def meet_components(world: WorldCore, types: Iterable[type]) -> None:
    """Start their services, as spawning them would have."""
    world._meet(types)  # noqa: SLF001
