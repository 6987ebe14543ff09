"""The edges that cast shadows, and the frames that place them.

Lighting is done in the view's pixels, counted from its middle.
"""

import math
from typing import NamedTuple

import numpy as np

from ..jit import Array, Float32, Record, kernel
from ..jit.language.records import WIDTH, Eight
from ..math.plane import clamp, cross, dot, left_of, length, rotate, unrotate
from ..vector import Vec2


class Edges(Record):
    """Eight, with the solid on their left. Spare ones have no length."""

    start_x: Eight[Float32]
    start_y: Eight[Float32]
    end_x: Eight[Float32]
    end_y: Eight[Float32]


class Placement(Record):
    """A pose at the moment that is drawn."""

    position: Vec2
    rotation: Vec2
    scale: Vec2


class Sight(NamedTuple):
    """The view."""

    center: Vec2  # in the world
    zoom: float  # pixels a unit
    half_size: Vec2
    metre: float  # in units


class Affine(NamedTuple):
    """Where a frame's origin and its two axes go. The axes are at right angles."""

    origin: Vec2
    x_axis: Vec2
    y_axis: Vec2


@kernel
def on_screen(placement: Placement, sight: Sight) -> Affine:
    across, zoom = placement.rotation, sight.zoom
    return Affine(
        (placement.position - sight.center) * zoom,
        across * (placement.scale.x * zoom),
        left_of(across) * (placement.scale.y * zoom),
    )


@kernel
def is_flat(frame: Affine) -> bool:
    """With a scale of zero it has no inverse, and casts no shadow."""
    return cross(frame.x_axis, frame.y_axis) == 0


@kernel
def seen_from(frame: Affine, eye: Vec2, axis: Vec2) -> Affine:
    """`frame`, for one who stands at `eye` with `axis` as the x axis."""
    return Affine(
        unrotate(axis, frame.origin - eye),
        unrotate(axis, frame.x_axis),
        unrotate(axis, frame.y_axis),
    )


@kernel
def apply(frame: Affine, point: Vec2) -> Vec2:
    return frame.origin + frame.x_axis * point.x + frame.y_axis * point.y


@kernel
def invert(frame: Affine, point: Vec2) -> Vec2:
    offset, x, y = point - frame.origin, frame.x_axis, frame.y_axis
    return Vec2(dot(offset, x) / dot(x, x), dot(offset, y) / dot(y, y))


@kernel
def get_edge(groups: Array[Edges], index: int) -> tuple[Vec2, Vec2]:
    group, lane = groups[index >> 3], index & 7
    start = Vec2(np.float64(group.start_x[lane]), np.float64(group.start_y[lane]))
    return start, Vec2(np.float64(group.end_x[lane]), np.float64(group.end_y[lane]))


@kernel
def set_edge(groups: Array[Edges], index: int, start: Vec2, end: Vec2) -> None:
    group, lane = groups[index >> 3], index & 7
    group.start_x[lane], group.start_y[lane] = start.x, start.y
    group.end_x[lane], group.end_y[lane] = end.x, end.y


@kernel
def beside(groups: Array[Edges], index: int, frame: Affine, point: Vec2, clearance: float) -> Vec2:
    """The spot nearest to `point` that is `clearance` outside an edge, and that far from its ends.

    So at an inner corner it is clear of the next edge as well. For a spare edge it is at infinity.
    """
    start, end = get_edge(groups, index)
    start, end = apply(frame, start), apply(frame, end)
    size, outward = length(end - start), -math.copysign(1.0, cross(frame.x_axis, frame.y_axis))
    if size == 0:
        return Vec2(math.inf, math.inf)
    along, margin = (end - start) / size, min(clearance, size / 2)
    distance = clamp(dot(point - start, along), margin, size - margin)
    return start + rotate(along, Vec2(distance, outward * clearance))


@kernel
def encloses(groups: Array[Edges], point: Vec2) -> bool:
    """Whether closed outlines wind round `point`."""
    winding = 0
    for index in range(len(groups) * WIDTH):
        start, end = get_edge(groups, index)
        start, end = start - point, end - point
        if (start.y > 0) != (end.y > 0) and (cross(start, end) > 0) == (end.y > 0):
            winding += 1 if end.y > 0 else -1
    return winding != 0
