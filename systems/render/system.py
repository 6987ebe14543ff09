"""Drawing a world, into a window or an image."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from PIL import Image

from ...components.appearance import Fill, Lines, Outline, Text
from ...components.shapes import Chain
from ...engine import checks, colors
from ...engine.colors import Color, ColorLike
from ...engine.ecs.system import System
from ...engine.errors import SetupError
from ...engine.graphics.context import any_context, window_context
from ...engine.graphics.target import whole_target
from ...engine.jit import Rows
from .canvas import Canvas
from .painters.interpolation import Interpolation, PoseSnapshot

if TYPE_CHECKING:
    from arcade import ArcadeContext

MAX_IMAGE_SIZE = 8192  # pixels each way


class RenderSystem(System):
    """Draws tile grids, shapes, sprites, particles, lines and text, once a frame.

    A step draws nothing, so a world with a RenderSystem still runs where there is no OpenGL.
    """

    def __init__(self, background: ColorLike = "#171a23") -> None:
        self.background = background
        self._canvas: Canvas | None = None
        self._before_step: PoseSnapshot | None = None
        self._latest: PoseSnapshot | None = None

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
        self._close_canvas()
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

    def _now(self) -> PoseSnapshot:
        return PoseSnapshot.of(self.world._storage, self.world.camera, self._latest)

    def _moment(self, blend: float) -> Interpolation:
        # Taken afresh, to include the work of systems that run after this one.
        self._latest = self._now()
        return Interpolation(
            self._before_step or self._latest, self._latest, blend, self.world.time
        )

    def _blend_from(self, moment: PoseSnapshot) -> None:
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
        if self._canvas is None or self._canvas.context is not context:
            self._close_canvas()
            self._canvas = Canvas(self.world, context)
        self._canvas.draw(size, self._background, self._moment(blend))

    def _close_canvas(self) -> None:
        if self._canvas is not None:
            self._canvas.close()
        self._canvas = None
