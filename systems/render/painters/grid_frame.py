"""Where a grid's cells are on screen."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ....components.tiles.grid import TileGrid, cells_of
from ....engine.graphics.view import View
from ....engine.math.plane import rotate, stretch, unrotate
from ....engine.vector import Vec2


def is_far_from_view(
    grid: TileGrid, view: View, position: Sequence[float], scale: Sequence[float], margin: float
) -> bool:
    """A cheap test that holds for most of a large level's lone pictures. `margin` is in cells."""
    if any(grid.repeat):
        return False
    (width, height), (across, up) = cells_of(grid).tiles.shape, grid.tile_size
    reach = abs(across * scale[0]) * (width + margin) + abs(up * scale[1]) * (height + margin)
    for at, center, origin, parallax, pixels in zip(
        position, view.center, grid.parallax_origin, grid.parallax, view.size, strict=True
    ):
        if abs(at - origin - (center - origin) * parallax) > reach + pixels / view.zoom:
            return True
    return False


class GridFrame(NamedTuple):
    """In the view's pixels. `origin` is the lower left corner of cell (0, 0)."""

    origin: Vec2
    rotation: Vec2
    cell_size: Vec2
    is_snapped: bool = False  # whether it is pixel art, with its origin on the corner of a pixel

    @staticmethod
    def of(grid: TileGrid, view: View, position: Vec2, rotation: Vec2, scale: Vec2) -> "GridFrame":
        # As in Tiled, a layer is carried along by the part of the camera's travel it does not show.
        carried = stretch(view.center - grid.parallax_origin, (1, 1) - grid.parallax)
        origin = (position + carried - view.center) * view.zoom + Vec2(*view.size) / 2
        frame = GridFrame(origin, rotation, stretch(grid.tile_size, scale) * view.zoom)
        return frame._nearest_copy(grid, view) if any(grid.repeat) else frame

    def corner(self, cell: Vec2) -> Vec2:
        return self.origin + rotate(self.rotation, stretch(cell, self.cell_size))

    def cells_in_view(
        self, grid: TileGrid, view: View, margin: tuple[float, float]
    ) -> tuple[range, range]:
        """The columns and rows within `margin` cells of the view. Repeats lie outside the grid."""
        width, height = view.size
        corners = [self._cell_at(Vec2(x, y)) for x in (0, width) for y in (0, height)]
        spans = []
        for axis, size in enumerate((grid.width, grid.height)):
            low = math.floor(min(corner[axis] for corner in corners) - margin[axis])
            high = math.ceil(max(corner[axis] for corner in corners) + margin[axis])
            if not grid.repeat[axis]:
                low, high = max(low, 0), min(high, size)
            spans.append(range(low, high))
        return spans[0], spans[1]

    def _cell_at(self, pixel: Vec2) -> Vec2:
        x, y = unrotate(self.rotation, pixel - self.origin)
        return Vec2(x / self.cell_size.x, y / self.cell_size.y)

    def _nearest_copy(self, grid: TileGrid, view: View) -> "GridFrame":
        """Moved by whole repeats, so that cell numbers stay small however far the camera goes."""
        middle = Vec2(*view.size) / 2
        x, y = unrotate(self.rotation, middle - self.origin)
        period = stretch(Vec2(grid.width, grid.height), self.cell_size)
        rest = Vec2(x % period.x if grid.repeat[0] else x, y % period.y if grid.repeat[1] else y)
        return self._replace(origin=middle - rotate(self.rotation, rest))
