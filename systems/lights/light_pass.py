"""Lights the scene that has been drawn."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...engine.colors import Color
from ...engine.graphics.blit import Blit
from ...engine.graphics.view import View
from ..render.painters.interpolation import Interpolation

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Texture2D

    from ...world import World


class LightPass:
    """For one view of one world, in one GL context."""

    def __init__(self, world: World, context: ArcadeContext) -> None:
        self._blit = Blit(context)

    def draw(
        self,
        view: View,
        moment: Interpolation,
        ambient: Color,
        color: Texture2D,
        surface: Texture2D,
    ) -> None:
        """Blend the lit scene, premultiplied as `color` is, over the active framebuffer."""
        self._blit.draw(color, view, tint=ambient)

    def close(self) -> None:
        """Stop tracking the storage."""
