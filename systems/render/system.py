"""Drawing a world, into a window or an image."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from PIL import Image

from ...components.appearance import Fill, Outline
from ...components.shapes import Chain
from ...engine import checks, colors
from ...engine.colors import Color, ColorLike
from ...engine.ecs.core import update_derived
from ...engine.ecs.entities import storage_of
from ...engine.ecs.requirements import check_apart, check_declared
from ...engine.ecs.services import Service
from ...engine.ecs.system import System, world_of
from ...engine.graphics.context import any_context, window_context
from ...engine.graphics.target import whole_target
from ...engine.view.camera import framing_of
from ...engine.view.effects import Effect
from .canvas import Canvas
from .painters.interpolation import PoseHistory
from .settings import Settings, checked_effects, checked_resolution, checked_y_sort

if TYPE_CHECKING:
    from arcade import ArcadeContext

MAX_IMAGE_SIZE = 8192  # pixels each way


class RenderSystem(System, presentation=True):
    """Draws tile grids, shapes, sprites, particles, lines and text, once a frame.

    A step draws nothing, so a world with a RenderSystem still runs where there is no OpenGL.
    """

    def __init__(
        self,
        background: ColorLike = "#171a23",
        *,
        y_sort: Iterable[int] = (),
        resolution: Sequence[int] | None = None,
        ambient: ColorLike | None = None,
        effects: Iterable[Effect] = (),
    ) -> None:
        self.background, self.y_sort, self.resolution = background, y_sort, resolution
        self.ambient, self.effects = ambient, effects

    @property
    def background(self) -> Color:
        """The colour behind everything. What was drawn before shows through a translucent one."""
        return self._background

    @background.setter
    def background(self, value: ColorLike) -> None:
        self._background = colors.color("background", value)

    @property
    def y_sort(self) -> frozenset[int]:
        """The layers in which lower things cover higher ones, as in a top-down game."""
        return self._y_sort

    @y_sort.setter
    def y_sort(self, layers: Iterable[int]) -> None:
        self._y_sort = checked_y_sort(layers)

    @property
    def resolution(self) -> tuple[int, int] | None:
        """The size at which pixel art is drawn, before it is enlarged by a whole number."""
        return self._resolution

    @resolution.setter
    def resolution(self, size: Sequence[int] | None) -> None:
        self._resolution = checked_resolution(size)

    @property
    def ambient(self) -> Color | None:
        """The colour of places that no light reaches. With None there is no lighting."""
        return self._ambient

    @ambient.setter
    def ambient(self, value: ColorLike | None) -> None:
        self._ambient = None if value is None else colors.color("ambient", value)

    @property
    def effects(self) -> tuple[Effect, ...]:
        """What is done to the picture, in order, after the lights and before what is pinned."""
        return self._effects

    @effects.setter
    def effects(self, effects: Iterable[Effect]) -> None:
        self._effects = checked_effects(effects)

    def process(self, dt: float) -> None:
        framing_of(self.world.camera).shake.advance(dt)
        self.world.service(PoseHistory).step_ended()

    def stop(self) -> None:
        self.world.service(Renderer).stop()
        self.world.service(PoseHistory).forget()

    def draw(self, blend: float = 1.0) -> None:
        """Draw into the active framebuffer of arcade's active window.

        A `blend` of 0 shows things where they were before the last step, and 1 where they are.
        What is there already shows through a translucent background.
        """
        blend = checks.number("blend", blend, 0, 1)
        renderer = _ready_to_draw(self)
        context = window_context()
        target = context.active_framebuffer
        size = context.window.get_framebuffer_size() if target.is_default else target.size
        if min(size) > 0:  # a minimised window may have no pixels
            with whole_target(context):
                renderer.draw(context, size, self, blend)

    def image(self, size: tuple[int, int] | None = None) -> Image.Image:
        """A picture of what the camera sees, scaled to fit `size`. It needs no display."""
        return image_of([self], size)


class Renderer(Service):
    """Holds a world's canvas, for whichever GL context it was last drawn in."""

    def start(self) -> None:
        self._canvas: Canvas | None = None

    def stop(self) -> None:
        if self._canvas is not None:
            self._canvas.close()
        self._canvas = None

    def draw(
        self, context: ArcadeContext, size: tuple[int, int], system: RenderSystem, blend: float
    ) -> None:
        if self._canvas is None or self._canvas.context is not context:
            self.stop()
            self._canvas = Canvas(self.world, context)
        settings = Settings(*(getattr(system, name) for name in Settings._fields))
        self._canvas.draw(size, settings, self.world.service(PoseHistory).interpolation(blend))


def image_of(systems: Sequence[RenderSystem], size: tuple[int, int] | None) -> Image.Image:
    """Several worlds, back to front. The default size is that of the last one's camera."""
    renderers = [_ready_to_draw(system) for system in systems]
    pair = checks.vector("size", systems[-1].world.camera.size if size is None else size)
    width, height = (round(checks.number("size", side, 1, MAX_IMAGE_SIZE)) for side in pair)
    with any_context() as context:
        target = context.framebuffer(color_attachments=[context.texture((width, height))])
        with target.activate():
            target.clear(color=systems[0].background._replace(a=255))
            for system, renderer in zip(systems, renderers, strict=True):
                renderer.draw(context, (width, height), system, 1.0)
            pixels = target.read(components=4)
    return Image.frombytes("RGB", (width, height), pixels, "raw", "RGBX", 0, -1)


def _ready_to_draw(system: RenderSystem) -> Renderer:
    """Mistakes in how things look are reported only where they are drawn."""
    world = world_of(system)
    update_derived(world, check=True)
    storage = storage_of(world)
    check_declared(storage, Fill)
    check_apart(storage, Fill, Chain)
    check_declared(storage, Outline)
    return world.service(Renderer)
