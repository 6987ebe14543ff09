"""Keeps the edges of the grids that cast shadows in step with their tiles."""

from __future__ import annotations

from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from ...components.light import Occluder
from ...components.tiles.grid import TileGrid, cells_of
from ...engine.ecs.storage import Storage
from ...engine.ecs.table import NO_SLOTS
from ...engine.geometry.separation import Vertex
from ...engine.jit import Rows, dtype_of
from ...engine.jit.buffer import raw_bytes
from ...engine.jit.language.records import WIDTH
from ...engine.lighting.edges import Edges, Placement
from ...engine.lighting.tile_edges import CHUNK, Chunk, Region, Tiles, chunks_across
from ...engine.lighting.tiles import STACK_SIZE
from ..collision.placed_grids import PlacedGrids
from .placements import placements, shown

if TYPE_CHECKING:
    from ..render.painters.interpolation import Interpolation

_GROUPS_KEPT = 1 << 15  # of eight edges, 4 MB; when they are used up, all are forgotten


class TileOccluders:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._start(NO_SLOTS)
        self._layouts: list[object] = []

    def place(self, moment: Interpolation, hidden: Rows) -> Tiles:
        slots = shown(self._storage.select((Occluder, TileGrid)), hidden)
        objects = self._storage.table(TileGrid).objects
        grids: list[TileGrid] = [objects[slot] for slot in slots.tolist()]
        layouts: list[object] = [_layout(grid) for grid in grids]
        if layouts != self._layouts:
            self._start(slots)
            self._layouts = layouts
        placed = placements(moment, slots)
        for index, grid in enumerate(grids):
            placed["scale"][index] *= grid.tile_size
            if cells_of(grid).revision != self._revisions[index]:
                self._forget_edited(index, grid)
        return self._tiles._replace(placements=placed)

    def _start(self, slots: Rows) -> None:
        self._grids = PlacedGrids(self._storage, slots.tolist())  # it keeps their arrays alive
        self._revisions, grids = self._grids.revisions, self._grids.grids
        self._grids.views["cell_size"] = 1
        sizes = [(chunks_across(grid.width), chunks_across(grid.height)) for grid in grids]
        starts = [0, *accumulate(width * height for width, height in sizes)]
        chunks = np.zeros(starts[-1], dtype_of(Chunk))
        self._known = [
            chunks["known"][start:end].reshape(size)
            for start, end, size in zip(starts, starts[1:], sizes, strict=False)
        ]
        corners = max(map(_most_corners, grids), default=0)
        room = CHUNK * CHUNK * corners // WIDTH
        edges = np.empty(room + _GROUPS_KEPT * bool(grids), dtype_of(Edges))
        raw_bytes(edges).fill(0)  # taken now, or memory would creep up as a game digs
        self._tiles = Tiles(
            self._grids.views,
            np.zeros(0, dtype_of(Placement)),
            np.array(starts),
            chunks,
            edges,
            np.zeros(1, np.int64),
            room,
            np.empty(corners, dtype_of(Vertex)),
            np.empty(STACK_SIZE, dtype_of(Region)),
        )

    def _forget_edited(self, index: int, grid: TileGrid) -> None:
        """A cell's edges depend on its neighbours, which may be in the next chunk."""
        edits = cells_of(grid).edits_since(self._revisions[index])
        everything = [(0, 0, grid.width, grid.height)]
        for left, bottom, right, top in everything if edits is None else edits:
            xs = slice(max(left - 1, 0) // CHUNK, right // CHUNK + 1)
            ys = slice(max(bottom - 1, 0) // CHUNK, top // CHUNK + 1)
            self._known[index][xs, ys] = False
        self._revisions[index] = cells_of(grid).revision


def _layout(grid: TileGrid) -> tuple[object, ...]:
    """Changes with the arrays that the kernels hold the addresses of."""
    cells = cells_of(grid)
    return grid, id(cells.tiles), cells.types.changes


def _most_corners(grid: TileGrid) -> int:
    """Of all the pieces of any one kind of tile."""
    kinds, spans, _ = cells_of(grid).types.kind_tables()
    before = np.append(0, spans["end"])  # the spans lie end to end
    first = kinds["first_piece"]
    return int((before[first + kinds["piece_count"]] - before[first]).max())
