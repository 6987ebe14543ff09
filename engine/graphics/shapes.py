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
from .data_texture import DataTexture
from .quads import FLOAT, VEC4
from .scene_quads import quad_layout

if TYPE_CHECKING:
    from arcade import ArcadeContext

# A part's corners are stored about its own centre, which keeps them small enough for float32.
# Its `room` is the inradius: the distance from that centre to the nearest edge. `whole` is the box
# round all the parts of its shape.
PART = np.dtype(
    [
        ("center", float, 2),
        ("whole", float, 4),
        ("first", FLOAT),
        ("count", FLOAT),
        ("bounds", VEC4),
        ("radius", FLOAT),
        ("room", FLOAT),
    ]
)

INSTANCE = quad_layout(
    origin="center", source="first count radius room", color="fill", second_color="outline"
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
        self.corners = DataTexture(context)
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
            whole = _box_round(parts)
            for part in parts:
                self._add_part(part, set() if part.radius else seams, rim, whole)
        return self._known[id(shape)][1]

    def _add_part(
        self, part: Part, seams: set[tuple[Vec2, Vec2]], rim: set[Vec2], whole: tuple[float, ...]
    ) -> None:
        count, radius = len(part.points), part.radius
        if self.part_count == len(self.parts):
            self.parts = grown(self.parts, 2 * len(self.parts))
        xs, ys = zip(*part.points, strict=True)
        x, y = sum(xs) / count, sum(ys) / count
        corners = [
            (a.x - x, a.y - y, (a, b) in seams, a in rim) for a, b in edges(list(part.points))
        ]
        if len(set(xs)) * len(set(ys)) == count and not any(seam for _, _, seam, _ in corners):
            count = 0  # an upright rectangle, line or point, which its bounds describe
        left, bottom, right, top = whole
        box = left - x, bottom - y, right - left, top - bottom
        first = self.corners.append([box, *corners[:count]]) + 1
        low = min(xs) - x - radius, min(ys) - y - radius
        high = max(xs) - x + radius, max(ys) - y + radius
        room = _inradius(corners) if count > 2 else 0
        self.parts[self.part_count] = (x, y), whole, first, count, (*low, *high), radius, room
        self.part_count += 1


def _box_round(parts: Sequence[Part]) -> tuple[float, ...]:
    """Left, bottom, right and top."""
    reaches = [
        (x - p.radius, y - p.radius, x + p.radius, y + p.radius) for p in parts for x, y in p.points
    ]
    left, bottom, right, top = zip(*reaches, strict=True)
    return min(left), min(bottom), max(right), max(top)


def _inradius(corners: list[tuple[float, float, bool, bool]]) -> float:
    """How far the origin is inside the nearest edge."""
    return min(
        (ax * by - ay * bx) / (math.hypot(bx - ax, by - ay) or math.inf)
        for (ax, ay, _, _), (bx, by, _, _) in zip(corners, corners[1:] + corners[:1], strict=True)
    )
