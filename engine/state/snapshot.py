"""A world at one moment, and how it is taken and put back.

Only what the next steps depend on is kept. Whatever is derived, such as placed shapes and
broad-phase trees, is brought up to date through the same marks as any other edit.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..ecs.events import Posting
from ..ecs.registry import Registry
from ..ecs.storage import Storage, Table, as_run
from ..errors import BadTypeError, SetupError
from ..jit import Rows
from ..jit.buffer import byte_rows
from .copies import Copier
from .structure import Structure, known_census, remember_census, restore_census, take_census
from .system_state import keepers_of

if TYPE_CHECKING:
    from ..ecs.core import World


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """A world as it was. It never changes, and `World.restore` can use it any number of times."""

    _steps: int
    _setup: tuple[float, float, tuple[str, ...]]  # dt, units_per_metre and the systems' names
    _census: Structure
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
    census, tables, copier = take_census(world._registry), world._storage.tables, Copier(world)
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
    registry = world._registry
    registry.flush()
    copier = Copier(world, snapshot._originals if snapshot._origin == registry.name else {})
    _restore_components(registry, snapshot, copier)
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


def _restore_components(registry: Registry, snapshot: Snapshot, copier: Copier) -> None:
    """Refilling esper costs many steps, so that is done only if the census is another."""
    storage, census = registry.storage, snapshot._census
    same_census = known_census(registry) is census
    if not same_census:
        restore_census(storage, census)
    for kind, rows in snapshot._columns.items():
        _restore_column(storage.tables[kind], census.slots[kind], rows)
    for table, slot, component in _thawed(storage, snapshot, copier):
        if same_census and component is not table.objects[slot]:  # a frozen one, say
            registry.add(int(storage.entities[slot]), component)
        else:
            table.attach(slot, component)
        table.mark(slot)
    if not same_census:
        registry.rebuild(census.last_id)
    remember_census(registry, census)


def _restore_column(table: Table, slots: Rows, rows: Rows) -> None:
    held, wanted, where = byte_rows(table.rows), byte_rows(rows), as_run(slots)
    if held[where].tobytes() != wanted.tobytes():
        held[where] = wanted
        table.mark(where)


def _thawed(storage: Storage, snapshot: Snapshot, copier: Copier) -> list[tuple[Table, int, Any]]:
    """The components that are neither columns nor constants, each with its table and slot."""
    places = [
        (storage.tables[kind], slot, frozen)
        for kind, copies in snapshot._objects.items()
        for slot, frozen in zip(snapshot._census.slots[kind].tolist(), copies, strict=True)
    ]
    # All are matched up first, so that components that refer to each other still do.
    for table, slot, frozen in places:
        copier.match(frozen, table.objects[slot])
    return [(table, slot, copier.thaw(frozen)) for table, slot, frozen in places]
