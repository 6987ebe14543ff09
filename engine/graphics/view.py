"""What one frame shows."""

from typing import NamedTuple

import numpy as np

from ..jit import Rows
from ..vector import Vec2


class View(NamedTuple):
    """Pixels here are the framebuffer's, counted from its lower left corner."""

    center: Vec2
    zoom: float  # pixels a unit
    size: tuple[int, int]
    density: float  # pixels to each window pixel: 2 on most HiDPI screens
    bars: tuple[int, int] = (0, 0)  # a letterbox's: the pixels at each side, and above and below
    y_sort: frozenset[int] = frozenset()  # the layers in which lower things cover higher
    lit: bool = False  # whether the target has a second texture, for the surface that lights meet
    snapped: bool = False  # whether it is pixel art: positions are whole pixels, and edges hard
    spacing: float = 1  # of pinned text's margins and padding

    def pinned(self, fractions: Rows, margin: float = 0) -> Rows:
        """The pixels that are `fractions` across and up the picture, less a margin all round."""
        inset = np.add(self.bars, margin)
        pixels: Rows = np.round(inset + fractions * (self.size - 2 * inset))
        return pixels

    def to_pixels(self, points: Rows) -> Rows:
        """Done in float64, so that the float32 which GL gets is precise far from the origin."""
        pixels: Rows = np.empty_like(points, float)
        for axis in (0, 1):  # numpy is slower to broadcast a pair
            along = np.subtract(points[..., axis], self.center[axis], out=pixels[..., axis])
            along *= self.zoom
            along += self.size[axis] / 2
        return pixels
