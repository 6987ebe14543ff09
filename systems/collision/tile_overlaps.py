"""Keeps the pairs of a shape and a tile grid in step with both."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...components.tiles.grid import TileGrid, cells_of
from ...engine.ecs.entities import storage_of
from ...engine.ecs.storage import Storage
from ...engine.geometry.overlaps import NO_PAIRS, Pair, grow_pairs
from ...engine.geometry.store import ShapeStore
from ...engine.grid.overlaps import find_tile_pairs
from ...engine.grid.query import scratch_space
from ...engine.jit import Buffer, Rows
from .placed_grids import Grids, PlacedGrids

if TYPE_CHECKING:
    from ...world import World


class TileOverlaps:
    """`pairs` is in no order. A shape is tested again only if it or a grid has changed."""

    def __init__(self, world: World) -> None:
        storage, self._grids = storage_of(world), world.service(Grids)
        self.pairs = NO_PAIRS
        self._storage, self._table = storage, storage.table(TileGrid)
        self._found, self._scratch = Buffer(Pair), scratch_space()
        self._seen: tuple[PlacedGrids, list[int]] | None = None  # with the grids' revisions

    @property
    def stale(self) -> bool:
        """Whether a grid has been edited, moved, added or removed since the last update."""
        if not self._table.count:
            return len(self.pairs) > 0
        placed = self._grids.placed()
        return (placed, placed.revisions) != self._seen

    def update(self, store: ShapeStore, changed: Rows, *, sensing: bool) -> None:
        """With `sensing`, `changed` is the sensors, and only what involves a sensor is wanted."""
        if not self._table.count:
            self.pairs, self._seen = NO_PAIRS, None
            return
        placed = self._grids.placed()
        seen, kept = (placed, placed.revisions), NO_PAIRS
        if has_sensor_tiles(self._storage) if sensing else seen != self._seen:
            changed = store.colliders["part_count"].nonzero()[0]
        elif not sensing:
            kept = self.pairs[~np.isin(self.pairs["slot_a"], changed)]
        arguments = placed.views, store.shapes, changed, sensing, self._scratch
        while (count := find_tile_pairs(*arguments, self._found.rows)) < 0:
            grow_pairs(self._found)
        self.pairs = np.concatenate((kept, self._found.rows[:count]), dtype=kept.dtype)
        self._seen = seen

    def interrupted(self, before: Rows, after: Rows) -> Rows:
        """The keys of pairs that last, but end and begin anew because their sensor tile changed."""
        if self._seen is None or not (before["sensed"].any() or after["sensed"].any()):
            return NO_PAIRS["key"]
        keys, old, new = np.intersect1d(before["key"], after["key"], True, return_indices=True)
        was, placed = before[old], self._seen[0]
        changed = was["sensed"] != after["sensed"][new]
        for entity, grid in zip(placed.entities, placed.grids, strict=True):
            x, y = was["cell_x"], was["cell_y"]
            own = (
                (was["grid"] == entity) & (was["sensed"] > 0) & (x < grid.width) & (y < grid.height)
            )
            changed[own] |= cells_of(grid).tiles[x[own], y[own]] != was["sensed"][own]
        found: Rows = keys[changed]
        return found


def has_sensor_tiles(storage: Storage) -> bool:
    """Whether any grid has a type of tile that is a sensor."""
    table = storage.table(TileGrid)
    return table.count > 0 and any(
        cells_of(table.objects[slot]).types.kind_tables()[0]["sensor"].any()
        for slot in storage.select((TileGrid,)).tolist()
    )
