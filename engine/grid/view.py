"""A grid as kernels see it, and the change between world units and cells."""

from typing import Any, NamedTuple

import numpy as np

from ..jit import Array, Int32, Record, array_at, kernel
from ..math.plane import rotate, stretch, unrotate
from ..vector import Vec2

ROUNDING = 2.0**-48  # relative; several times the error of a trip from cells to the world and back


class Cell(NamedTuple):
    x: int
    y: int


class GridView(Record):
    """One placed grid. Not state: views are made afresh for each call.

    Grids differ in size and a kernel takes a fixed number of arrays, so tiles go by address.
    Whoever holds the views keeps those arrays alive.
    """

    entity: int
    origin: Vec2
    rotation: Vec2
    cell_size: Vec2  # world units; negative when mirrored
    slack: Vec2  # cells; a point this near a line is on it
    width: int
    height: int
    solid_border: bool
    tiles_address: int
    passable_address: int
    passable_count: int
    kinds_address: int  # this and the next four: the tables of `pieces`
    kind_count: int
    spans_address: int
    span_count: int
    corners_address: int
    slot: int
    layer: int  # this and the next two: the entity's CollisionFilter
    mask: int
    group: int


_ids_at = array_at(Int32)
_flags_at = array_at(bool)


@kernel
def flat_index(grid: GridView, cell: Cell) -> int:
    """Where a cell is stored. It must be in the grid."""
    return cell.x * grid.height + cell.y


@kernel
def cell_of(grid: GridView, index: int) -> Cell:
    x: Any = np.int64(np.uint32(index) // np.uint32(grid.height))  # the quickest kind of division
    return Cell(x, index - x * grid.height)


@kernel
def read_tile(grid: GridView, index: int) -> int:
    tiles = _ids_at(grid.tiles_address, grid.width * grid.height)
    tile: int = tiles[index]
    return tile


@kernel
def clear_tile(grid: GridView, cell: Cell) -> None:
    _ids_at(grid.tiles_address, grid.width * grid.height)[flat_index(grid, cell)] = 0


@kernel
def contains(grid: GridView, cell: Cell) -> bool:
    return (cell.x >= 0) & (cell.x < grid.width) & (cell.y >= 0) & (cell.y < grid.height)


@kernel
def tile_at(grid: GridView, cell: Cell) -> int:
    return read_tile(grid, flat_index(grid, cell)) if contains(grid, cell) else 0


@kernel
def is_solid(grid: GridView, cell: Cell, seen_from_inside: bool) -> bool:
    """The border is a wall only from within, so that it traps nothing that is outside."""
    if not contains(grid, cell):
        return grid.solid_border and seen_from_inside
    passable: Array[bool] = _flags_at(grid.passable_address, grid.passable_count)
    tile = read_tile(grid, flat_index(grid, cell))
    return tile >= len(passable) or not passable[tile]


@kernel
def _snapped(value: float, slack: float) -> float:
    line: float = np.rint(value)
    return line if abs(value - line) <= slack else value


@kernel
def to_cells(grid: GridView, point: Vec2) -> Vec2:
    """A world point in cells. One that was put on a line comes back on it, despite rounding."""
    local = unrotate(grid.rotation, point - grid.origin)
    return Vec2(
        _snapped(local.x / grid.cell_size.x, grid.slack.x),
        _snapped(local.y / grid.cell_size.y, grid.slack.y),
    )


@kernel
def to_world(grid: GridView, point: Vec2) -> Vec2:
    return grid.origin + rotate(grid.rotation, stretch(point, grid.cell_size))
