"""Everything in a world that can be drawn, or a part of it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ....engine.ecs.entities import storage_of
from ....engine.ecs.table import NO_SLOTS
from ....engine.graphics.view import View
from ....engine.jit import Rows
from .grids import GridPainter
from .interpolation import Interpolation
from .lines import LinePainter
from .painter import Painter, Part, paint_in_order
from .particles import ParticlePainter
from .shapes import ShapePainter
from .sprites import SpritePainter
from .text import TextPainter

if TYPE_CHECKING:
    from arcade import ArcadeContext

    from ....world import World


class Scene:
    """The painters of one `part` of a world, in one GL context.

    They keep what they worked out for the last view and the last hidden entities. So give each
    view that is drawn every frame, and each part, a Scene of its own.
    """

    def __init__(self, world: World, context: ArcadeContext, part: Part = Part.ALL) -> None:
        storage = storage_of(world)
        painters: list[Painter] = []  # back to front within a layer
        if part & Part.PLACED:
            painters += [GridPainter(storage, context), ShapePainter(storage, context)]
        if part & (Part.PLACED | Part.PINNED_SPRITES):
            painters.append(SpritePainter(storage, context, part))
        if part & Part.PLACED:
            painters += [ParticlePainter(world, context), LinePainter(storage, context)]
        if part & Part.TEXT:
            painters.append(TextPainter(storage, context, part))
        self._painters = painters

    def paint(self, view: View, moment: Interpolation, hidden: Rows = NO_SLOTS) -> None:
        """Draw into the active framebuffer all but the entities in the slots `hidden`."""
        for painter in self._painters:
            painter.hide(hidden)
        paint_in_order(self._painters, view, moment)

    def close(self) -> None:
        """Stop tracking the storage."""
        for painter in self._painters:
            painter.close()
