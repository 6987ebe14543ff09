"""Walks a ray from cell to cell: Amanatides and Woo, "A Fast Voxel Traversal Algorithm" (1987).

Three departures from the paper:
- The time of each crossing is worked out from the ray's start, not summed. So no error builds
  up, a ray through a corner gives an exact tie, and a walk's only state is its cell.
- A tile that is only grazed does not block. A ray goes round it if it can, and so stops between
  two tiles that share a side or a corner.
- Cells -1 and `width` (or `height`) reach to infinity, so a ray from far away needs no clipping.
"""

import math
from typing import NamedTuple

from ..geometry.plane import clamp, rotate
from ..jit import Array, entry, kernel
from ..vector import Vec2
from .view import ROUNDING, Cell, GridView, contains, is_solid, read_tile, to_cells, to_world

X, Y = 0, 1


class Ray(NamedTuple):
    """In cells. It runs from time 0 to time 1, both included."""

    start: Vec2
    delta: Vec2


class Crossing(NamedTuple):
    """A ray leaves `cell` for `ahead`, whose index differs along `axis`."""

    time: float
    axis: int
    cell: Cell
    ahead: Cell


@kernel
def _extent(start: float, end: float, noise: float) -> float:
    """A ray that slides along a line of a turned grid stays on it, despite rounding."""
    return 0.0 if abs(end - start) <= noise else end - start


@kernel
def ray_between(grid: GridView, start: Vec2, end: Vec2) -> Ray:
    a, b = to_cells(grid, start), to_cells(grid, end)
    noise = ROUNDING * (abs(end.x - start.x) + abs(end.y - start.y))
    dx = _extent(a.x, b.x, noise / abs(grid.cell_size.x))
    dy = _extent(a.y, b.y, noise / abs(grid.cell_size.y))
    return Ray(a, Vec2(dx, dy))


@kernel
def _misses(start: float, delta: float, count: int) -> bool:
    return max(start, start + delta) < 0.0 or min(start, start + delta) > count


@kernel
def misses(grid: GridView, ray: Ray) -> bool:
    """Whether the ray lies wholly to one side of the grid."""
    start, delta = ray
    return _misses(start.x, delta.x, grid.width) or _misses(start.y, delta.y, grid.height)


@kernel
def _sides(start: float, delta: float, count: int) -> tuple[int, int]:
    """The index that a ray sets out into, and the other one if it starts on a line."""
    place = clamp(start, -0.5, count + 0.5)
    above, below = math.floor(place), math.ceil(place) - 1
    return (below, above) if delta < 0.0 else (above, below)


@kernel
def first_cell(grid: GridView, ray: Ray) -> Cell:
    """Where a walk begins. A start on a line touches several cells, and takes an open one."""
    x, other_x = _sides(ray.start.x, ray.delta.x, grid.width)
    y, other_y = _sides(ray.start.y, ray.delta.y, grid.height)
    if x == other_x and y == other_y:
        return Cell(x, y)
    second, third = Cell(other_x, y), Cell(x, other_y)
    if ray.delta.y == 0.0:  # a cell that the ray runs along comes before one that it leaves
        second, third = third, second
    for cell in (Cell(x, y), second, third, Cell(other_x, other_y)):
        if not is_solid(grid, cell, True):
            return cell
    for cell in (Cell(x, y), second, third, Cell(other_x, other_y)):
        if contains(grid, cell):
            return cell
    return Cell(x, y)


@kernel
def _exit_time(start: float, delta: float, index: int, count: int) -> float:
    line = index + 1 if delta > 0.0 else index
    return (line - start) / delta if delta != 0.0 and 0 <= line <= count else math.inf


@kernel
def _sign(value: float) -> int:
    return 1 if value > 0.0 else -1


@kernel
def next_crossing(grid: GridView, ray: Ray, cell: Cell) -> Crossing:
    """Where the ray leaves `cell`. At a corner, x goes first."""
    x_time = _exit_time(ray.start.x, ray.delta.x, cell.x, grid.width)
    y_time = _exit_time(ray.start.y, ray.delta.y, cell.y, grid.height)
    if x_time <= y_time:
        return Crossing(x_time, X, cell, Cell(cell.x + _sign(ray.delta.x), cell.y))
    return Crossing(y_time, Y, cell, Cell(cell.x, cell.y + _sign(ray.delta.y)))


