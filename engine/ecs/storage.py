"""Where components live. Each entity has a slot, and every table is indexed by slot.

So a kernel finds an entity's pose, velocity and body with one index. Ids are never reused;
slots are, so whoever keeps state by slot also keeps the id that it belongs to.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import LimitError, SetupError
from ..jit import Rows
from ..jit.buffer import grown, raw_bytes
from ..limits import MAX_ENTITIES
from .component import Component

NO_SLOTS: Rows = np.zeros(0, np.int64)


class Watch:
    """The slots where some kinds of component were added, changed or removed since last asked."""

    def __init__(self, marks: Rows) -> None:
        self.marks = marks
        self.pending = bool(marks.any())

    def set(self, slots: Rows) -> None:
        """Mark exactly `slots`."""
        self.marks[:] = False
        self.marks[slots] = self.pending = len(slots) > 0

    def take(self) -> Rows:
        if not self.pending:
            return NO_SLOTS
        slots = self.marks.nonzero()[0]
        self.marks[:] = self.pending = False
        return slots


@dataclass(slots=True)
class Selection:
    """The entities that match a query, in id order."""

    slots: Rows
    entities: Rows
    index: Rows | slice  # the slots again, as a slice if they are in one run: much faster
    versions: list[int]  # of the tables asked about
    checked_at: int  # the storage's version when those last matched


class Table:
    """The components of one kind: the objects, and for a column component their values."""

    def __init__(self, storage: Storage, kind: type) -> None:
        self.storage, self.kind = storage, kind
        self.columnar = issubclass(kind, Component)
        self.objects: list[Any] = []  # None where the entity has no such component
        self.present: Rows = np.zeros(0, bool)
        self.rows: Rows = np.zeros(0, kind._dtype if issubclass(kind, Component) else bool)
        self.row_size = self.rows.itemsize
        self.columns: dict[str, Rows] = {}  # each field of `rows`, with one element a slot
        self.count = 0
        self.version = 0  # rises whenever a component is added or removed
        self.watches: list[Watch] = []
        self.grow(storage.capacity)

    def grow(self, capacity: int) -> None:
        self.present = grown(self.present, capacity)
        if self.columnar:
            self.rows = grown(self.rows, capacity)
            self.memory = memory = raw_bytes(self.rows).data
            self.columns = {name: _by_row(self.rows[name]) for name in self.kind._fields}  # type: ignore[attr-defined]
            for handle in self.objects:
                if handle is not None:
                    handle._memory = memory
        self.objects += [None] * (capacity - len(self.objects))

    def mark(self, slots: int | slice | Rows, by: Watch | None = None) -> None:
        """Tell every watch, except the writer's own, that `slots` changed."""
        for watch in self.watches:
            if watch is not by:
                watch.marks[slots] = watch.pending = True

    def attach(self, slot: int, component: Any) -> Any:
        """Put `component` in `slot`, in place of any there. Returns it, or the copy used."""
        held = self.objects[slot]
        if held is component:
            return component
        if held is not None:
            self.detach(slot)
        if self.columnar:
            if component._table is not None:
                component = copy.copy(component)
            start = slot * self.row_size
            self.memory[start : start + self.row_size] = component._memory
            component._memory, component._start, component._table = self.memory, start, self
        self.objects[slot] = component
        self.present[slot] = True
        self.count += 1
        self._changed(slot)
        return component

    def attach_many(self, slots: Rows, components: list[Any]) -> list[Any]:
        """Fill empty `slots`, one component each. Of a column component, give just a template."""
        objects = self.objects
        if self.columnar:
            raw_bytes(self.rows).reshape(-1, self.row_size)[slots] = components[0]._bytes()
            components = list(map(object.__new__, [self.kind] * len(slots)))
            memory = self.memory
            for start, handle in zip((slots * self.row_size).tolist(), components, strict=True):
                handle._memory, handle._start, handle._table = memory, start, self
        for slot, component in zip(slots.tolist(), components, strict=True):
            objects[slot] = component
        self.present[slots] = True
        self.count += len(slots)
        self._changed(slots)
        return components

    def detach(self, slot: int) -> Any:
        component, self.objects[slot] = self.objects[slot], None
        if self.columnar:
            component._memory, component._start, component._table = component._bytes(), 0, None
        self.present[slot] = False
        self.count -= 1
        self._changed(slot)
        return component

    def _changed(self, slots: int | Rows) -> None:
        self.version += 1
        self.storage.version += 1
        if self.watches:
            self.mark(slots)


