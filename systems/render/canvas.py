"""One frame, from the background to the overlays."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...components.appearance import Hidden
from ...engine.colors import Color
from ...engine.ecs.core import World
from ...engine.graphics.target import clear
from ...engine.graphics.view import View
from ...engine.view.camera import Camera
from ..hierarchy.service import with_descendants
from .debug.overlays import Overlays
from .painters.grids import GridPainter
from .painters.interpolation import Interpolation
from .painters.letterbox import FlatColor
from .painters.lines import LinePainter
from .painters.painter import paint_in_order
from .painters.particles import ParticlePainter
from .painters.shapes import ShapePainter
from .painters.sprites import SpritePainter
from .painters.text import TextPainter

if TYPE_CHECKING:
    from arcade import ArcadeContext


class Canvas:
    """All the painters of one world in one GL context."""

    def __init__(self, world: World, context: ArcadeContext) -> None:
        self._world, self.context = world, context
        storage = world._storage
        self._painters = [  # back to front within a layer
            GridPainter(storage, context),
            ShapePainter(storage, context),
            SpritePainter(storage, context),
            ParticlePainter(world, context),
            LinePainter(storage, context),
            TextPainter(storage, context),
        ]
        self._flat, self._overlays = FlatColor(context), Overlays(world, context)

    def draw(self, size: tuple[int, int], background: Color, moment: Interpolation) -> None:
        """Fill the active framebuffer, which has `size` pixels."""
        view = self._view(size, moment)
        self.context.gc()
        if background.a == 255:
            clear(background)
        elif background.a:
            self._flat.draw(background, view)
        self._draw_scene(_framed(view, self._world.camera), moment)
        self._overlays.paint(view, moment)

    def close(self) -> None:
        """Stop watching the storage."""
        for painter in self._painters:
            painter.close()
        self._overlays.close()

    def _view(self, size: tuple[int, int], moment: Interpolation) -> View:
        center, zoom = moment.camera()
        if guest := self._world.debug._guest:
            center, zoom = guest.look(center, zoom)
        width, height = self._world.camera.size
        density = min(size[0] / width, size[1] / height)
        return View(center, zoom * density, size, density)

    def _draw_scene(self, view: View, moment: Interpolation) -> None:
        storage = self._world._storage
        hidden = with_descendants(storage, storage.select((Hidden,)))
        for painter in self._painters:
            painter.hide(hidden)
        paint_in_order(self._painters, view, moment)
        if any(view.bars):
            self._flat.draw_bars(view)


def _framed(view: View, camera: Camera) -> View:
    """Text, lines and what is pinned grow with a framed picture, and keep inside its bars."""
    across = up = 0
    if camera._clipped:
        shown = (camera._middle - camera._bars) * 2 * view.density
        across, up = round((view.size[0] - shown.x) / 2), round((view.size[1] - shown.y) / 2)
    return view._replace(density=view.density * camera._growth, bars=(across, up))
