"""The cells that a moving box passes over, a column at a time, in the order that it meets them.

    for x in columns(grid, sweep):
        for y in rows(grid, sweep, x, until):
            ...

Either loop can stop once `arrival` is later than something already found.
"""

import math
from typing import NamedTuple

from ..geometry.bvh import Box
from ..jit import kernel
from ..math.plane import clamp
from ..vector import Vec2
from .view import GridView


class Travel(NamedTuple):
    """Along one axis, in cells: a range that moves by `shift` from time 0 to time 1."""

    low: float
    high: float
    shift: float


class Sweep(NamedTuple):
    x: Travel
    y: Travel
    walled: bool  # the ring of cells round the grid counts too


@kernel
def _travel(low: float, high: float, shift: float, size: float) -> Travel:
    return Travel(min(low / size, high / size), max(low / size, high / size), shift / size)


@kernel
def sweep_of(grid: GridView, box: Box, shift: Vec2, walled: bool) -> Sweep:
    """`box` and `shift` are in the grid's rigid frame. Pad the box for what it only touches."""
    return Sweep(
        _travel(box.left, box.right, shift.x, grid.cell_size.x),
        _travel(box.bottom, box.top, shift.y, grid.cell_size.y),
        walled,
    )


@kernel
def arrival(travel: Travel, index: int) -> float:
    """When the range first meets a row or column that is on its way."""
    if travel.shift == 0:
        return 0.0
    gap = index - travel.high if travel.shift > 0 else index + 1 - travel.low
    return max(gap / travel.shift, 0.0)


@kernel
def _departure(travel: Travel, index: int) -> float:
    if travel.shift == 0:
        return math.inf
    return (index + 1 - travel.low if travel.shift > 0 else index - travel.high) / travel.shift


@kernel
def _passed(travel: Travel, since: float, until: float, count: int, walled: bool) -> range:
    early, late, ring = travel.shift * since, travel.shift * until, int(walled)
    first = math.floor(clamp(travel.low + min(early, late), -ring, count + ring))
    last = math.floor(clamp(travel.high + max(early, late), -ring - 1, count + ring - 1))
    return range(last, first - 1, -1) if travel.shift < 0 else range(first, last + 1, 1)


@kernel
def columns(grid: GridView, sweep: Sweep) -> range:
    return _passed(sweep.x, 0.0, 1.0, grid.width, sweep.walled)


@kernel
def rows(grid: GridView, sweep: Sweep, column: int, until: float) -> range:
    since, until = arrival(sweep.x, column), min(_departure(sweep.x, column), until)
    return _passed(sweep.y, since, until, grid.height, sweep.walled)
