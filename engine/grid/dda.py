"""Grid traversal by DDA: Amanatides and Woo, "A Fast Voxel Traversal Algorithm" (1987).

Three departures from the paper:
- The time of a crossing that matters is worked out from the ray's start, not summed. So no error
  builds up, a ray through a corner gives an exact tie, and the only state is its cell.
- A tile that is only grazed does not block. A ray goes round it if it can, and so stops between
  two tiles that share a side or a corner.
- Cells -1 and `width` (or `height`) reach to infinity, so a ray from far away needs no clipping.
"""

import math
from typing import NamedTuple

import numpy as np

from ..jit import Array, entry, inlined_kernel, kernel
from ..math.plane import clamp, rotate
from ..vector import Vec2
from .view import (
    ROUNDING,
    Cell,
    GridView,
    cell_of,
    contains,
    flat_index,
    is_solid,
    read_tile,
    to_cells,
    to_world,
)

X, Y = 0, 1

_TICKS = 2.0**50  # in a ray's whole length
_NEAR_TIE = 1 << 20  # ticks; a sum drifts by a tick a cell, and a grid is at most 2**14 a side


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


@inlined_kernel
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


@inlined_kernel
def first_cell(grid: GridView, ray: Ray) -> Cell:
    """Where a traversal begins. A start on a line touches several cells, and takes an open one."""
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


@inlined_kernel
def next_crossing(grid: GridView, ray: Ray, cell: Cell) -> Crossing:
    """Where the ray leaves `cell`. At a corner, x goes first."""
    x_time = _exit_time(ray.start.x, ray.delta.x, cell.x, grid.width)
    y_time = _exit_time(ray.start.y, ray.delta.y, cell.y, grid.height)
    axis = int(y_time < x_time)
    ahead = Cell(cell.x + _sign(ray.delta.x) * (1 - axis), cell.y + _sign(ray.delta.y) * axis)
    return Crossing(min(x_time, y_time), axis, cell, ahead)


@kernel
def _sidestep(start: float, delta: float, index: int, count: int, time: float) -> int:
    """The step to a line that the ray is crossing at `time` or is running along; otherwise 0."""
    if delta != 0.0:
        return _sign(delta) if _exit_time(start, delta, index, count) == time else 0
    return -1 if start == index else 1 if start == index + 1 else 0


@inlined_kernel
def grazing_detour(grid: GridView, ray: Ray, crossing: Crossing) -> tuple[Cell, Cell]:
    """The two cells that lead past `ahead`, if the ray only grazes it; else `cell` and `ahead`."""
    time, axis, cell, ahead = crossing
    dx = dy = 0
    if axis == X:
        dy = _sidestep(ray.start.y, ray.delta.y, cell.y, grid.height, time)
    else:
        dx = _sidestep(ray.start.x, ray.delta.x, cell.x, grid.width, time)
    return Cell(cell.x + dx, cell.y + dy), Cell(ahead.x + dx, ahead.y + dy)


@kernel
def _ticks(time: float) -> int:
    return int(min(time, 2.0) * _TICKS)


@kernel
def _axis_times(start: float, delta: float, index: int, count: int) -> tuple[float, float, float]:
    """Rough times along one axis: the next crossing, the period of them, and leaving the grid."""
    if delta == 0.0:
        return math.inf, math.inf, math.inf
    rate = 1.0 / delta
    edge = max(-start * rate, (count - start) * rate)  # a branch on the way would mispredict
    return (index + (delta > 0.0) - start) * rate, abs(rate), edge


@kernel
def _crossings_before(limit: float, first: float, delta: float) -> int:
    return math.ceil(max(limit - first, 0.0) * abs(delta))


