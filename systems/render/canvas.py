"""One frame, from the background to the overlays."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...components.appearance import Hidden
from ...components.child_of import ChildOf
from ...engine.ecs.entities import storage_of
from ...engine.graphics.view import View
from ...engine.jit import Rows
from ...engine.vector import Vec2
from ...engine.view.camera import Camera, framing_of
from ...engine.view.debug_draw import Debugging
from ..hierarchy.service import Hierarchy
from .debug.overlays import Overlays
from .painters.interpolation import Interpolation
from .painters.letterbox import FlatColor
from .passes import Passes
from .settings import Settings

if TYPE_CHECKING:
    from arcade import ArcadeContext

    from ...world import World


class Canvas:
    """All the painters of one world in one GL context."""

    def __init__(self, world: World, context: ArcadeContext) -> None:
        self._world, self.context = world, context
        self._passes = Passes(world, context)
        self._flat, self._overlays = FlatColor(context), Overlays(world, context)

    def draw(self, size: tuple[int, int], settings: Settings, moment: Interpolation) -> None:
        """Fill the active framebuffer, which has `size` pixels."""
        view = self._view(size, moment)
        self.context.gc()
        framed = _framed(view, self._world.camera)._replace(y_sort=settings.y_sort)
        self._passes.draw(framed, settings, moment, self._hidden())
        if any(framed.bars):
            self._flat.draw_bars(framed)
        self._overlays.paint(view, moment)

    def close(self) -> None:
        """Stop tracking the storage."""
        self._passes.close()
        self._overlays.close()

    def _view(self, size: tuple[int, int], moment: Interpolation) -> View:
        center, zoom = moment.camera()
        if inspector := self._world.service(Debugging).inspector:
            center, zoom = inspector.look(center, zoom)
        width, height = self._world.camera.size
        density = min(size[0] / width, size[1] / height)
        return View(center, zoom * density, size, density)

    def _hidden(self) -> Rows:
        storage = storage_of(self._world)
        chosen = storage.selection((Hidden,))
        hidden = chosen.slots
        if len(hidden) and storage.table(ChildOf).count:
            below = self._world.service(Hierarchy).descendants(chosen.entities)
            hidden = np.concatenate((hidden, storage.slots_of(below)))
        return hidden


def _framed(view: View, camera: Camera) -> View:
    """Text, lines and what is pinned grow with a framed picture, and keep inside its bars."""
    across = up = 0
    if (framing := framing_of(camera)).clipped:
        shown = (Vec2(*camera.size) - framing.bars(camera.size) * 2) * view.density
        across, up = round((view.size[0] - shown.x) / 2), round((view.size[1] - shown.y) / 2)
    return view._replace(density=view.density * framing.growth, bars=(across, up))
