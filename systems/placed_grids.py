"""A world's tile grids, where they stand now, ready for kernels."""

import numpy as np

from ..components.filters import CollisionFilter, Disabled
from ..components.tile_grid import TileGrid
from ..components.transform import Transform
from ..engine.ecs.storage import Storage
from ..engine.geometry.plane import stretch
from ..engine.grid.view import ROUNDING, GridView
from ..engine.jit import dtype_of
from ..engine.vector import cos_sin

_UNFILTERED = CollisionFilter()


class PlacedGrids:
    """`views` has a row for each of `grids`, in id order. It is valid while this object lives."""

    def __init__(self, storage: Storage) -> None:
        storage.check(TileGrid)  # type: ignore[arg-type]
        slots = storage.select((TileGrid,), (Disabled,)).tolist()
        self.entities: list[int] = storage.entities[slots].tolist()
        self.grids: list[TileGrid] = [storage.tables[TileGrid].objects[slot] for slot in slots]
        poses: list[Transform] = [storage.tables[Transform].objects[slot] for slot in slots]
        self._passable = [grid.types._passable_table() for grid in self.grids]
        self._kinds = [grid.types._kind_tables() for grid in self.grids]
        filters = storage.table(CollisionFilter).objects
        # One slack for all, as a point made in one grid must be recognised on a line of another.
        slack = ROUNDING * max(map(_reach, self.grids, poses), default=0.0)
        rows = []
        for index, (grid, pose) in enumerate(zip(self.grids, poses, strict=True)):
            size, passable = stretch(grid.tile_size, pose.scale), self._passable[index]
            kinds, spans, corners = self._kinds[index]
            given = filters[slots[index]] or _UNFILTERED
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


def _reach(grid: TileGrid, pose: Transform) -> float:
    """A bound on the coordinates of any point of the grid."""
    (x, y), size = pose.position, stretch(grid.tile_size, pose.scale)
    return abs(x) + abs(y) + abs(size.x) * grid.width + abs(size.y) * grid.height
