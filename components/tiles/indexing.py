"""What may stand between the brackets of `grid[...]`."""

from typing import Any, TypeAlias

import numpy as np

from ...engine.errors import BadTypeError, BadValueError

Cell: TypeAlias = tuple[int, int]
Rectangle: TypeAlias = tuple[int, int, int, int]
"""Cells x0, y0, x1, y1, as in `tiles[x0:x1, y0:y1]`."""


class OutsideGridError(BadValueError, IndexError):
    """A cell that the grid does not have."""


def bounds_of(where: Any, width: int, height: int) -> Rectangle:
    """Check an index, and give a rectangle that holds the cells it names."""
    if isinstance(where, np.ndarray) and (where.dtype, where.shape) == (bool, (width, height)):
        return 0, 0, width, height
    if not isinstance(where, tuple) or len(where) != 2 or bool in map(type, where):
        raise BadTypeError(
            f"Index a TileGrid with [x, y], slices, or a mask of its shape, not {where!r:.80}."
        )
    try:
        xs, ys = range(width)[where[0]], range(height)[where[1]]
        # Unlike a slice, a single cell does not wrap: (-1, 0) lies beyond the left edge.
        if isinstance(xs, int) and isinstance(ys, int) and min(where) < 0:
            raise IndexError
    except IndexError:
        raise OutsideGridError(
            f"{where} is outside this {width} x {height} grid. Check `cell in grid` first."
        ) from None
    except (TypeError, ValueError):
        raise BadTypeError(
            f"Cells are whole numbers or slices, not {where!r:.80}. cell_at finds the cell "
            "of a point."
        ) from None
    (x0, x1), (y0, y1) = _span(xs), _span(ys)
    return x0, y0, x1, y1


def _span(cells: int | range) -> tuple[int, int]:
    if isinstance(cells, int):
        return cells, cells + 1
    return (min(cells[0], cells[-1]), max(cells[0], cells[-1]) + 1) if cells else (0, 0)
