"""Draws `world.debug`: the overlays that it shows, then its marks, then an open inspector."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ....engine.colors import Color
from ....engine.ecs.core import World
from ....engine.graphics.target import blending
from ....engine.graphics.view import View
from ....engine.vector import Vec2
from ....engine.view.marks import Mark
from ..painters.interpolation import Interpolation
from ..painters.letterbox import FlatColor
from ..painters.painter import Painter, paint_in_order
from . import physics
from .colliders import ShapeColliders, thin_colliders
from .marks import MarkPainter
from .tile_colliders import TileColliders, tile_edges

if TYPE_CHECKING:
    from arcade import ArcadeContext

_DUSK = Color(12, 14, 20, 160)  # over the game's own colours, which would drown the colliders'


class Overlays:
    """Unlike the scene's, their widths and sizes do not grow with a framed picture."""

    def __init__(self, world: World, context: ArcadeContext) -> None:
        self._world, self._context = world, context
        self._sketches = MarkPainter(context)
        self._flat = FlatColor(context)
        self._colliders: list[Painter] = []

    def paint(self, view: View, moment: Interpolation) -> None:
        world, debug = self._world, self._world.debug
        if debug._is_blank():
            self.close()
            return
        guest = debug._guest
        marks: list[Mark] = []
        if guest and "colliders" in guest.overlays:
            self._flat.draw(_DUSK, view)
        if debug._draws("colliders"):
            self._colliders = self._colliders or [
                TileColliders(world._storage, self._context),
                ShapeColliders(world, self._context),
            ]
            paint_in_order(self._colliders, view, moment)
            marks += thin_colliders(world._storage, moment)
            marks += tile_edges(world._storage, view, moment)
        else:
            self.close()
        if debug._draws("rays"):
            marks += physics.rays(world, view, moment)
        if debug._draws("joints"):
            marks += physics.joints(world, view, moment)
        if debug._draws("contacts"):
            marks += physics.contacts(world, view, moment)
        if guest and guest.selected is not None and world.alive(guest.selected):
            marks += physics.chosen(world, guest.selected, moment)
        self._paint([*marks, *(mark for mark, _ in debug._marks)], view)

        screen = view._replace(center=Vec2(*world.camera.size) / 2, zoom=view.density)
        self._paint([mark for mark, _ in debug.screen._marks], screen)
        if guest:
            self._paint(guest.panels(), screen)

    def close(self) -> None:
        """Stop watching the storage, until colliders are next drawn."""
        while self._colliders:
            self._colliders.pop().close()

    def _paint(self, marks: Sequence[Mark], view: View) -> None:
        if marks:
            with blending(self._context):
                self._sketches.paint(marks, view)
