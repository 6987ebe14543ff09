"""Drawing a world, into a window or an image."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from PIL import Image

from ..components.appearance import Fill, Hidden, Lines, Outline, Text
from ..components.shapes import Chain
from ..engine import checks, colors
from ..engine.colors import Color, ColorLike
from ..engine.ecs.system import System
from ..engine.errors import SetupError
from ..engine.graphics.context import any_context, whole_target, window_context
from ..engine.graphics.view import View
from ..engine.jit import Rows
from .drawing.grids import GridPainter
from .drawing.lines import LinePainter
from .drawing.overlays import Overlays
from .drawing.painter import Painter, paint_in_order
from .drawing.particles import ParticlePainter
from .drawing.poses import Between, Moment
from .drawing.shapes import ShapePainter
from .drawing.sprites import SpritePainter
from .drawing.text import TextPainter
from .drawing.veil import Veil
from .hierarchy import with_descendants

if TYPE_CHECKING:
    from arcade import ArcadeContext

MAX_IMAGE_SIZE = 8192  # pixels each way


class RenderSystem(System):
    """Draws tile grids, shapes, sprites, particles, lines and text, once a frame.

    A step draws nothing, so a world with a RenderSystem still runs where there is no OpenGL.
    """

    def __init__(self, background: ColorLike = "#171a23") -> None:
        self.background = background
        self._painters: list[Painter] = []
        self._veil: Veil | None = None
        self._overlays: Overlays | None = None
        self._before_step: Moment | None = None
        self._latest: Moment | None = None

    @property
    def background(self) -> Color:
        """The colour behind everything. What was drawn before shows through a translucent one."""
        return self._background

    @background.setter
    def background(self, value: ColorLike) -> None:
        self._background = colors.color("background", value)

    def process(self, dt: float) -> None:
        self.world.camera._shake.advance(dt)
        if self._latest is not None:
            self._before_step = self._latest
            self._latest = self._now()

    def stop(self) -> None:
        self._close_painters()
        self._before_step = self._latest = None

    def draw(self, blend: float = 1.0) -> None:
        """Draw into the active framebuffer of arcade's active window.

        A `blend` of 0 shows things where they were before the last step, and 1 where they are.
        What is there already shows through a translucent background.
        """
        blend = checks.number("blend", blend, 0, 1)
        self._check()
        context = window_context()
        target = context.active_framebuffer
        size = context.window.get_framebuffer_size() if target.is_default else target.size
        if min(size) > 0:  # a minimised window may have no pixels
            with whole_target(context):
                self._draw(context, size, blend)

    def image(self, size: tuple[int, int] | None = None) -> Image.Image:
        """A picture of what the camera sees, scaled to fit `size`. It needs no display."""
        return self._image(size, ())

    def _image(self, size: tuple[int, int] | None, beneath: Sequence[RenderSystem]) -> Image.Image:
        renderers = (*beneath, self)
        for renderer in renderers:
            renderer._check()
        pair = checks.vector("size", self.world.camera.size if size is None else size)
        width, height = (round(checks.number("size", side, 1, MAX_IMAGE_SIZE)) for side in pair)
        with any_context() as context:
            target = context.framebuffer(color_attachments=[context.texture((width, height))])
            with target.activate():
                target.clear(color=renderers[0].background._replace(a=255))
                for renderer in renderers:
                    renderer._draw(context, (width, height), 1.0)
                pixels = target.read(components=4)
        return Image.frombytes("RGB", (width, height), pixels, "raw", "RGBX", 0, -1)

    def _now(self) -> Moment:
        return Moment.of(self.world._storage, self.world.camera, self._latest)

    def _moment(self, blend: float) -> Between:
        # Taken afresh, to include the work of systems that run after this one.
        self._latest = self._now()
        return Between(self._before_step or self._latest, self._latest, blend, self.world.time)

    def _blend_from(self, moment: Moment) -> None:
        """Draw the change since `moment` as if it had been one step."""
        self._before_step, self._latest = moment, self._now()

    def _teleported(self, slots: Rows) -> None:
        for moment in filter(None, (self._before_step, self._latest)):
            moment.teleported.update(slots.tolist())

    def _capture(self) -> dict[str, Any]:
        return {}

    def _restore(self, state: dict[str, Any]) -> None:
        self._before_step = self._latest = None
        for kind in (Lines, Text):  # a restore does not go through their setters
            kind._writes += 1

    def _check(self) -> None:
        if not hasattr(self, "world"):
            raise SetupError("This RenderSystem is in no world. Pass it to World or add_system.")
        self.world._registry.sync()
        self.world._settle(check=True)
        self.world._storage.check(Fill, excludes=[Chain])
        self.world._storage.check(Outline)

    def _draw(self, context: ArcadeContext, size: tuple[int, int], blend: float) -> None:
        storage, camera = self.world._storage, self.world.camera
        if not self._painters or self._painters[0].context is not context:
            self._close_painters()
            self._painters = [  # back to front within a layer
                GridPainter(storage, context),
                ShapePainter(storage, context),
                SpritePainter(storage, context),
                ParticlePainter(self.world, context),
                LinePainter(storage, context),
                TextPainter(storage, context),
            ]
        moment = self._moment(blend)
        center, zoom = moment.camera()
        if guest := self.world.debug._guest:
            center, zoom = guest.look(center, zoom)
        density = min(size[0] / camera.size[0], size[1] / camera.size[1])
        view = View(center, zoom * density, size, density)

        context.gc()
        if self._background.a == 255:
            context.active_framebuffer.clear(color=self._background)
        elif self._background.a:
            self._veil = self._veil or Veil(context)
            self._veil.draw(self._background, view)
        hidden = with_descendants(storage, storage.select((Hidden,)))
        for painter in self._painters:
            painter.hide(hidden)
        across, up = (
            round((side - shown * density) / 2) if camera._clipped else 0
            for side, shown in zip(size, (camera._middle - camera._bars) * 2, strict=True)
        )
        # Text, lines and what is pinned grow with a framed picture. Overlays do not.
        scene = view._replace(density=density * camera._growth, bars=(across, up))
        paint_in_order(self._painters, scene, moment)
        if across or up:
            self._veil = self._veil or Veil(context)
            self._veil.draw_bars(scene)
        if not self.world.debug._is_blank():
            self._overlays = self._overlays or Overlays(self.world, context)
            self._overlays.paint(view, moment)
        elif self._overlays:
            self._overlays.close()

    def _close_painters(self) -> None:
        for painter in self._painters:
            painter.close()
        if self._overlays:
            self._overlays.close()
        self._painters, self._veil, self._overlays = [], None, None