@inlined_kernel
def _skip_empty_cells(grid: GridView, ray: Ray, cell: Cell, until: float) -> Cell:
    """The fast path: skip empty cells, and stop short of a tile or a near tie between the axes.

    Most of the time is spent here. This is the paper's loop with its running sums, in integers
    and with a mask for its branch. It leaves every near tie to `next_crossing`, which is exact.
    """
    if not contains(grid, cell):
        return cell
    start, delta = ray
    x_time, x_period, x_edge = _axis_times(start.x, delta.x, cell.x, grid.width)
    y_time, y_period, y_edge = _axis_times(start.y, delta.y, cell.y, grid.height)
    limit = min(until, x_edge, y_edge) - _NEAR_TIE / _TICKS
    count = _crossings_before(limit, x_time, delta.x) + _crossings_before(limit, y_time, delta.y)
    lead, x_ticks, y_ticks = _ticks(x_time) - _ticks(y_time), _ticks(x_period), _ticks(y_period)
    x_stride, y_stride = _sign(delta.x) * grid.height, _sign(delta.y)
    index = flat_index(grid, cell)
    for _ in range(count):
        along_x = lead >> 63  # all ones if x comes first, otherwise all zeros
        ahead = index + y_stride + (along_x & (x_stride - y_stride))
        if -_NEAR_TIE < lead < _NEAR_TIE or read_tile(grid, ahead):
            break
        index = ahead
        lead += (along_x & (x_ticks + y_ticks)) - y_ticks
    return cell_of(grid, index)


@kernel
def _near_a_corner(ray: Ray, crossing: Crossing) -> bool:
    """A quick test that rules out a detour for nearly every hit."""
    point = ray.start + ray.delta * crossing.time
    tolerance = ROUNDING * (abs(ray.start.x) + abs(ray.start.y) + abs(point.x) + abs(point.y))
    gap: float = max(abs(point.x - np.rint(point.x)), abs(point.y - np.rint(point.y)))
    return gap <= tolerance


@kernel
def _has_left(index: int, delta: float, count: int) -> bool:
    return not 0 <= index < count and (delta < 0.0 if index < 0 else delta > 0.0)


@inlined_kernel
def traverse(grid: GridView, ray: Ray, cell: Cell, until: float) -> Crossing:
    """The first crossing from `cell` on that is blocked, or else one later than `until`."""
    delta = ray.delta
    while not (_has_left(cell.x, delta.x, grid.width) or _has_left(cell.y, delta.y, grid.height)):
        cell = _skip_empty_cells(grid, ray, cell, until)
        crossing = next_crossing(grid, ray, cell)
        if crossing.time > until:
            return crossing
        inside = contains(grid, cell)
        cell = crossing.ahead
        if is_solid(grid, cell, inside):
            if not _near_a_corner(ray, crossing):
                return crossing
            beside, cell = grazing_detour(grid, ray, crossing)
            if is_solid(grid, cell, inside) or is_solid(grid, beside, inside):
                return crossing
    return Crossing(math.inf, X, cell, cell)


@kernel
def _within_both(value: float, index: int, other: int, count: int) -> float:
    """Keep to what two cells share along an axis: a line, or the whole of one row."""
    low, high = max(index, other), min(index, other) + 1
    return clamp(value, low if low >= 0 else -math.inf, high if high <= count else math.inf)


@inlined_kernel
def hit_point_and_normal(grid: GridView, ray: Ray, crossing: Crossing) -> tuple[Vec2, Vec2]:
    """The world point of a crossing, exactly on its line, and the normal that faces the ray."""
    time, _, cell, ahead = crossing
    near, side = ray.start + ray.delta * time, Vec2(cell.x - ahead.x, cell.y - ahead.y)
    point = Vec2(
        _within_both(near.x, cell.x, ahead.x, grid.width),
        _within_both(near.y, cell.y, ahead.y, grid.height),
    )
    normal = Vec2(side.x * _sign(grid.cell_size.x), side.y * _sign(grid.cell_size.y))
    return to_world(grid, point), rotate(grid.rotation, normal) + Vec2(0.0, 0.0)  # no -0.0


@entry
def peek_crossing(
    grids: Array[GridView], index: int, ray: Ray, cell: Cell
) -> tuple[Crossing, tuple[Cell, Cell]]:
    """One iteration of `traverse`, for a Python hook to decide: the crossing and its detour."""
    crossing = next_crossing(grids[index], ray, cell)
    return crossing, grazing_detour(grids[index], ray, crossing)
