"""Where components live. Each entity has a slot, and every table is indexed by slot.

So a kernel finds an entity's pose, velocity and body with one index. Ids are never reused;
slots are, so whoever keeps state by slot also keeps the id that it belongs to.
"""

from __future__ import annotations

import copy
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ..errors import LimitError
from ..jit import Rows
from ..jit.buffer import grown, raw_bytes
from ..limits import MAX_ENTITIES
from .attributes import Tracked, slots_in
from .component import Component, bytes_of, point_at, schema_of

T = TypeVar("T")

NO_SLOTS: Rows = np.zeros(0, np.int64)
_LOOKUPS_KEPT = 4


class DirtySlots:
    """The slots where some types of component were added, changed or removed since last asked.

    All change detection rests on this. Kernels want slots; ChangeTracker gives games the ids.
    """

    def __init__(self, tables: Sequence[Table], writes: bool) -> None:
        """Every component that is there already counts as just added."""
        self.tables = tables
        self.marks: Rows = np.logical_or.reduce([table.present for table in tables])
        self.pending = bool(self.marks.any())
        for table in tables:
            table.trackers += (self,)
            table.write_trackers += (self,) * writes

    def mark(self, slots: int | slice | Rows) -> None:
        self.marks[slots] = self.pending = True

    def set(self, slots: Rows) -> None:
        """Mark exactly `slots`."""
        self.marks[:] = False
        self.marks[slots] = self.pending = len(slots) > 0

    def clear(self) -> None:
        self.marks[:] = self.pending = False

    def take(self) -> Rows:
        if not self.pending:
            return NO_SLOTS
        slots = self.marks.nonzero()[0]
        self.marks[:] = self.pending = False
        return slots

    def close(self) -> None:
        for table in self.tables:
            table.trackers = tuple(each for each in table.trackers if each is not self)
            table.write_trackers = tuple(each for each in table.write_trackers if each is not self)


@dataclass(slots=True)
class Selection:
    """The entities that match a query, in id order."""

    slots: Rows
    entities: Rows
    index: Rows | slice  # the slots again, as a slice if they are in one run: much faster
    versions: list[int]  # of the tables asked about
    checked_at: int  # the storage's version when those last matched


