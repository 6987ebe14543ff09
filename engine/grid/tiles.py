"""A grid's tile ids as an array: their limits, their checks, and the cells along a line."""

import math
from typing import Any

import numpy as np

from ..errors import BadTypeError, BadValueError, LimitError
from ..jit import Rows
from ..vector import Vec2

MAX_TILE_ID = (1 << 20) - 1
MAX_SIDE = 1 << 14  # cells
MAX_CELLS = 1 << 26
MAX_LISTED = 1 << 20  # cells along one line


def tile_ids(name: str, value: Any) -> Rows:
    """`value` as an int32 array of any shape. It may share memory with `value`."""
    try:
        given = np.asarray(value)
    except ValueError:
        raise BadValueError(f"{name} has rows of different lengths. Pad them with 0.") from None
    if given.size > MAX_CELLS:
        raise LimitError(f"A TileGrid has at most {MAX_CELLS:,} cells, not {given.size:,}.")
    if given.dtype.kind not in "biuf":
        raise BadTypeError(f"{name} must be tile ids, which are whole numbers, not {value!r:.80}.")
    good = (given >= 0) & (given <= np.int64(MAX_TILE_ID))
    if given.dtype.kind == "f":
        good &= given == np.floor(given)
    if not good.all():
        raise BadValueError(
            f"{name} holds {given[~good][0]}, but a tile id is a whole number from 0 to "
            f"{MAX_TILE_ID:,}."
        )
    return given.astype(np.int32, copy=False)


def tile_array(value: Any) -> Rows:
    """`value` as a fresh [x, y] array of tile ids, laid out as kernels read it."""
    tiles = tile_ids("tiles", value)
    if tiles.ndim != 2 or tiles.size == 0:
        raise BadValueError(
            f"tiles must be a table indexed [x, y] with at least one cell, but its shape is "
            f"{tiles.shape}. For an empty grid, pass numpy.zeros((width, height))."
        )
    if max(tiles.shape) > MAX_SIDE:
        raise LimitError(f"A TileGrid has at most {MAX_SIDE:,} cells a side, not {tiles.shape}.")
    return tiles.copy(order="C")


def cells_between(start: Vec2, end: Vec2) -> list[tuple[int, int]]:
    """The cells from the one holding `start` to the one holding `end`, both measured in cells."""
    x, y, last_x, last_y = map(math.floor, (*start, *end))
    count = abs(last_x - x) + abs(last_y - y)
    if count >= MAX_LISTED:
        raise LimitError(f"This line crosses {count:,} cells; at most {MAX_LISTED:,} are listed.")
    dx, dy = end - start
    cells = [(x, y)]
    for _ in range(count):
        x_time = (x + (dx > 0) - start.x) / dx if x != last_x else math.inf
        y_time = (y + (dy > 0) - start.y) / dy if y != last_y else math.inf
        if x_time <= y_time:
            x += 1 if dx > 0 else -1
        else:
            y += 1 if dy > 0 else -1
        cells.append((x, y))
    return cells
