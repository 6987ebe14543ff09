"""Drawing at a low resolution, under a camera that moves by less than one of its pixels."""

from __future__ import annotations

from typing import NamedTuple

from ...engine.graphics.view import View
from ...engine.vector import Vec2
from ...engine.view.screen import nearest


class PixelGrid(NamedTuple):
    """How a view is drawn small and then enlarged.

    The small picture's pixels are fixed to the world, so what stands still is always drawn alike.
    It has a row and a column to spare, and the rest of the camera's position slides it, enlarged.
    """

    small: View
    origin: tuple[int, int]  # of the enlarged picture, in the framebuffer
    scale: float
    aligned: View  # the whole view, moved to agree with the enlarged picture to the pixel

    @staticmethod
    def of(view: View, scale: float, *, smooth: bool) -> PixelGrid:
        """`scale` is how many of the view's pixels go to one of the art's."""
        zoom = view.zoom / scale
        (width, x, left), (height, y, bottom) = (
            _along(center * zoom, round(side / scale), scale, smooth)
            for center, side in zip(view.center, view.size, strict=True)
        )
        small = view._replace(
            center=Vec2(x + width / 2, y + height / 2) / zoom,
            zoom=zoom,
            size=(width, height),
            density=view.density / scale,
            bars=(0, 0),
            snapped=True,
        )
        middle = (Vec2(*view.size) / 2 + (left, bottom)) / scale + (x, y)
        return PixelGrid(small, (-left, -bottom), scale, view._replace(center=middle / zoom))


def _along(center: float, side: int, scale: float, smooth: bool) -> tuple[int, int, int]:
    """The small picture's length, where it starts, and how far it slides once it is enlarged."""
    if not smooth or scale <= 1:
        return side + 1, nearest(center) - side // 2, 0
    start, slide = divmod(nearest((center - side / 2) * scale), int(scale))
    return side + 1, start, slide