@kernel
def _sidestep(start: float, delta: float, index: int, count: int, time: float) -> int:
    """The way to a line that the ray is crossing at `time` or is running along; otherwise 0."""
    if delta != 0.0:
        return _sign(delta) if _exit_time(start, delta, index, count) == time else 0
    return -1 if start == index else 1 if start == index + 1 else 0


@kernel
def way_round(grid: GridView, ray: Ray, crossing: Crossing) -> tuple[Cell, Cell]:
    """The two cells that lead past `ahead`, if the ray only grazes it; else `cell` and `ahead`."""
    time, axis, cell, ahead = crossing
    dx = dy = 0
    if axis == X:
        dy = _sidestep(ray.start.y, ray.delta.y, cell.y, grid.height, time)
    else:
        dx = _sidestep(ray.start.x, ray.delta.x, cell.x, grid.width, time)
    return Cell(cell.x + dx, cell.y + dy), Cell(ahead.x + dx, ahead.y + dy)


@kernel
def _cross_empty_cells(grid: GridView, ray: Ray, cell: Cell, until: float) -> Cell:
    """The last cell before anything but an empty one. Most of the time is spent in this loop."""
    if not contains(grid, cell):
        return cell
    x, y = cell
    step_x, step_y = _sign(ray.delta.x), _sign(ray.delta.y)
    # Along an axis with no motion, the line is put at infinity.
    to_line_x = max(step_x, 0) if ray.delta.x != 0.0 else math.inf
    to_line_y = max(step_y, 0) if ray.delta.y != 0.0 else math.inf
    while True:
        x_time = (x + to_line_x - ray.start.x) / ray.delta.x
        y_time = (y + to_line_y - ray.start.y) / ray.delta.y
        along_x = x_time <= y_time
        ahead = Cell(x + step_x * along_x, y + step_y * (not along_x))
        if min(x_time, y_time) > until or not contains(grid, ahead) or read_tile(grid, ahead):
            return Cell(x, y)
        x, y = ahead


@kernel
def _has_left(index: int, delta: float, count: int) -> bool:
    return (index < 0 and delta < 0.0) or (index >= count and delta > 0.0)


@kernel
def walk(grid: GridView, ray: Ray, cell: Cell, until: float) -> Crossing:
    """The first crossing from `cell` on that is blocked, or else one later than `until`."""
    delta = ray.delta
    while not (_has_left(cell.x, delta.x, grid.width) or _has_left(cell.y, delta.y, grid.height)):
        cell = _cross_empty_cells(grid, ray, cell, until)
        crossing = next_crossing(grid, ray, cell)
        if crossing.time > until:
            return crossing
        inside = contains(grid, cell)
        cell = crossing.ahead
        if is_solid(grid, cell, inside):
            beside, cell = way_round(grid, ray, crossing)
            if is_solid(grid, cell, inside) or is_solid(grid, beside, inside):
                return crossing
    return Crossing(math.inf, X, cell, cell)


@kernel
def _within(value: float, index: int, count: int) -> float:
    return clamp(
        value, index if index >= 0 else -math.inf, index + 1 if index < count else math.inf
    )


@kernel
def contact(grid: GridView, ray: Ray, crossing: Crossing) -> tuple[Vec2, Vec2]:
    """The world point of a crossing, exactly on its line, and the normal that faces the ray."""
    time, axis, cell, ahead = crossing
    near = ray.start + ray.delta * time
    if axis == X:
        point = Vec2(max(cell.x, ahead.x), _within(near.y, cell.y, grid.height))
        normal = Vec2((cell.x - ahead.x) * _sign(grid.cell_size.x), 0.0)
    else:
        point = Vec2(_within(near.x, cell.x, grid.width), max(cell.y, ahead.y))
        normal = Vec2(0.0, (cell.y - ahead.y) * _sign(grid.cell_size.y))
    return to_world(grid, point), rotate(grid.rotation, normal) + Vec2(0.0, 0.0)  # no -0.0


@entry
def look_ahead(
    grids: Array[GridView], index: int, ray: Ray, cell: Cell
) -> tuple[Crossing, tuple[Cell, Cell]]:
    """One turn of `walk`, for Python to judge: the next crossing and the way round it."""
    crossing = next_crossing(grids[index], ray, cell)
    return crossing, way_round(grids[index], ray, crossing)
