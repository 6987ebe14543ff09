"""The edges that cast shadows, and the frames that place them.

Lighting is done in the view's pixels, counted from its middle.
"""

from typing import NamedTuple

from ..jit import Array, Record, kernel
from ..math.plane import clamp, cross, dot, left_of, length, rotate, unrotate
from ..vector import Vec2


class Edge(Record):
    """Part of an anticlockwise outline, so the solid is on its left."""

    start: Vec2
    end: Vec2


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
def ends_of(edge: Edge, frame: Affine) -> tuple[Vec2, Vec2]:
    """Still with the solid on the left, though the frame be mirrored."""
    start, end = apply(frame, edge.start), apply(frame, edge.end)
    return (end, start) if cross(frame.x_axis, frame.y_axis) < 0 else (start, end)


@kernel
def beside(start: Vec2, end: Vec2, point: Vec2, clearance: float) -> Vec2:
    """The spot nearest to `point` that is `clearance` outside an edge, and that far from its ends.

    So at an inner corner it is clear of the next edge as well.
    """
    size = length(end - start)
    along, margin = (end - start) / size, min(clearance, size / 2)
    distance = clamp(dot(point - start, along), margin, size - margin)
    return start + rotate(along, Vec2(distance, -clearance))


@kernel
def encloses(edges: Array[Edge], point: Vec2) -> bool:
    """Whether closed outlines wind round `point`."""
    winding = 0
    for edge in edges:
        start, end = edge.start - point, edge.end - point
        if (start.y > 0) != (end.y > 0) and (cross(start, end) > 0) == (end.y > 0):
            winding += 1 if end.y > 0 else -1
    return winding != 0
