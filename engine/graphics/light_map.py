"""The OpenGL side of lighting: add the lights up in a light map, and multiply the scene by it."""

from __future__ import annotations

from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..colors import Color
from ..jit import Rows
from .offscreen import Offscreen
from .quads import VEC2, VEC4, Quads
from .view import View

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Texture2D

ROW, ROWS = 2048, 512  # of the texture of shadow maps; light.glsl has the first too

_LIGHT = np.dtype([(name, VEC4) for name in ("bounds", "frame", "cone", "color", "lengths", "map")])
_WHOLE = np.dtype([("size", VEC2)])


class LightMap:
    """Half floats, so that many faint lights add up and a bright one can pass white."""

    def __init__(self, context: ArcadeContext) -> None:
        self._context, self._target = context, Offscreen(context, dtype="f2")
        self._lights = Quads(context, "light", _LIGHT)
        self._lit = Quads(context, "lit", _WHOLE)

    def drawing(self, view: View, ambient: Color) -> AbstractContextManager[object]:
        return self._target.drawing(view.size, ambient)

    def add(self, quads: Rows, maps: Rows, used: int, view: View, surface: Texture2D) -> None:
        """While `drawing`, draw LightQuads. Their shadow maps are the first `used` of `maps`."""
        if rows := -(-used // ROW):
            self._maps.write(maps[: rows * ROW].data, viewport=(0, 0, ROW, rows))
        textures = {"maps": self._maps, "surfaces": surface}
        self._lights.draw(quads.view(_LIGHT), view, uniforms=textures)

    def shade(self, color: Texture2D, surface: Texture2D, view: View) -> None:
        """Blend the lit scene over the active framebuffer."""
        textures = {"colors": color, "surfaces": surface, "light_map": self._target.texture}
        self._lit.draw(np.array([(view.size,)], _WHOLE), view, uniforms=textures)

    @cached_property
    def _maps(self) -> Texture2D:
        nearest = self._context.NEAREST
        return self._context.texture(
            (ROW, ROWS), components=1, dtype="f4", filter=(nearest, nearest)
        )
