"""The cells that a moving box passes over, a column at a time, in the order that it meets them.

    for x in columns(grid, swept):
        for y in rows(grid, swept, x, until):
            ...

Either loop can stop once `entry_time` is later than something already found.
"""

import math
from typing import NamedTuple

from ..geometry.bvh import Box
from ..jit import kernel
from ..math.plane import clamp
from ..vector import Vec2
from .view import GridView


class Interval(NamedTuple):
    """Along one axis, in cells: a range that moves by `shift` from time 0 to time 1."""

    low: float
    high: float
    shift: float


class SweptBox(NamedTuple):
    x: Interval
    y: Interval
    bordered: bool  # the ring of cells round the grid counts too


@kernel
def _interval(low: float, high: float, shift: float, size: float) -> Interval:
    return Interval(min(low / size, high / size), max(low / size, high / size), shift / size)


@kernel
def swept_box_of(grid: GridView, box: Box, shift: Vec2, bordered: bool) -> SweptBox:
    """`box` and `shift` are in the grid's rigid frame. Pad the box for what it only touches."""
    return SweptBox(
        _interval(box.left, box.right, shift.x, grid.cell_size.x),
        _interval(box.bottom, box.top, shift.y, grid.cell_size.y),
        bordered,
    )


@kernel
def entry_time(interval: Interval, index: int) -> float:
    """When the range first meets a row or column that is on its way."""
    if interval.shift == 0:
        return 0.0
    gap = index - interval.high if interval.shift > 0 else index + 1 - interval.low
    return max(gap / interval.shift, 0.0)


@kernel
def _exit_time(interval: Interval, index: int) -> float:
    if interval.shift == 0:
        return math.inf
    gap = index + 1 - interval.low if interval.shift > 0 else index - interval.high
    return gap / interval.shift


@kernel
def _indices_passed(
    interval: Interval, since: float, until: float, count: int, bordered: bool
) -> range:
    early, late, ring = interval.shift * since, interval.shift * until, int(bordered)
    first = math.floor(clamp(interval.low + min(early, late), -ring, count + ring))
    last = math.floor(clamp(interval.high + max(early, late), -ring - 1, count + ring - 1))
    return range(last, first - 1, -1) if interval.shift < 0 else range(first, last + 1, 1)


@kernel
def columns(grid: GridView, swept: SweptBox) -> range:
    return _indices_passed(swept.x, 0.0, 1.0, grid.width, swept.bordered)


@kernel
def rows(grid: GridView, swept: SweptBox, column: int, until: float) -> range:
    since, until = entry_time(swept.x, column), min(_exit_time(swept.x, column), until)
    return _indices_passed(swept.y, since, until, grid.height, swept.bordered)