class Storage:
    """All the tables of one world, and the slots of its entities."""

    def __init__(self, units_per_metre: float) -> None:
        self.units_per_metre = units_per_metre
        self.capacity = 0
        self.version = 0  # rises whenever that of any table does
        self.entities: Rows = np.zeros(0, np.int64)  # the id in each slot; 0 in a free one
        self.slots: dict[int, int] = {}
        self.free: list[int] = []  # taken from the end
        self.tables: dict[type, Table] = {}
        self.owned: list[Table] = []  # of components that go when an entity that they name does
        self.watches: list[Watch] = []
        self.derived: dict[type, Any] = {}  # what systems work out from the tables, and share
        self._selections: dict[Any, Selection] = {}
        self._checked: dict[type, list[int]] = {}
        self.reserve(1)

    def table(self, kind: type) -> Table:
        if kind not in self.tables:
            self.tables[kind] = Table(self, kind)
            if getattr(kind, "_owners", ()):
                self.owned.append(self.tables[kind])
        return self.tables[kind]

    def watch(self, *kinds: type) -> Watch:
        """A new watch, to which every existing component of `kinds` counts as just added."""
        tables = [self.table(kind) for kind in kinds]
        watch = Watch(np.logical_or.reduce([table.present for table in tables]))
        for watches in (self.watches, *(table.watches for table in tables)):
            watches.append(watch)
        return watch

    def unwatch(self, watch: Watch) -> None:
        for watches in (self.watches, *(table.watches for table in self.tables.values())):
            if watch in watches:
                watches.remove(watch)

    def reserve(self, count: int) -> None:
        """Make sure of `count` free slots."""
        if count <= len(self.free):
            return
        needed = len(self.slots) + count
        if needed > MAX_ENTITIES:
            raise LimitError(f"A world holds at most {MAX_ENTITIES:,} entities, not {needed:,}.")
        capacity = min(max(needed, self.capacity * 3 // 2, 64), MAX_ENTITIES)
        self.free[:0] = range(capacity - 1, self.capacity - 1, -1)
        self.capacity = capacity
        _keep_freed_memory(capacity)
        self.entities = grown(self.entities, capacity)
        for table in self.tables.values():
            table.grow(capacity)
        for watch in self.watches:
            watch.marks = grown(watch.marks, capacity)

    def admit(self, entity: int) -> int:
        if not self.free:
            self.reserve(1)
        slot = self.slots[entity] = self.free.pop()
        self.entities[slot] = entity
        return slot

    def release(self, entity: int) -> None:
        slot = self.slots.pop(entity)
        for table in self.tables.values():
            if table.objects[slot] is not None:
                table.detach(slot)
        self.entities[slot] = 0
        self.free.append(slot)

    def dependants(self, gone: list[int]) -> Iterator[tuple[int, type]]:
        """The entities with a component that cannot outlive one of `gone`, and its kind.

        Each owner's come in id order. `gone` may grow meanwhile: the tables are read only once.
        """
        columns = [
            (table.rows[name][chosen.index], chosen.entities, table.kind)
            for table in self.owned
            if table.count and (chosen := self.selection((table.kind,)))
            for name in table.kind._owners  # type: ignore[attr-defined]
        ]
        if len(gone) == 1 and not any((owners == gone[0]).any() for owners, _, _ in columns):
            return
        orders = [owners.argsort(kind="stable") for owners, _, _ in columns]
        columns = [
            (owners[order], entities[order], kind)
            for (owners, entities, kind), order in zip(columns, orders, strict=True)
        ]
        for owner in gone:
            found = []
            for owners, entities, kind in columns:
                first, end = owners.searchsorted((owner, owner + 1)).tolist()
                found += [(entity, kind) for entity in entities[first:end].tolist()]
            yield from sorted(found, key=lambda pair: pair[0])

    def select(self, kinds: Sequence[type], without: Sequence[type] = ()) -> Rows:
        """The slots with all of `kinds` and none of `without`, in id order. Do not modify it.

        The same array comes back until one of those kinds is added or removed somewhere.
        """
        return self.selection(kinds, without).slots

    def selection(self, kinds: Sequence[type], without: Sequence[type] = ()) -> Selection:
        key = (tuple(kinds), tuple(without))
        known = self._selections.get(key)
        if known is not None and known.checked_at == self.version:
            return known
        versions = self._versions((*kinds, *without))
        if known is not None and known.versions == versions:
            known.checked_at = self.version
            return known
        chosen = self.tables[kinds[0]].present
        for kind in kinds[1:]:
            chosen = chosen & self.tables[kind].present
        for kind in without:
            chosen = chosen & ~self.tables[kind].present
        slots = chosen.nonzero()[0]
        entities = self.entities[slots]
        index: Rows | slice
        if (entities[1:] < entities[:-1]).any():
            order = entities.argsort(kind="stable")
            index = slots = slots[order]
            entities = entities[order]
        else:
            index = as_run(slots)
        entities.flags.writeable = False
        self._selections[key] = Selection(slots, entities, index, versions, self.version)
        return self._selections[key]

    def check(self, kind: type[Component], excludes: Sequence[type] = ()) -> None:
        """Report an entity whose `kind` lacks what it needs, or is with one of `excludes`."""
        versions = self._versions((kind, *sum(kind._needs, ()), *excludes))
        if self._checked.get(kind) == versions:
            return
        name = kind.__name__
        for group in kind._needs:
            for slot in self.select((kind,), group)[:1]:
                wanted = " or ".join(each.__name__ for each in group)
                raise SetupError(
                    f"Entity {self.entities[slot]} has a {name} but no {wanted}. "
                    f"Add one, or remove the {name}."
                )
        for other in excludes:
            for slot in self.select((kind, other))[:1]:
                raise SetupError(
                    f"Entity {self.entities[slot]} has both a {name} and a {other.__name__}, "
                    "which cannot work together. Remove one."
                )
        self._checked[kind] = versions

    def _versions(self, kinds: Iterable[type]) -> list[int]:
        return [self.table(kind).version for kind in kinds]


def as_run(slots: Rows) -> Rows | slice:
    """Ascending slots as a slice if they have no gap, which numpy indexes much faster."""
    if len(slots) and slots[-1] - slots[0] == len(slots) - 1:
        return slice(int(slots[0]), int(slots[-1]) + 1)
    return slots


def _by_row(column: Rows) -> Rows:
    """numpy moves and compares pairs much faster as complex numbers."""
    return column.view(np.complex128)[:, 0] if column.ndim == 2 else column


def _keep_freed_memory(capacity: int) -> None:
    """Stop glibc from giving a batch's arrays back to the system after every step.

    Faulting their pages in again costs several times the arithmetic. It keeps twice the largest
    block ever freed, if that was under 32 MB (mallopt(3), M_MMAP_THRESHOLD), so free one, unused.
    """
    np.empty(min(capacity * 128, 30_000_000), np.uint8)