class Table:
    """The components of one type: the objects, and for a column component their values."""

    def __init__(self, storage: Storage, cls: type) -> None:
        self.cls: Any = cls
        self.storage, self.schema = storage, schema_of(cls)
        self.columnar, self.tracked = issubclass(cls, Component), issubclass(cls, Tracked)
        self.objects: list[Any] = []  # None where the entity has no such component
        self.present: Rows = np.zeros(0, bool)
        self.rows: Rows = np.zeros(0, self.schema.dtype)
        self.row_size = self.rows.itemsize
        self.columns: dict[str, Rows] = {}  # each field of `rows`, with one element a slot
        self.count = 0
        self.version = 0  # rises whenever a component is added or removed; keys the selections
        self.trackers: tuple[DirtySlots, ...] = ()
        self.write_trackers: tuple[
            DirtySlots, ...
        ] = ()  # those that want more than comings and goings
        self.grow(storage.capacity)

    def grow(self, capacity: int) -> None:
        self.present = grown(self.present, capacity)
        if self.columnar:
            self.rows = grown(self.rows, capacity)
            self.memory = memory = raw_bytes(self.rows).data
            self.columns = {name: _by_row(self.rows[name]) for name in self.schema.fields}
            for handle in self.objects:
                if handle is not None:
                    handle._carom_memory = memory  # noqa: SLF001
        self.objects += [None] * (capacity - len(self.objects))
        for tracker in self.trackers:
            if len(tracker.marks) < capacity:
                tracker.marks = grown(tracker.marks, capacity)

    def mark(self, slots: int | slice | Rows | list[int], by: DirtySlots | None = None) -> None:
        """Tell every tracker, except the writer's own, that `slots` were written."""
        for tracker in self.write_trackers:
            if tracker is not by:
                tracker.marks[slots] = tracker.pending = True

    def attach(self, slot: int, component: Any) -> Any:
        """Put `component` in `slot`, in place of any there. Returns it, or the copy used."""
        held = self.objects[slot]
        if held is component:
            return component
        if held is not None:
            self.detach(slot)
        if self.columnar:
            if component._carom_table is not None:  # noqa: SLF001
                component = copy.copy(component)
            memory, start = self.memory, slot * self.row_size
            memory[start : start + self.row_size] = component._carom_memory  # noqa: SLF001
            component._carom_memory, component._carom_offset = memory, start  # noqa: SLF001
            component._carom_table = self  # noqa: SLF001
        elif self.tracked:
            slots_in(self, component).add(slot)
        self.objects[slot] = component
        self.present[slot] = True
        self.count += 1
        self._changed(slot)
        return component

    def attach_many(self, slots: Rows, components: list[Any]) -> list[Any]:
        """Fill empty `slots`, one component each. Of a column component, give just a template."""
        objects, listed = self.objects, slots.tolist()
        if self.columnar:
            raw_bytes(self.rows).reshape(-1, self.row_size)[slots] = bytes_of(components[0])
            components = list(map(object.__new__, [self.cls] * len(slots)))
            memory = self.memory
            for start, new in zip((slots * self.row_size).tolist(), components, strict=True):
                new._carom_memory, new._carom_offset, new._carom_table = memory, start, self  # noqa: SLF001
        elif self.tracked:
            for slot, component in zip(listed, components, strict=True):
                slots_in(self, component).add(slot)
        for slot, component in zip(listed, components, strict=True):
            objects[slot] = component
        self.present[slots] = True
        self.count += len(slots)
        self._changed(slots)
        return components

    def detach(self, slot: int) -> Any:
        component, self.objects[slot] = self.objects[slot], None
        if self.columnar:
            start = slot * self.row_size
            point_at(component, bytearray(self.memory[start : start + self.row_size]), 0, None)
        elif self.tracked:
            slots_in(self, component).remove(slot)
        self.present[slot] = False
        self.count -= 1
        self._changed(slot)
        return component

    def _changed(self, slots: int | Rows) -> None:
        self.version += 1
        self.storage.version += 1
        for tracker in self.trackers:
            tracker.marks[slots] = tracker.pending = True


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
        self._selections: dict[Any, Selection] = {}
        self._located: dict[bytes, Rows] = {}  # the last few results of `slots_of`
        self._subtypes: dict[type, tuple[type, ...]] = {}
        self.reserve(1)

    def table(self, cls: type) -> Table:
        if cls not in self.tables:
            table = self.tables[cls] = Table(self, cls)
            self._subtypes.clear()
            if table.schema.despawn_with:
                self.owned.append(table)
        return self.tables[cls]

    def subtypes(self, base: type) -> tuple[type, ...]:
        """Those with a table. By name, as a loaded world makes its tables in another order."""
        if base not in self._subtypes:
            found = (cls for cls in self.tables if issubclass(cls, base))
            self._subtypes[base] = (*sorted(found, key=lambda cls: cls.__qualname__),)
        return self._subtypes[base]

    def track(self, *types: type, writes: bool = True) -> DirtySlots:
        """Without `writes`, it sees only additions and removals."""
        return DirtySlots([self.table(cls) for cls in dict.fromkeys(types)], writes)

    def alive(self, entity: int) -> bool:
        return entity in self.slots

    def try_get(self, entity: int, cls: type[T]) -> T | None:
        slot = self.slots.get(entity)
        component: T | None = None if slot is None else self.table(cls).objects[slot]
        return component

    def slots_of(self, entities: Rows) -> Rows:
        """The slot of each id, or -1 for one that is not alive. Do not modify it."""
        key = entities.tobytes()
        slots = self._located.pop(key, None)
        if slots is None or (self.entities[slots] != entities).any():
            found = map(self.slots.get, entities.tolist(), itertools.repeat(-1))
            slots = np.fromiter(found, np.int64, len(entities))
        self._located[key] = slots
        if len(self._located) > _LOOKUPS_KEPT:
            del self._located[next(iter(self._located))]
        return slots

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
        """The entities with a component that cannot outlive one of `gone`, and its type.

        Each owner's come in id order. `gone` may grow meanwhile: the tables are read only once.
        """
        columns = [
            (table.rows[name][chosen.index], chosen.entities, table.cls)
            for table in self.owned
            if table.count and (chosen := self.selection((table.cls,)))
            for name in table.schema.despawn_with
        ]
        if len(gone) == 1 and not any((owners == gone[0]).any() for owners, _, _ in columns):
            return
        orders = [owners.argsort(kind="stable") for owners, _, _ in columns]
        columns = [
            (owners[order], entities[order], cls)
            for (owners, entities, cls), order in zip(columns, orders, strict=True)
        ]
        for owner in gone:
            found = []
            for owners, entities, cls in columns:
                first, end = owners.searchsorted((owner, owner + 1)).tolist()
                found += [(entity, cls) for entity in entities[first:end].tolist()]
            yield from sorted(found, key=lambda pair: pair[0])

    def select(self, types: Sequence[type], without: Sequence[type] = ()) -> Rows:
        """The slots with all of `types` and none of `without`, in id order. Do not modify it.

        The same array comes back until one of those types is added or removed somewhere.
        """
        return self.selection(types, without).slots

    def selection(self, types: Sequence[type], without: Sequence[type] = ()) -> Selection:
        key = (tuple(types), tuple(without))
        known = self._selections.get(key)
        if known is not None and known.checked_at == self.version:
            return known
        versions = self._versions((*types, *without))
        if known is not None and known.versions == versions:
            known.checked_at = self.version
            return known
        chosen = self.tables[types[0]].present
        for cls in types[1:]:
            chosen = chosen & self.tables[cls].present
        for cls in without:
            chosen = chosen & ~self.tables[cls].present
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

    def narrowed(self, types: Sequence[type], without: Sequence[type], only: Rows) -> Selection:
        """`selection`, among the ascending ids `only`, at a cost that follows their number."""
        slots = self.slots_of(only)
        chosen = slots >= 0
        for cls in types:
            chosen &= self.table(cls).present[slots]
        for cls in without:
            chosen &= ~self.table(cls).present[slots]
        slots, entities = slots[chosen], only[chosen]
        entities.flags.writeable = False
        return Selection(slots, entities, slots, [], self.version)

    def _versions(self, types: Iterable[type]) -> list[int]:
        return [self.table(cls).version for cls in types]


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
