"""Shapes that belong to no entity, for one-off questions."""

import math
from typing import NamedTuple

import numpy as np

from ..jit import Array, dtype_of, entry
from ..vector import Vec2
from .plane import UNTURNED, rotation_of
from .separation import Vertex, gap_between, place
from .store import Part, Template, scale_part


class Loose(NamedTuple):
    """A shape's parts, placed in the world."""

    parts: Array[Part]
    placed: Array[Vertex]


@entry
def _place_loose(
    shape: Loose, points: Array[Vec2], position: Vec2, angle: float, scale: Vec2
) -> None:
    for part in shape.parts:
        scale_part(part, points, shape.placed, scale)
    place(shape.placed, rotation_of(angle), position, shape.placed)


def loose(template: Template, position: Vec2, angle: float, scale: Vec2) -> Loose:
    shape = Loose(np.array(template.parts), np.zeros(len(template.points), dtype_of(Vertex)))
    _place_loose(shape, template.points, position, angle, scale)
    return shape


@entry
def least_gap(a: Loose, b: Loose) -> tuple[float, Vec2, Vec2]:
    """The distance of the nearest (or deepest) two parts, the normal, and the point on `a`."""
    least, normal, point = math.inf, UNTURNED, UNTURNED
    for part_a in a.parts:
        for part_b in b.parts:
            radii = part_a.radius + part_b.radius
            core_a, core_b = (
                a.placed[part_a.first : part_a.end],
                b.placed[part_b.first : part_b.end],
            )
            gap = gap_between(core_a, core_b, least + radii, 0.0)
            if gap.distance < least + radii:
                least, normal = gap.distance - radii, gap.normal
                point = gap.point + normal * part_a.radius
    return least, normal, point


KERNELS = (_place_loose, least_gap)
