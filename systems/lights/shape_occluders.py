"""Keeps the shapes that cast shadows in step with their components."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...components.light import Occluder
from ...components.shapes import SHAPES
from ...engine.ecs.storage import Storage
from ...engine.ecs.table import NO_SLOTS
from ...engine.geometry.broad_phase import BroadPhase, Leaf
from ...engine.graphics.groups import spread
from ...engine.jit import Rows, dtype_of
from ...engine.jit.buffer import grown
from ...engine.lighting.edges import Sight
from ...engine.lighting.shapes import Casters, bound_casters
from .outlines import Outlines
from .placements import placements, shown

if TYPE_CHECKING:
    from ..render.painters.interpolation import Interpolation

_SPARE_GROUPS = 1 << 11  # of edges that may be kept unused, on top of one for each in use


class ShapeOccluders:
    """The collision store will not do: it holds the poses of the last step, and no decoration."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._changed = storage.track(Occluder, *SHAPES)
        self._hidden = self._slots = NO_SLOTS
        self._broad_phase = BroadPhase()
        self._start_outlines()
        self._casters = self._outlines.casters[:0]

    def place(self, moment: Interpolation, sight: Sight, hidden: Rows) -> Casters:
        if self._changed.pending or not np.array_equal(hidden, self._hidden):
            self._hidden = hidden
            self._list_casters()
        casters, placed = self._casters, placements(moment, self._slots)
        if len(casters):
            boxes = np.empty(len(casters), dtype_of(Leaf))
            bound_casters(casters, placed, sight, boxes)
            self._broad_phase.fill(np.arange(len(casters)), boxes)
        elif self._broad_phase.used:
            self._broad_phase = BroadPhase()
        return Casters(casters, placed, self._outlines.edges, self._broad_phase.tree)

    def close(self) -> None:
        self._changed.close()

    def _start_outlines(self) -> None:
        self._outlines = Outlines()
        self._spans: Rows = np.zeros((0, 2), np.int64)  # by slot: its casters, or zeros if unknown

    def _list_casters(self) -> None:
        storage, in_use = self._storage, (self._casters["end"] - self._casters["first"]).sum()
        if self._outlines.group_count > 2 * in_use + _SPARE_GROUPS:
            self._start_outlines()
        if len(self._spans) < storage.capacity:
            self._spans = grown(self._spans, storage.capacity)
        self._spans[self._changed.take()] = 0
        slots = shown(storage.select((Occluder,)), self._hidden)
        unknown = slots[self._spans[slots, 1] == 0]
        for table in map(storage.table, SHAPES):
            if held := unknown[table.present[unknown]].tolist():
                self._spans[held] = [self._outlines.span_of(table.objects[slot]) for slot in held]
        first, count = self._spans[slots].T
        owner, place = spread(count)
        self._slots, self._casters = slots[owner], self._outlines.casters.take(first[owner] + place)
