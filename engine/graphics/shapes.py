"""The corners of the shapes being drawn, kept in a texture for shape.glsl."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ..geometry.outline import edges
from ..jit import Rows
from ..jit.buffer import grown
from ..vector import Vec2
from .quads import FLOAT, RGBA, VEC2, VEC4

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Texture2D

ATLAS_WIDTH = 1024  # as in shape.glsl

# A part's corners are stored about its own centre, which keeps them small enough for float32.
# Its `room` is the inradius: the distance from that centre to the nearest edge.
PART = np.dtype(
    [("center", float, 2), ("span", VEC2), ("bounds", VEC4), ("radius", FLOAT), ("room", FLOAT)]
)

INSTANCE = np.dtype(
    [
        ("center", VEC2),
        ("rotation", VEC2),
        ("scale", VEC2),
        ("span", VEC2),
        ("bounds", VEC4),
        ("radius", FLOAT),
        ("room", FLOAT),
        ("width", FLOAT),
        ("fill", RGBA),
        ("outline", RGBA),
    ]
)


class Part(Protocol):
    @property
    def points(self) -> tuple[Vec2, ...]: ...
    @property
    def radius(self) -> float: ...


class Shape(Protocol):
    @property
    def parts(self) -> Sequence[Part]: ...


class ShapeAtlas:
    """Only grows. To be rid of shapes that are no longer used, start a new one."""

    def __init__(self, context: ArcadeContext) -> None:
        self.parts: Rows = np.zeros(16, PART)
        self.part_count = 0
        self._context = context
        self._corners: Rows = np.zeros((ATLAS_WIDTH, 4), np.float32)
        self._corner_count = self._uploaded = 0
        self._texture: Texture2D | None = None
        # By identity, as hashing a shape is slow. Holding the shape keeps its id from being reused.
        self._known: dict[int, tuple[Shape, tuple[int, int]]] = {}

    def add(self, shape: Shape) -> tuple[int, int]:
        """Where the shape's parts start in `parts`, and how many it has."""
        if id(shape) not in self._known:
            parts = shape.parts
            self._known[id(shape)] = shape, (self.part_count, len(parts))
            # An edge that two parts share is a seam, and is neither smoothed nor outlined.
            sharp = [list(part.points) for part in parts if not part.radius]
            seams = {(b, a) for points in sharp for a, b in edges(points)}
            rim = {a for points in sharp for a, b in edges(points) if (a, b) not in seams}
            for part in parts:
                self._add_part(part, set() if part.radius else seams, rim)
        return self._known[id(shape)][1]

    def texture(self) -> Texture2D:
        height = len(self._corners) // ATLAS_WIDTH
        if self._texture is None or self._texture.height != height:
            self._texture = self._context.texture((ATLAS_WIDTH, height), components=4, dtype="f4")
            self._uploaded = 0
        if self._uploaded < self._corner_count:
            low, high = self._uploaded // ATLAS_WIDTH, -(-self._corner_count // ATLAS_WIDTH)
            fresh = self._corners[low * ATLAS_WIDTH : high * ATLAS_WIDTH]
            self._texture.write(fresh.tobytes(), viewport=(0, low, ATLAS_WIDTH, high - low))
            self._uploaded = self._corner_count
        return self._texture

    def _add_part(self, part: Part, seams: set[tuple[Vec2, Vec2]], rim: set[Vec2]) -> None:
        first, count, radius = self._corner_count, len(part.points), part.radius
        if first + count > len(self._corners):
            self._corners = grown(self._corners, 2 * len(self._corners))
        if self.part_count == len(self.parts):
            self.parts = grown(self.parts, 2 * len(self.parts))
        xs, ys = zip(*part.points, strict=True)
        x, y = sum(xs) / count, sum(ys) / count
        corners = [
            (a.x - x, a.y - y, (a, b) in seams, a in rim) for a, b in edges(list(part.points))
        ]
        if len(set(xs)) * len(set(ys)) == count and not any(seam for _, _, seam, _ in corners):
            count = 0  # an upright rectangle, line or point, which its bounds describe
        else:
            self._corners[first : first + count] = corners
        low = min(xs) - x - radius, min(ys) - y - radius
        high = max(xs) - x + radius, max(ys) - y + radius
        room = _inradius(corners) if count > 2 else 0
        self.parts[self.part_count] = (x, y), (first, count), (*low, *high), radius, room
        self._corner_count += count
        self.part_count += 1


def _inradius(corners: list[tuple[float, float, bool, bool]]) -> float:
    """How far the origin is inside the nearest edge."""
    return min(
        (ax * by - ay * bx) / (math.hypot(bx - ax, by - ay) or math.inf)
        for (ax, ay, _, _), (bx, by, _, _) in zip(corners, corners[1:] + corners[:1], strict=True)
    )
