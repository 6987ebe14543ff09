"""An index from each entity to the components that are despawned with it."""

import numpy as np

from ..jit import Rows
from ..jit.buffer import grown
from .table import DirtySlots, Table


class Dependants:
    """Of one table. A removal costs nothing: its entry stays until the slot is used again."""

    def __init__(self, table: Table) -> None:
        self.table, self._fields = table, table.schema.despawn_with
        self._edited = DirtySlots([table], writes=True, removals=False)
        self._indexed: Rows = np.zeros((0, len(self._fields)), np.int64)  # each slot's owners
        self._slots: dict[int, set[int]] = {}  # by owner

    def of(self, owner: int) -> list[int]:
        table = self.table
        if self._edited.pending:
            self._update()
        slots = self._slots.get(owner, ())
        return [int(table.storage.entities[slot]) for slot in slots if table.present[slot]]

    def missing_owners(self) -> list[int]:
        table = self.table
        owners = np.unique([table.rows[name][table.present] for name in self._fields])
        return [each for each in owners.tolist() if each and not table.storage.alive(each)]

    def _update(self) -> None:
        if len(self._indexed) < len(self.table.rows):
            self._indexed = grown(self._indexed, len(self.table.rows))
        slots = self._edited.marks.nonzero()[0]
        now = np.column_stack([self.table.rows[name][slots] for name in self._fields])
        before = self._indexed[slots]
        changed = (now != before).any(axis=1)
        for slot, old, new in zip(
            *(a[changed].tolist() for a in (slots, before, now)), strict=True
        ):
            for owner in self._slots.keys() & old:
                self._slots[owner].discard(slot)
                if not self._slots[owner]:
                    del self._slots[owner]
            for owner in filter(None, new):
                self._slots.setdefault(owner, set()).add(slot)
        self._indexed[slots] = now
        self._edited.clear()
