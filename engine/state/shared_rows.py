"""Sprites, animations and tweens in a snapshot: as arrays, with no copy of each object."""

from __future__ import annotations

import copy
from itertools import compress
from operator import is_not
from typing import Any, NamedTuple

from ..ecs.shared import SharedTable, identities
from ..ecs.storage import as_run
from ..jit import Rows
from ..jit.buffer import byte_rows


class SharedRows(NamedTuple):
    """Each is in the order of the structure's slots."""

    objects: list[Any]  # the live ones, which say just who shares with whom
    rows: Rows
    assets: Rows

    @staticmethod
    def of(table: SharedTable, slots: Rows) -> SharedRows:
        return SharedRows(table.objects_at(slots), table.rows.take(slots), table.assets[slots])

    def restore(self, table: SharedTable, slots: Rows, *, is_origin: bool) -> list[int]:
        """Returns the slots that were given another object."""
        held, replaced = table.objects_at(slots), []
        if held is not self.objects or not is_origin:
            wanted = self.objects if is_origin else self._hosts(held)
            for at in compress(range(len(held)), map(is_not, held, wanted)):
                replaced.append(int(slots[at]))
                table.attach(replaced[-1], wanted[at])
        where, rows = as_run(slots), byte_rows(table.rows)
        repictured = (identities(table.assets[where]) != identities(self.assets)).any()
        if repictured:
            table.set_assets(slots, self.assets)
        if repictured or rows[where].tobytes() != self.rows.tobytes():
            rows[where] = byte_rows(self.rows)
            table.mark(where)
            table.spread(where)
        return replaced

    def _hosts(self, held: list[Any]) -> list[Any]:
        """Another world's objects must not be shared with this one, but its own can stay."""
        hosts: dict[int, Any] = {}
        taken = {id(None)}
        for original, live in zip(self.objects, held, strict=True):
            if id(original) not in hosts:
                hosts[id(original)] = copy.copy(original) if id(live) in taken else live
                taken.add(id(live))
        return [hosts[id(each)] for each in self.objects]
