"""A world at one moment, and how it is taken and put back.

Only what the next steps depend on is kept. Whatever is derived, such as placed shapes and
broad-phase trees, is brought up to date through the same marks as any other edit.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from operator import is_
from typing import TYPE_CHECKING, Any

import numpy as np

from ..ecs.events import Posting
from ..ecs.storage import Storage, Table, as_run
from ..ecs.system import System
from ..errors import BadTypeError, SetupError
from ..jit import Rows
from ..jit.buffer import byte_rows
from .copies import Copier

if TYPE_CHECKING:
    from ..world import World


@dataclass(frozen=True, eq=False)
class Census:
    """Which entities there are, and which components they have."""

    last_id: int
    entities: Rows  # by slot, 0 in a free one, up to the last slot that has to be listed
    free: Rows  # those free slots, the next to be used last
    slots: dict[type, Rows]  # ascending; only the kinds that some entity has
    constants: dict[type, list[Any]]  # the components that cannot change, in the order of `slots`


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """A world as it was. It never changes, and `World.restore` can use it any number of times."""

    _steps: int
    _setup: tuple[float, float, tuple[str, ...]]  # dt, units_per_metre and the systems' names
    _census: Census
    _columns: dict[type, Rows]  # in the order of the census's slots
    _objects: dict[type, list[Any]]  # likewise: private copies of the other components
    _random: tuple[Any, ...]
    _postings: list[Posting]  # numbered from 0
    _cursors: list[int]  # where the last step's events start and end, then each system's next
    _systems: list[dict[str, Any]]  # what each declares as `saved`
    _engine: dict[str, Any]  # arrays and numbers, by the name of a built-in system or service
    _origin: str = ""  # the world that it was taken from
    _originals: dict[int, Any] = field(default_factory=dict)  # by the id of a copy in `_objects`

    @property
    def steps(self) -> int:
        """`world.steps` when it was taken."""
        return self._steps

    def __repr__(self) -> str:
        return f"<Snapshot at step {self._steps}>"

    def __getstate__(self) -> dict[str, Any]:
        for posting in self._postings:
            posting.made()  # a function that makes events may not pickle
        return vars(self) | {"_origin": "", "_originals": {}}


def setup_of(world: World) -> tuple[float, float, tuple[str, ...]]:
    names = (getattr(each, "__qualname__", type(each).__qualname__) for each in world.systems)
    return world.dt, world.units_per_metre, tuple(names)


def take(world: World) -> Snapshot:
    world._registry.flush()
    world._settle()
    census, tables, copier = _census(world), world._storage.tables, Copier(world)
    columns, objects = {}, {}
    for kind, slots in census.slots.items():
        if tables[kind].columnar:
            columns[kind] = tables[kind].rows.take(slots)
        elif kind not in census.constants:
            objects[kind] = [copier.freeze(tables[kind].objects[slot]) for slot in slots.tolist()]
    cursors = [*world._last_step_events, *(turn.end for turn in world._turns)]
    first = min(cursors)
    return Snapshot(
        world.steps,
        setup_of(world),
        census,
        columns,
        objects,
        world.random.getstate(),
        world._log.since(first),
        [cursor - first for cursor in cursors],
        [copier.declared(system) for system in world.systems],
        {name: keeper._capture() for name, keeper in keepers_of(world).items()},
        world._registry.name,
        copier.originals,
    )


def put_back(world: World, snapshot: Snapshot) -> None:
    """Every check comes before the first change."""
    if not isinstance(snapshot, Snapshot):
        raise BadTypeError(f"restore takes what world.snapshot() returned, not {snapshot!r:.80}.")
    check_setup(world, snapshot._setup)
    registry, storage, census = world._registry, world._storage, snapshot._census
    registry.flush()
    if _known_census(world) is not census:
        _restore_census(storage, census)
    for kind, rows in snapshot._columns.items():
        _restore_column(storage.tables[kind], census.slots[kind], rows)
    copier = Copier(world, snapshot._originals if snapshot._origin == registry.name else {})
    _restore_objects(storage, snapshot, copier)
    if _known_census(world) is not census:
        registry.rebuild(census.last_id)
        registry.census = (_fingerprint(world), census)
    world._steps = snapshot._steps
    world.random.setstate(snapshot._random)
    world._log.replace(snapshot._postings)
    start, end, *cursors = snapshot._cursors
    world._last_step_events = (start, end)
    for turn, cursor, declared in zip(world._turns, cursors, snapshot._systems, strict=True):
        turn.start = turn.end = cursor
        for name, value in declared.items():
            setattr(turn.system, name, copier.copy(value))
    for name, keeper in keepers_of(world).items():
        keeper._restore(snapshot._engine[name])


def check_setup(world: World, setup: tuple[float, float, tuple[str, ...]]) -> None:
    labels = ("dt", "units_per_metre", "the systems")
    for label, saved, own in zip(labels, setup, setup_of(world), strict=True):
        if saved != own:
            raise SetupError(
                f"This state is of a world with {label} {saved}, but this world has {own}. "
                "Build the world the same way first."
            )


def keepers_of(world: World) -> dict[str, Any]:
    """The built-in systems and services with state of their own: `_capture` and `_restore`."""
    kinds = (kind for system in world.systems for kind in getattr(system, "_kept_services", ()))
    return {kind.__name__: world._service(kind) for kind in kinds} | {
        f"{at} {type(system).__name__}": system
        for at, system in enumerate(world.systems)
        if isinstance(system, System) and hasattr(system, "_capture")
    }


def _fingerprint(world: World) -> tuple[int, int, int]:
    return world._storage.version, world._registry.last_id, len(world._storage.slots)


def _known_census(world: World) -> Census | None:
    fingerprint, census = world._registry.census
    current = fingerprint == _fingerprint(world) and world._registry.knows_last_id
    return census if current else None


def _census(world: World) -> Census:
    """Shared between snapshots for as long as nothing is spawned, added or removed."""
    known = _known_census(world)
    if known is not None:
        return known
    storage, registry = world._storage, world._registry
    registry.find_last_id()
    free = np.array(storage.free, np.int64)
    # The slots at the far end are free in the order that growing the storage would list them.
    unlisted = int(np.r_[free == storage.capacity - 1 - np.arange(len(free)), False].argmin())
    used = [table for table in storage.tables.values() if table.count]
    slots = {table.kind: table.present.nonzero()[0] for table in used}
    constants = {
        table.kind: [each for each in table.objects if each is not None]
        for table in used
        if getattr(table.kind, "_immutable", False)
    }
    entities = storage.entities[: storage.capacity - unlisted].copy()
    census = Census(registry.last_id, entities, free[unlisted:], slots, constants)
    registry.census = (_fingerprint(world), census)
    return census


def _restore_census(storage: Storage, census: Census) -> None:
    """A component whose entity survives stays the same object, so handles to it stay good."""
    listed = len(census.entities)
    storage.reserve(listed - len(storage.slots))
    wanted = np.zeros(storage.capacity, np.int64)
    wanted[:listed] = census.entities
    changed = (wanted != storage.entities).nonzero()[0]
    for entity in filter(None, storage.entities[changed].tolist()):
        storage.release(entity)
    storage.entities[changed] = wanted[changed]
    storage.slots.update((int(wanted[slot]), slot) for slot in changed.tolist() if wanted[slot])
    storage.free = [*range(storage.capacity - 1, listed - 1, -1), *census.free.tolist()]
    storage.version += 1
    for table in [storage.table(kind) for kind in {**storage.tables, **census.slots}]:
        present = np.zeros(storage.capacity, bool)
        present[census.slots.get(table.kind, [])] = True
        for slot in (table.present & ~present).nonzero()[0].tolist():
            table.detach(slot)
        missing = (present & ~table.present).nonzero()[0]
        if table.columnar and len(missing):
            blank = table.kind._from_bytes(bytearray(table.row_size))  # type: ignore[attr-defined]
            table.attach_many(missing, [blank])
    for kind, components in census.constants.items():
        table, slots = storage.tables[kind], census.slots[kind].tolist()
        if not all(map(is_, map(table.objects.__getitem__, slots), components)):
            for slot, component in zip(slots, components, strict=True):
                table.attach(slot, component)


def _restore_column(table: Table, slots: Rows, rows: Rows) -> None:
    held, wanted, where = byte_rows(table.rows), byte_rows(rows), as_run(slots)
    if held[where].tobytes() != wanted.tobytes():
        held[where] = wanted
        table.mark(where)


def _restore_objects(storage: Storage, snapshot: Snapshot, copier: Copier) -> None:
    places = [
        (storage.tables[kind], slot, frozen)
        for kind, copies in snapshot._objects.items()
        for slot, frozen in zip(snapshot._census.slots[kind].tolist(), copies, strict=True)
    ]
    # All are matched up first, so that components that refer to each other still do.
    for table, slot, frozen in places:
        copier.match(frozen, table.objects[slot])
    for table, slot, frozen in places:
        table.attach(slot, copier.thaw(frozen))
        table.mark(slot)
