"""A world's tile grids, where they stand now, ready for kernels."""

from functools import cached_property

import numpy as np

from ...components.filters import CollisionFilter, Disabled
from ...components.tiles.grid import TileGrid, cells_of
from ...components.transform import Transform
from ...engine.ecs.entities import storage_of
from ...engine.ecs.local import Local
from ...engine.ecs.requirements import check_needs
from ...engine.ecs.services import Service
from ...engine.ecs.storage import Storage
from ...engine.geometry.filters import UNFILTERED
from ...engine.grid.view import ROUNDING, GridView
from ...engine.jit import Rows, dtype_of
from ...engine.math.plane import stretch
from ...engine.math.scales import unflattened
from ...engine.vector import cos_sin


class Grids(Service):
    def start(self) -> None:
        self._storage = storage_of(self.world)
        self._inputs: object = None
        self._placed = PlacedGrids(self._storage, [])

    def placed(self) -> "PlacedGrids":
        """The same object as last time, unless something other than tile ids has changed.

        It is memoised on its few inputs: tracking Transform would tax every entity that moves.
        """
        storage = self._storage
        check_needs(storage, TileGrid, [(Transform,)])
        chosen = storage.selection((TileGrid,), (Disabled, Local))
        slots, grids = chosen.slots.tolist(), storage.table(TileGrid).objects
        filters = storage.table(CollisionFilter).objects
        inputs = (
            chosen.entities.tobytes(),
            storage.table(Transform).rows.take(chosen.slots).tobytes(),
            [(slot, _layout(grids[slot]), filters[slot]) for slot in slots],
        )
        if inputs != self._inputs:
            self._placed, self._inputs = PlacedGrids(storage, slots), inputs
        return self._placed


class PlacedGrids:
    """`views` has a row for each of `grids`, in id order. It is valid while this object lives."""

    def __init__(self, storage: Storage, slots: list[int]) -> None:
        self.entities: list[int] = storage.entities[slots].tolist()
        self.grids: list[TileGrid] = [storage.tables[TileGrid].objects[slot] for slot in slots]
        poses: list[Transform] = [storage.tables[Transform].objects[slot] for slot in slots]
        self._tiles = [cells_of(grid).tiles for grid in self.grids]
        self._passable = [cells_of(grid).types.passable() for grid in self.grids]
        self._kinds = [cells_of(grid).types.kind_tables() for grid in self.grids]
        filters = storage.table(CollisionFilter).objects
        # One slack for all, as a point made in one grid must be recognised on a line of another.
        slack = ROUNDING * max(map(_reach, self.grids, poses), default=0.0)
        rows = []
        for index, (grid, pose) in enumerate(zip(self.grids, poses, strict=True)):
            size, passable = stretch(grid.tile_size, unflattened(pose.scale)), self._passable[index]
            kinds, spans, corners = self._kinds[index]
            given = filters[slots[index]] or UNFILTERED
            rows.append(
                (
                    self.entities[index],
                    pose.position,
                    cos_sin(pose.angle),
                    size,
                    (slack / abs(size.x), slack / abs(size.y)),
                    *cells_of(grid).tiles.shape,
                    grid.solid_border,
                    cells_of(grid).tiles.ctypes.data,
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
        return [cells_of(grid).revision for grid in self.grids]

    @cached_property
    def square_and_shaped(self) -> tuple[Rows, Rows]:
        """The views in two lots: to a ray, a slope or a one-way tile is not a plain square."""
        shaped = np.zeros(len(self.grids), bool)
        for index, (kinds, _, _) in enumerate(self._kinds):
            blocks = (kinds["piece_count"] > 0) & ~kinds["sensor"]
            shaped[index] = (blocks & (kinds["one_way"] | ~kinds["full"])).any()
        return self.views[~shaped], self.views[shaped]


def _layout(grid: TileGrid) -> tuple[object, ...]:
    """Changes with all that kernels are told of it, which leaves out the ids themselves."""
    cells = cells_of(grid)
    return grid, id(cells.tiles), cells.types.changes, grid.tile_size, grid.solid_border


def _reach(grid: TileGrid, pose: Transform) -> float:
    """A bound on the coordinates of any point of the grid."""
    (x, y), size = pose.position, stretch(grid.tile_size, unflattened(pose.scale))
    return abs(x) + abs(y) + abs(size.x) * grid.width + abs(size.y) * grid.height
