"""A game's own painters."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ....components.appearance import checked_glow, checked_layer
from ....components.transform import Transform
from ....engine import checks, colors
from ....engine.colors import ColorLike
from ....engine.ecs.entities import storage_of
from ....engine.ecs.system import System
from ....engine.errors import BadTypeError, BadValueError, NotFoundError, SetupError
from ....engine.graphics.quads import FLOAT, RGBA, VEC2, Quads
from ....engine.graphics.view import View
from ....engine.jit import Rows
from .interpolation import Interpolation, pick
from .painter import NO_LAYERS, Painter

if TYPE_CHECKING:
    from arcade import ArcadeContext

    from ....world import World

_TRIANGLE = np.dtype(
    [
        *((corner, VEC2) for corner in "abc"),
        *((f"color_{corner}", RGBA) for corner in "abc"),
        ("glow", FLOAT),
        ("opacity", FLOAT),
    ]
)


class CustomPainter(System, presentation=True):
    """A system that draws something of your own, among the world's other things. Override `paint`.

    It needs a RenderSystem in the same world. It is no part of the state.
    """

    layer: int = 0
    """It draws over this layer's sprites, particles and lines, and under its text."""

    def process(self, dt: float) -> None:
        """Override it to keep track of something in each step."""

    def paint(self, brush: Brush) -> None:
        """Runs once a frame for each view of the world. It must not change the world."""
        raise NotImplementedError(f"{type(self).__name__} must define paint(self, brush).")


class Brush:
    """What a CustomPainter draws with. It is good until `paint` returns."""

    context: ArcadeContext
    """arcade's OpenGL context, for shaders of your own. Leave its state as you found it."""
    size: tuple[int, int]
    """The width and height of what is being drawn into, in its own pixels."""
    zoom: float
    """How many of those pixels a unit is."""

    def __init__(self, painter: CustomPainters, view: View, moment: Interpolation) -> None:
        self.context, self.size, self.zoom = painter.context, view.size, view.zoom
        self._storage, self._view, self._moment = painter.storage, view, moment
        self._quads: Quads | None = painter.triangles

    def __enter__(self) -> Brush:
        return self

    def __exit__(self, *error: object) -> None:
        self._quads = None

    def positions(self, entities: ArrayLike) -> Rows:
        """Where the entities are drawn in this frame, which is between two steps: n x 2."""
        ids = checks.entities("entities", entities)
        slots = self._storage.slots_of(ids)
        for entity in ids[(slots < 0) | ~self._storage.table(Transform).present[slots]][:1]:
            raise NotFoundError(f"Entity {entity} is not alive, or has no Transform.")
        return pick(self._moment.position, slots)

    def to_pixels(self, points: ArrayLike) -> Rows:
        """Points of the world as pixels, counted from the lower left."""
        return self._view.to_pixels(_points("points", points))

    def triangles(
        self,
        corners: ArrayLike,
        color: ColorLike | ArrayLike,
        *,
        blend: Literal["normal", "add"] = "normal",
        glow: float = 0,
    ) -> None:
        """Draw in one call. `corners` are points of the world, as an array of shape (..., 3, 2).

        `color` is one colour, or an array of RGBA from 0 to 255 that broadcasts to one for each
        corner. Colours blend across a triangle, and its edges are hard.
        """
        if self._quads is None:
            raise SetupError("A Brush works only within the call of paint that it was given to.")
        points = _points("corners", corners)
        if not points.size:
            return
        if points.shape[-2:] != (3, 2):
            raise BadValueError(f"corners must have the shape (..., 3, 2), not {points.shape}.")
        if not isinstance(blend, str) or blend not in ("normal", "add"):
            raise BadValueError(f"blend must be 'normal' or 'add', not {blend!r:.80}.")
        pixels = self._view.to_pixels(points).reshape(-1, 3, 2)
        packed = _packed(color, points.shape[:-1]).reshape(-1, 3)
        triangles = np.zeros(len(pixels), _TRIANGLE)
        for at, corner in enumerate("abc"):
            triangles[corner], triangles[f"color_{corner}"] = pixels[:, at], packed[:, at]
        triangles["glow"], triangles["opacity"] = checked_glow("glow", glow), blend == "normal"
        self._quads.draw(triangles, self._view)


class CustomPainters(Painter):
    """An item is one CustomPainter."""

    def __init__(self, world: World, context: ArcadeContext) -> None:
        super().__init__(storage_of(world), context)
        self._world = world
        self.triangles = Quads(context, "triangle", _TRIANGLE)

    def prepare(self, view: View, moment: Interpolation) -> Rows:
        found = [each for each in self._world.systems if isinstance(each, CustomPainter)]
        if not found:
            return NO_LAYERS
        found.sort(key=lambda each: checked_layer(f"{type(each).__name__}.layer", each.layer))
        self._systems, self._moment = found, moment
        self._view = view  # the draw list may have moved it onto whole pixels
        return np.array([each.layer for each in found], np.int64)

    def paint(self, view: View, items: slice) -> None:
        for system in self._systems[items]:
            with Brush(self, self._view, self._moment) as brush:
                system.paint(brush)


def _points(name: str, value: Any) -> Rows:
    """Any shape of array that ends in 2."""
    try:
        array = np.asarray(value, float)
    except (TypeError, ValueError, OverflowError):
        array = None
    if array is None or (array.size and array.shape[-1:] != (2,)):
        raise BadTypeError(f"{name} must be an array of (x, y) points, not {value!r:.80}.")
    points = checks.points(name, array.reshape(-1, 2))
    return points.reshape(array.shape) if array.size else points


def _packed(color: Any, shape: tuple[int, ...]) -> Rows:
    if isinstance(color, str) or (
        isinstance(color, tuple) and len(color) == 3 and np.isscalar(color[0])
    ):
        color = colors.color("color", color)
    try:
        parts = np.broadcast_to(np.asarray(color, float), (*shape, 4))
    except (TypeError, ValueError, OverflowError):
        raise BadTypeError(
            f"color must be a colour, or RGBA that broadcasts to {(*shape, 4)}, not {color!r:.80}."
        ) from None
    for part in parts[~((parts >= 0) & (parts <= 255))][:1]:
        raise BadValueError(f"Each part of color must be a number from 0 to 255, not {part}.")
    packed: Rows = np.rint(parts).astype(np.uint8, order="C").view(RGBA)
    return packed
