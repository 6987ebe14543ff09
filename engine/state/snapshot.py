"""A world at one moment, and how it is taken and put back.

Only what the next steps depend on is kept. Whatever is derived, such as placed shapes and
broad-phase trees, is brought up to date through the same marks as any other edit.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from ..ecs.core import WorldCore, log_of, meet_components, schedule_of, services_in, update_derived
from ..ecs.entities import registry_of, storage_of
from ..ecs.events import Posting
from ..ecs.registry import Registry
from ..ecs.services import Service, has_state
from ..ecs.stateful import Stateful
from ..ecs.storage import Storage, Table, as_run
from ..errors import BadTypeError, SetupError
from ..jit import Rows
from ..jit.buffer import byte_rows
from . import system_state
from .copies import Copier
from .structure import (
    Structure,
    known_structure,
    remember_structure,
    restore_structure,
    take_structure,
)
from .system_state import OwnState

Setup: TypeAlias = tuple[float, float, tuple[str, ...]]  # dt, units_per_metre, the systems' names


class SystemState(NamedTuple):
    own: OwnState
    cursor: int  # the next posting that it will see
    paused_for: tuple[str, ...]
    unread: list[Any] | None


@dataclass(frozen=True, eq=False)
class WorldState:
    steps: int
    setup: Setup
    structure: Structure
    columns: dict[type, Rows]  # in the order of the structure's slots
    objects: dict[type, list[Any]]  # likewise: private copies of the other components
    random: tuple[Any, ...]
    postings: list[Posting]  # numbered from 0
    last_step: tuple[int, int]  # where its postings start and end
    systems: list[SystemState]
    services: dict[type[Service], OwnState]
    origin: str = ""  # the world that it was taken from
    originals: dict[int, Any] = field(default_factory=dict)  # by the id of a copy in `objects`


class Snapshot:
    """A world as it was. It never changes, and `World.restore` can use it any number of times."""

    __slots__ = ("__weakref__", "_state")

    def __init__(self, _state: WorldState) -> None:
        self._state = _state

    @property
    def steps(self) -> int:
        """`world.steps` when it was taken."""
        return self._state.steps

    def __repr__(self) -> str:
        return f"<Snapshot at step {self.steps}>"

    def __reduce__(self) -> tuple[Any, ...]:
        for posting in self._state.postings:
            posting.made()  # a function that makes events may not pickle
        return Snapshot, (replace(self._state, origin="", originals={}),)


def state_in(snapshot: Snapshot) -> WorldState:
    if not isinstance(snapshot, Snapshot):
        raise BadTypeError(f"restore takes what world.snapshot() returned, not {snapshot!r:.80}.")
    return snapshot._state  # noqa: SLF001


def stepped_systems(world: WorldCore) -> list[Any]:
    """Per-frame systems have no state."""
    return [each.system for each in schedule_of(world).per_step]


def setup_of(world: WorldCore) -> Setup:
    systems = stepped_systems(world)
    names = (getattr(each, "__qualname__", type(each).__qualname__) for each in systems)
    return world.dt, world.units_per_metre, tuple(names)


def note_initial_state(service: Service) -> None:
    if has_state(service):
        state = system_state.capture(service, Copier(service.world))
        services_in(service.world).initial_states[type(service)] = state


def take(world: WorldCore) -> WorldState:
    registry, log, schedule = registry_of(world), log_of(world), schedule_of(world)
    check_between_steps(registry)
    registry.flush()
    update_derived(world)
    structure, tables, copier = take_structure(registry), storage_of(world).tables, Copier(world)
    columns, objects = {}, {}
    for cls, slots in structure.slots.items():
        if tables[cls].columnar:
            columns[cls] = tables[cls].rows.take(slots)
        elif cls not in structure.constants:
            objects[cls] = [copier.freeze(tables[cls].objects[slot]) for slot in slots.tolist()]
    first = min([log.last_step[0], *(each.end for each in schedule.per_step)])
    systems = [
        SystemState(
            system_state.capture(each.system, copier),
            each.end - first,
            each.paused_for,
            each.unread,
        )
        for each in schedule.per_step
    ]
    services = {
        cls: system_state.capture(world.service(cls), copier)
        for cls in (*services_in(world).initial_states,)
    }
    return WorldState(
        world.steps,
        setup_of(world),
        structure,
        columns,
        objects,
        world.random.getstate(),
        log.since(first),
        (log.last_step[0] - first, log.last_step[1] - first),
        systems,
        services,
        registry.name,
        copier.originals,
    )


def put_back(world: WorldCore, state: WorldState) -> None:
    """Every check comes before the first change."""
    registry, log, schedule = registry_of(world), log_of(world), schedule_of(world)
    check_between_steps(registry)
    check_setup(world, state.setup)
    registry.flush()
    meet_components(world, state.structure.slots)
    for cls in state.services:
        world.service(cls)
    copier = Copier(world, state.originals if state.origin == registry.name else {})
    _restore_components(registry, state, copier)
    registry.notices.clear()
    schedule.steps = state.steps
    world.random.setstate(state.random)
    log.replace(state.postings)
    log.last_step = state.last_step
    for scheduled, kept in zip(schedule.per_step, state.systems, strict=True):
        scheduled.start = scheduled.end = kept.cursor
        scheduled.paused_for, scheduled.unread = kept.paused_for, kept.unread
        system_state.restore(scheduled.system, kept.own, copier)
    for scheduled in schedule.per_frame:
        scheduled.start = scheduled.end = log.last_step[1]
    services = services_in(world)
    for cls, own in (services.initial_states | state.services).items():
        system_state.restore(world.service(cls), own, copier)
    for owner in (*services.in_order(), *world.systems):
        if isinstance(owner, Stateful):
            owner.after_restore()


def check_between_steps(registry: Registry) -> None:
    if registry in Registry.stepping:
        raise SetupError(
            "A world has no one state in the middle of a step. From a system, write "
            "world.after_step(lambda: ...) around this call."
        )


def check_setup(world: WorldCore, setup: Setup) -> None:
    labels = ("dt", "units_per_metre", "the systems")
    for label, saved, own in zip(labels, setup, setup_of(world), strict=True):
        if saved != own:
            raise SetupError(
                f"This state is of a world with {label} {saved}, but this world has {own}. "
                "Build the world the same way first."
            )


def _restore_components(registry: Registry, state: WorldState, copier: Copier) -> None:
    """Refilling esper costs many steps, so that is done only if the structure is another."""
    storage, structure = registry.storage, state.structure
    same_structure = known_structure(registry) is structure
    if not same_structure:
        restore_structure(storage, structure)
    for kind, rows in state.columns.items():
        _restore_column(storage.tables[kind], structure.slots[kind], rows)
    for table, slot, component in _thawed(storage, state, copier):
        if same_structure and component is not table.objects[slot]:  # a frozen one, say
            registry.add(int(storage.entities[slot]), component)
        else:
            table.attach(slot, component)
        table.mark(slot)
    if not same_structure:
        registry.rebuild(structure.last_id)
    remember_structure(registry, structure)


def _restore_column(table: Table, slots: Rows, rows: Rows) -> None:
    held, wanted, where = byte_rows(table.rows), byte_rows(rows), as_run(slots)
    if held[where].tobytes() != wanted.tobytes():
        held[where] = wanted
        table.mark(where)


def _thawed(storage: Storage, state: WorldState, copier: Copier) -> list[tuple[Table, int, Any]]:
    """The components that are neither columns nor constants, each with its table and slot."""
    places = [
        (storage.tables[kind], slot, frozen)
        for kind, copies in state.objects.items()
        for slot, frozen in zip(state.structure.slots[kind].tolist(), copies, strict=True)
    ]
    # All are matched up first, so that components that refer to each other still do.
    for table, slot, frozen in places:
        copier.match(frozen, table.objects[slot])
    return [(table, slot, copier.thaw(frozen)) for table, slot, frozen in places]
