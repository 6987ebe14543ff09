"""What one frame shows."""

from typing import NamedTuple

from ..jit import Rows
from ..vector import Vec2


class View(NamedTuple):
    """Pixels here are the framebuffer's, counted from its lower left corner."""

    center: Vec2
    zoom: float  # pixels a unit
    size: tuple[int, int]
    density: float  # pixels to each window pixel: 2 on most HiDPI screens

    def to_pixels(self, points: Rows) -> Rows:
        """Done in float64, so that the float32 which GL gets is precise far from the origin."""
        pixels: Rows = points - self.center
        pixels *= self.zoom
        pixels += (self.size[0] / 2, self.size[1] / 2)
        return pixels
