"""Where a camera's picture lies in the window."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ..vector import Vec2

if TYPE_CHECKING:
    from .viewport import Viewport

Size: TypeAlias = tuple[int, int]

HALF = 0.500001  # for rounding: a half goes up, even if arithmetic has left it a little short


class Box(NamedTuple):
    """A rectangle of whole pixels."""

    corner: tuple[int, int]  # the lower left
    size: Size

    def holds(self, pixel: Vec2) -> bool:
        x, y = pixel - self.corner
        return 0 <= x < self.size[0] and 0 <= y < self.size[1]

    def part(self, area: tuple[float, float, float, float]) -> Box:
        """`area` is fractions: left, bottom, width and height. Parts that meet share no pixel."""
        (x, y), (width, height) = self
        left, right = (nearest(at * width) for at in (area[0], area[0] + area[2]))
        bottom, top = (nearest(at * height) for at in (area[1], area[1] + area[3]))
        return Box((x + left, y + bottom), (max(right - left, 1), max(top - bottom, 1)))

    def inset(self, across: int, up: int) -> Box:
        (x, y), (width, height) = self
        return Box((x + across, y + up), (max(width - 2 * across, 1), max(height - 2 * up, 1)))

    def scaled(self, scale: float) -> Box:
        x, y, width, height = (nearest(each * scale) for each in (*self.corner, *self.size))
        return Box((x, y), (max(width, 1), max(height, 1)))


class Screen:
    """What a world's RenderSystem and its window have told the world's camera."""

    def __init__(self) -> None:
        self.resolution: Size | None = None
        self.viewports: tuple[Viewport, ...] = ()
        self.wanted: Size = (1, 1)  # what `Camera.size` was last set to
        self.actual: tuple[Size, Size] | None = None  # the sizes of a window and its framebuffer

    @property
    def window(self) -> Size:
        """The size in which the window's own pixels, and so the inspector's, are counted."""
        return self.actual[0] if self.resolution and self.actual else self.wanted

    def opening_size(self, room: tuple[float, float]) -> Size:
        """That of a new window, on a display with so much `room`. Pixel art gets no bars."""
        shrink = min(1, room[0] / self.wanted[0], room[1] / self.wanted[1])
        size = Box((0, 0), self.wanted).scaled(shrink).size
        return enlarged(self.resolution, size)[0].size if self.resolution else size

    @property
    def scale(self) -> float:
        """The window's pixels to each of the camera's."""
        if self.resolution is None:
            return 1
        window, framebuffer = self.actual or (self.wanted, self.wanted)
        return enlarged(self.resolution, framebuffer)[1] * window[0] / framebuffer[0]

    def from_window(self, pixel: Vec2) -> Vec2:
        """The camera's pixel that is under one of the window's."""
        if self.resolution is None:
            return pixel
        window, framebuffer = self.actual or (self.wanted, self.wanted)
        box, scale = enlarged(self.resolution, framebuffer)
        across, up = framebuffer[0] / window[0], framebuffer[1] / window[1]
        return (Vec2(pixel.x * across, pixel.y * up) - box.corner) / scale


def enlarged(resolution: Size, size: Size) -> tuple[Box, float]:
    """Where pixel art goes in a framebuffer, and its scale: a whole number, unless it shrinks."""
    scale = min(size[0] / resolution[0], size[1] / resolution[1])
    scale = math.floor(scale) or scale
    width, height = Box((0, 0), resolution).scaled(scale).size
    return Box(((size[0] - width) // 2, (size[1] - height) // 2), (width, height)), scale


def nearest(value: float) -> int:
    return math.floor(value + HALF)
