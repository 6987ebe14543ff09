"""Where components live. Each entity has a slot, and every table is indexed by slot.

So a kernel finds an entity's pose, velocity and body with one index. Ids are never reused;
slots are, so whoever keeps state by slot also keeps the id that it belongs to.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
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

    def take(self) -> Rows:
        if not self.pending:
            return NO_SLOTS
        slots = self.marks.nonzero()[0]
        self.marks[slots] = self.pending = False
        return slots


class Table:
    """The components of one kind: the objects, and for a column component their values."""

    def __init__(self, storage: Storage, kind: type) -> None:
        self.storage, self.kind = storage, kind
        self.columnar = issubclass(kind, Component)
        self.objects: list[Any] = []  # None where the entity has no such component
        self.present: Rows = np.zeros(0, bool)
        self.rows: Rows = np.zeros(0, kind._dtype if issubclass(kind, Component) else bool)
        self.row_size = self.rows.itemsize
        self.count = 0
        self.version = 0  # rises whenever a component is added or removed
        self.watches: list[Watch] = []
        self.grow(storage.capacity)

    def grow(self, capacity: int) -> None:
        self.present = grown(self.present, capacity)
        if self.columnar:
            self.rows = grown(self.rows, capacity)
            self.memory = memory = raw_bytes(self.rows).data
            for handle in self.objects:
                if handle is not None:
                    handle._memory = memory
        self.objects += [None] * (capacity - len(self.objects))

    def mark(self, slots: int | Rows, by: Watch | None = None) -> None:
        """Tell every watch, except the writer's own, that `slots` changed."""
        for watch in self.watches:
            if watch is not by:
                watch.marks[slots] = watch.pending = True

    def attach(self, slot: int, component: Any) -> Any:
        """Put `component` in `slot`, in place of any there. Returns it, or the copy used."""
        if self.objects[slot] is component:
            return component
        if self.objects[slot] is not None:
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
        self.version += 1
        self.mark(slot)
        return component

    def attach_many(self, slots: Rows, template: Any) -> list[Any]:
        """Give each of the empty `slots` a copy of `template`."""
        listed = slots.tolist()
        if self.columnar:
            raw_bytes(self.rows).reshape(-1, self.row_size)[slots] = template._bytes()
            made = [object.__new__(self.kind) for _ in listed]
            memory, size = self.memory, self.row_size
            for slot, handle in zip(listed, made, strict=True):
                handle._memory, handle._start, handle._table = memory, slot * size, self
        else:
            made = [copy.deepcopy(template) for _ in listed]
        for slot, component in zip(listed, made, strict=True):
            self.objects[slot] = component
        self.present[slots] = True
        self.count += len(listed)
        self.version += 1
        self.mark(slots)
        return made

    def detach(self, slot: int) -> Any:
        component, self.objects[slot] = self.objects[slot], None
        if self.columnar:
            component._memory, component._start, component._table = component._bytes(), 0, None
        self.present[slot] = False
        self.count -= 1
        self.version += 1
        self.mark(slot)
        return component


class Storage:
    """All the tables of one world, and the slots of its entities."""

    def __init__(self, units_per_metre: float) -> None:
        self.units_per_metre = units_per_metre
        self.capacity = 0
        self.entities: Rows = np.zeros(0, np.int64)  # the id in each slot; 0 in a free one
        self.slots: dict[int, int] = {}
        self.free: list[int] = []  # taken from the end
        self.tables: dict[type, Table] = {}
        self.watches: list[Watch] = []
        self._selections: dict[Any, tuple[list[int], Rows]] = {}
        self._checked: dict[type, list[int]] = {}
        self.reserve(1)

    def table(self, kind: type) -> Table:
        if kind not in self.tables:
            self.tables[kind] = Table(self, kind)
        return self.tables[kind]

    def watch(self, *kinds: type) -> Watch:
        """A new watch, to which every existing component of `kinds` counts as just added."""
        tables = [self.table(kind) for kind in kinds]
        watch = Watch(np.logical_or.reduce([table.present for table in tables]))
        for owner in (self, *tables):
            owner.watches.append(watch)
        return watch

    def unwatch(self, watch: Watch) -> None:
        for owner in (self, *self.tables.values()):
            if watch in owner.watches:
                owner.watches.remove(watch)

    def reserve(self, count: int) -> None:
        """Make sure of `count` free slots."""
        if count <= len(self.free):
            return
        needed = len(self.slots) + count
        if needed > MAX_ENTITIES:
            raise LimitError(f"A world holds at most {MAX_ENTITIES:,} entities, not {needed:,}.")
        capacity = min(max(needed, self.capacity * 2, 64), MAX_ENTITIES)
        self.free[:0] = range(capacity - 1, self.capacity - 1, -1)
        self.capacity = capacity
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

    def select(self, kinds: Sequence[type], without: Sequence[type] = ()) -> Rows:
        """The slots with all of `kinds` and none of `without`, in id order. Do not modify it.

        The same array comes back until one of those kinds is added or removed somewhere.
        """
        key = (tuple(kinds), tuple(without))
        versions = self._versions((*kinds, *without))
        known = self._selections.get(key)
        if known is not None and known[0] == versions:
            return known[1]
        chosen = self.tables[kinds[0]].present
        for kind in kinds[1:]:
            chosen = chosen & self.tables[kind].present
        for kind in without:
            chosen = chosen & ~self.tables[kind].present
        slots = chosen.nonzero()[0]
        entities = self.entities[slots]
        if (entities[1:] < entities[:-1]).any():
            slots = slots[entities.argsort(kind="stable")]
        self._selections[key] = (versions, slots)
        return slots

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
