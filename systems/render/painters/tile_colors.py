"""A grid as coloured squares, a quad for each chunk, with its background and lines."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ....components.tiles.grid import TileGrid
from ....engine.colors import Color, packed
from ....engine.graphics.tiles import CHUNK, INSTANCE, TileTextures
from ....engine.graphics.view import View
from ....engine.jit import Rows
from ....engine.math.plane import rotate, stretch
from ....engine.vector import Vec2
from .grid_frame import GridFrame

if TYPE_CHECKING:
    from arcade.gl import Texture2D

_SHORTEST_REPEAT = 4  # pixels; a shorter one is stretched, which bounds the number of copies
_ENDLESS = 1e6  # cells
_AXES = (Vec2(1, 0), Vec2(0, 1))


def color_quads(
    grid: TileGrid,
    frame: GridFrame,
    view: View,
    textures: TileTextures,
    colors: dict[str, Color],
) -> list[tuple[Rows, Texture2D]]:
    """Each chunk in view, with its repeats. `colors` has any of tint, background and line_color."""
    frame = _with_visible_repeats(grid, frame)
    xs, ys = frame.cells_in_view(grid, view, (1, 1))
    template = np.zeros((), INSTANCE)
    template["rotation"], template["cell_size"] = frame.rotation, frame.cell_size
    for name, color in colors.items():
        template[name] = packed(color)
    step_x, step_y = (rotate(frame.rotation, stretch(way, frame.cell_size)) for way in _AXES)
    items = []
    for x, lefts in _chunks_along(xs, grid.width):
        for y, bottoms in _chunks_along(ys, grid.height):
            origins = lefts[:, None, None] * step_x + bottoms[:, None] * step_y + frame.origin
            quads = np.full(len(lefts) * len(bottoms), template)
            bounds = np.array([-x, -y, grid.width - x, grid.height - y])
            quads["origin"] = origins.reshape(-1, 2)
            quads["cells"] = np.minimum(bounds[2:], CHUNK)
            quads["grid"] = np.where(grid.repeat * 2, np.repeat((-_ENDLESS, _ENDLESS), 2), bounds)
            items.append((quads, textures.texture(grid.tiles, (x, y))))
    return items


def _with_visible_repeats(grid: TileGrid, frame: GridFrame) -> GridFrame:
    x, y = (
        max(1, _SHORTEST_REPEAT / abs(pixels * cells)) if repeats else 1
        for pixels, cells, repeats in zip(
            frame.cell_size, grid.tiles.shape, grid.repeat, strict=True
        )
    )
    return frame._replace(cell_size=stretch(frame.cell_size, Vec2(x, y)))


def _chunks_along(cells: range, size: int) -> list[tuple[int, Rows]]:
    """Each chunk that `cells` touch: its first cell in the grid, and in every copy in view."""
    if not cells:
        return []
    copies = np.arange(cells.start // size * size, cells.stop, size)
    found = []
    for first in range(0, size, CHUNK):
        starts = copies + first
        seen = (starts < cells.stop) & (starts + min(CHUNK, size - first) > cells.start)
        if seen.any():
            found.append((first, starts[seen]))
    return found
