"""A world's tile grids, where they stand now, ready for kernels."""

from functools import cached_property

import numpy as np

from ...components.filters import CollisionFilter, Disabled
from ...components.tiles.grid import TileGrid
from ...components.transform import Transform
from ...engine.ecs.storage import Storage
from ...engine.geometry.filters import UNFILTERED
from ...engine.grid.view import ROUNDING, GridView
from ...engine.jit import Rows, dtype_of
from ...engine.math.plane import stretch
from ...engine.vector import cos_sin


def placed_grids(storage: Storage) -> "PlacedGrids":
    """The same object as last time, unless something other than tile ids has changed."""
    storage.check(TileGrid)  # type: ignore[arg-type]
    chosen = storage.selection((TileGrid,), (Disabled,))
    slots, grids = chosen.slots.tolist(), storage.table(TileGrid).objects
    filters = storage.table(CollisionFilter).objects
    stamp = (
        chosen.entities.tobytes(),
        storage.table(Transform).rows.take(chosen.slots).tobytes(),
        [(slot, grids[slot]._layout, filters[slot]) for slot in slots],
    )
    known = storage.derived.get(PlacedGrids)
    if known is None or known[0] != stamp:
        known = storage.derived[PlacedGrids] = (stamp, PlacedGrids(storage, slots))
    placed: PlacedGrids = known[1]
    return placed


class PlacedGrids:
    """`views` has a row for each of `grids`, in id order. It is valid while this object lives."""

    def __init__(self, storage: Storage, slots: list[int]) -> None:
        self.entities: list[int] = storage.entities[slots].tolist()
        self.grids: list[TileGrid] = [storage.tables[TileGrid].objects[slot] for slot in slots]
        poses: list[Transform] = [storage.tables[Transform].objects[slot] for slot in slots]
        self._tiles = [grid._tiles for grid in self.grids]
        self._passable = [grid.types._passable_table() for grid in self.grids]
        self._kinds = [grid.types._kind_tables() for grid in self.grids]
        filters = storage.table(CollisionFilter).objects
        # One slack for all, as a point made in one grid must be recognised on a line of another.
        slack = ROUNDING * max(map(_reach, self.grids, poses), default=0.0)
        rows = []
        for index, (grid, pose) in enumerate(zip(self.grids, poses, strict=True)):
            size, passable = stretch(grid.tile_size, pose.scale), self._passable[index]
            kinds, spans, corners = self._kinds[index]
            given = filters[slots[index]] or UNFILTERED
            rows.append(
                (
                    self.entities[index],
                    pose.position,
                    cos_sin(pose.angle),
                    size,
                    (slack / abs(size.x), slack / abs(size.y)),
                    *grid._tiles.shape,
                    grid.solid_border,
                    grid._tiles.ctypes.data,
                    passable.ctypes.data,
                    len(passable),
                    kinds.ctypes.data,
                    len(kinds),
                    spans.ctypes.data,
                    len(spans),
                    corners.ctypes.data,
                    slots[index],
                    given.layer,
                    given.mask,
                    given.group,
                )
            )
        self.views = np.array(rows, dtype_of(GridView))

    @property
    def revisions(self) -> list[int]:
        return [grid._revision for grid in self.grids]

    @cached_property
    def square_and_shaped(self) -> tuple[Rows, Rows]:
        """The views in two lots: to a ray, a slope or a one-way tile is not a plain square."""
        shaped = np.zeros(len(self.grids), bool)
        for index, (kinds, _, _) in enumerate(self._kinds):
            blocks = (kinds["piece_count"] > 0) & ~kinds["sensor"]
            shaped[index] = (blocks & (kinds["one_way"] | ~kinds["full"])).any()
        return self.views[~shaped], self.views[shaped]


def _reach(grid: TileGrid, pose: Transform) -> float:
    """A bound on the coordinates of any point of the grid."""
    (x, y), size = pose.position, stretch(grid.tile_size, pose.scale)
    return abs(x) + abs(y) + abs(size.x) * grid.width + abs(size.y) * grid.height
