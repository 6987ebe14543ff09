"""One view of a world, as ordered passes: scene, lights, effects, interface."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...engine.colors import Color
from ...engine.graphics.offscreen import Offscreen
from ...engine.graphics.target import blending, clear
from ...engine.graphics.view import View
from ...engine.jit import Rows
from ..lights.light_pass import LightPass
from .painters.interpolation import Interpolation
from .painters.letterbox import FlatColor
from .painters.painter import Part
from .painters.scene import Scene
from .settings import Settings

if TYPE_CHECKING:
    from arcade import ArcadeContext

    from ...world import World

_FLAT_SURFACE = Color(128, 128, 0)  # it faces the eye, and does not glow


class Passes:
    """A pass makes its painters and targets when it first runs, so one that is unused is free."""

    def __init__(self, world: World, context: ArcadeContext) -> None:
        self._world, self._context = world, context
        self._scenes: dict[Part, Scene] = {}
        self._flat = FlatColor(context)
        self._unlit = Offscreen(context, attachments=2)
        self._lights: LightPass | None = None
        self._in_use: object = None

    def draw(self, view: View, settings: Settings, moment: Interpolation, hidden: Rows) -> None:
        """Draw into the active framebuffer all but the entities in the slots `hidden`."""
        if (in_use := settings.ambient is None) != self._in_use:
            self.close()
            self._in_use = in_use
        if settings.ambient is None:
            self._fill(settings.background, view)
            self._scene(Part.ALL).paint(view, moment, hidden)
            return
        with self._unlit.drawing(view.size, settings.background, _FLAT_SURFACE):
            self._scene(Part.WORLD).paint(view._replace(lit=True), moment, hidden)
        self._lights = self._lights or LightPass(self._world, self._context)
        if settings.background.a == 255:
            clear(settings.background)
        with blending(self._context):
            color, surface = self._unlit.textures
            self._lights.draw(view, moment, settings.ambient, color, surface, hidden)
        self._scene(Part.PINNED).paint(view, moment, hidden)

    def close(self) -> None:
        """Stop tracking the storage, and let go of the targets."""
        while self._scenes:
            self._scenes.popitem()[1].close()
        if self._lights:
            self._lights.close()
        self._lights = None
        self._unlit.release()

    def _scene(self, part: Part) -> Scene:
        if part not in self._scenes:
            self._scenes[part] = Scene(self._world, self._context, part)
        return self._scenes[part]

    def _fill(self, background: Color, view: View) -> None:
        if background.a == 255:
            clear(background)
        elif background.a:
            self._flat.draw(background, view)
