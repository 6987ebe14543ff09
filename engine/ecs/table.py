"""The components of one type, by slot, and the marks that say which have changed."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..jit import Rows
from ..jit.buffer import grown, raw_bytes
from .attributes import Tracked, slots_in
from .component import Component, bytes_of, point_at, schema_of

if TYPE_CHECKING:
    from .storage import Storage

NO_SLOTS: Rows = np.zeros(0, np.int64)


class DirtySlots:
    """The slots where some types of component were added, changed or removed since last asked.

    All change detection rests on this. Kernels want slots; ChangeTracker gives games the ids.
    """

    def __init__(self, tables: Sequence[Table], *, writes: bool, removals: bool = True) -> None:
        """Every component that is there already counts as just added."""
        self.tables = tables
        self.marks: Rows = np.logical_or.reduce([table.present for table in tables])
        self.pending = bool(self.marks.any())
        for table in tables:
            table.trackers += (self,)
            table.write_trackers += (self,) * writes
            table.removal_trackers += (self,) * removals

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
            table.trackers, table.write_trackers, table.removal_trackers = (
                tuple(each for each in trackers if each is not self)
                for trackers in (table.trackers, table.write_trackers, table.removal_trackers)
            )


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
        self.writes = 0  # rises whenever one is written
        self.trackers: tuple[DirtySlots, ...] = ()  # all of which see additions
        self.write_trackers: tuple[DirtySlots, ...] = ()
        self.removal_trackers: tuple[DirtySlots, ...] = ()
        self.grow(storage.capacity)

    def grow(self, capacity: int) -> None:
        capacity = max(capacity, len(self.present))  # an earlier call may have failed part way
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
        self.writes += 1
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
        self._changing(slot, self.trackers)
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
        return component

    def attach_many(self, slots: Rows, components: list[Any]) -> list[Any]:
        """Fill empty `slots`, one component each. Of a column component, give just a template."""
        objects, listed = self.objects, slots.tolist()
        self._changing(slots, self.trackers)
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
        return components

    def detach(self, slot: int) -> Any:
        self._changing(slot, self.removal_trackers)
        component = self.objects[slot]
        if self.columnar:
            start = slot * self.row_size
            point_at(component, bytearray(self.memory[start : start + self.row_size]), 0, None)
        elif self.tracked:
            slots_in(self, component).discard(slot)
        self.objects[slot] = None
        self.present[slot] = False
        self.count -= 1
        return component

    def repair(self) -> None:
        """After a change that an exception cut short: make all else agree with `objects`."""
        self.grow(self.storage.capacity)
        self.present[:] = [each is not None for each in self.objects]
        self.count = int(np.count_nonzero(self.present))
        for slot in self.present.nonzero()[0].tolist():
            if not self.storage.entities[slot]:
                self.detach(slot)
            elif self.columnar:
                point_at(self.objects[slot], self.memory, slot * self.row_size, self)
            elif self.tracked:
                slots_in(self, self.objects[slot]).add(slot)

    def _changing(self, slots: int | Rows, trackers: tuple[DirtySlots, ...]) -> None:
        """Called before the change, so that no tracker misses one that is cut short."""
        self.version += 1
        self.storage.version += 1
        for tracker in trackers:
            tracker.marks[slots] = tracker.pending = True


def _by_row(column: Rows) -> Rows:
    """numpy moves and compares pairs much faster as complex numbers."""
    return column.view(np.complex128)[:, 0] if column.ndim == 2 else column
