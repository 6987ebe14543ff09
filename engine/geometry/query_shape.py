"""Shapes that belong to no entity, for queries."""

import math
from typing import NamedTuple

import numpy as np

from ..jit import Array, dtype_of, entry
from ..math.plane import NO_ROTATION, ZERO, rotation_of
from ..vector import Vec2
from .outline import Moments
from .separation import Vertex, place, separation_of
from .store import Part, Template, make_template, scale_part


class QueryShape(NamedTuple):
    """A shape's parts, placed in the world."""

    parts: Array[Part]
    placed: Array[Vertex]


@entry
def _place_query_shape(
    shape: QueryShape, points: Array[Vec2], position: Vec2, angle: float, scale: Vec2
) -> None:
    for part in shape.parts:
        scale_part(part, points, shape.placed, scale)
    place(shape.placed, rotation_of(angle), position, shape.placed)


def make_query_shape(template: Template, position: Vec2, angle: float, scale: Vec2) -> QueryShape:
    shape = QueryShape(np.array(template.parts), np.zeros(len(template.points), dtype_of(Vertex)))
    _place_query_shape(shape, template.points, position, angle, scale)
    return shape


def box(a: Vec2, b: Vec2) -> QueryShape:
    """The upright box between two corners. It may be as thin as a line, or a point."""
    (left, right), (bottom, top) = sorted((a.x, b.x)), sorted((a.y, b.y))
    corners = [Vec2(left, bottom), Vec2(right, bottom), Vec2(right, top), Vec2(left, top)]
    template = make_template([(list(dict.fromkeys(corners)), 0.0)], Moments(0.0, ZERO, ZERO))
    return make_query_shape(template, ZERO, 0.0, Vec2(1.0, 1.0))


@entry
def least_separation(a: QueryShape, b: QueryShape) -> tuple[float, Vec2, Vec2]:
    """The distance of the nearest (or deepest) two parts, the normal, and the point on `a`."""
    least, normal, point = math.inf, NO_ROTATION, NO_ROTATION
    for part_a in a.parts:
        for part_b in b.parts:
            radii = part_a.radius + part_b.radius
            core_a = a.placed[part_a.first : part_a.end]
            core_b = b.placed[part_b.first : part_b.end]
            separation = separation_of(core_a, core_b, least + radii, 0.0)
            if separation.distance < least + radii:
                least, normal = separation.distance - radii, separation.normal
                point = separation.point + normal * part_a.radius
    return least, normal, point


KERNELS = (_place_query_shape, least_separation)
