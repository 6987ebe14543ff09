"""Lights the scene that has been drawn."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...components.light import Light, Occluder
from ...engine.colors import Color
from ...engine.ecs.entities import storage_of
from ...engine.ecs.requirements import check_declared
from ...engine.ecs.table import NO_SLOTS
from ...engine.graphics.light_map import ROW, ROWS, LightMap
from ...engine.graphics.view import View
from ...engine.jit import Rows, dtype_of
from ...engine.lighting.edges import Sight
from ...engine.lighting.lights import Lights, make_output, prepare_lights
from ...engine.lighting.records import LightQuad
from ...engine.vector import Vec2
from .placements import placements, shown
from .shape_occluders import ShapeOccluders
from .tile_occluders import TileOccluders

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Texture2D

    from ...world import World
    from ..render.painters.interpolation import Interpolation

_QUADS = 4096  # lights to a draw call, if their shadow maps fit


class LightPass:
    """For one view of one world, in one GL context. Its memory is the same for any number."""

    def __init__(self, world: World, context: ArcadeContext) -> None:
        self._storage = storage_of(world)
        self._light_map = LightMap(context)
        self._shapes, self._tiles = ShapeOccluders(self._storage), TileOccluders(self._storage)
        self._quads = np.zeros(_QUADS, dtype_of(LightQuad))
        self._maps = np.zeros(ROW * ROWS, np.float32)
        self._output = make_output(self._quads, self._maps)

    def draw(
        self,
        view: View,
        moment: Interpolation,
        ambient: Color,
        color: Texture2D,
        surface: Texture2D,
        hidden: Rows = NO_SLOTS,
    ) -> None:
        """Blend the lit scene, premultiplied as `color` is, over the active framebuffer.

        The entities in the slots `hidden` give no light and cast no shadow.
        """
        check_declared(self._storage, Light)
        check_declared(self._storage, Occluder)
        slots = shown(self._storage.select((Light,)), hidden)
        with self._light_map.drawing(view, ambient):
            if len(slots):
                self._add_lights(slots, view, moment, surface, hidden)
        self._light_map.shade(color, surface, view)

    def close(self) -> None:
        """Stop tracking the storage."""
        self._shapes.close()

    def _add_lights(
        self, slots: Rows, view: View, moment: Interpolation, surface: Texture2D, hidden: Rows
    ) -> None:
        sight = Sight(view.center, view.zoom, Vec2(*view.size) / 2, self._storage.units_per_metre)
        lights = Lights(self._storage.table(Light).rows, slots, placements(moment, slots))
        shapes, tiles = self._shapes.place(moment, sight, hidden), self._tiles.place(moment, hidden)
        done = 0
        while done < len(slots):
            done, count, used = prepare_lights(lights, done, sight, shapes, tiles, self._output)
            if count:
                self._light_map.add(self._quads[:count], self._maps, used, view, surface)
