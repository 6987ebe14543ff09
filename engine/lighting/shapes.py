"""The shadows of shapes."""

import math
from typing import NamedTuple

from ..geometry.broad_phase import Leaf
from ..geometry.bvh import Box, Tree, around, rounded_out, search
from ..jit import Array, Record, entry, kernel
from ..jit.language.records import WIDTH
from ..math.plane import length, unit
from ..vector import Vec2
from .edges import (
    Affine,
    Edges,
    Placement,
    Sight,
    apply,
    beside,
    encloses,
    invert,
    is_flat,
    on_screen,
    seen_from,
)
from .shadow_map import ShadowMap, add_disc, add_edges

_CLEARANCE = 1e-3  # metres; a light this near to an outline is on it


class Caster(Record):
    """The outline of a shape, or a stretch of a chain, in its own frame."""

    first: int  # its groups of edges
    end: int
    center: Vec2  # of the box round it
    half_size: Vec2
    round: bool  # a circle, whose edges are needed only when it is scaled unevenly
    closed: bool  # it has an inside


class Casters(NamedTuple):
    casters: Array[Caster]
    placements: Array[Placement]  # one for each
    edges: Array[Edges]
    tree: Tree  # of their boxes on screen


@entry
def bound_casters(
    casters: Array[Caster], placements: Array[Placement], sight: Sight, boxes: Array[Leaf]
) -> None:
    for index in range(len(casters)):
        caster, frame, leaf = casters[index], on_screen(placements[index], sight), boxes[index]
        at = apply(frame, caster.center)
        across, up = frame.x_axis * caster.half_size.x, frame.y_axis * caster.half_size.y
        x, y = abs(across.x) + abs(up.x), abs(across.y) + abs(up.y)
        box = rounded_out(Box(at.x - x, at.y - y, at.x + x, at.y + y))
        leaf.left, leaf.bottom, leaf.right, leaf.top = box


@kernel
def _disc_radius(caster: Caster, placement: Placement, sight: Sight) -> float:
    """0 unless it is a circle on screen."""
    scale = placement.scale
    if caster.round and abs(scale.x) == abs(scale.y):
        return caster.half_size.x * abs(scale.x) * sight.zoom
    return 0.0


@kernel
def clear_of_shapes(shapes: Casters, sight: Sight, light: Vec2) -> Vec2:
    """A light that is on an outline is moved just outside it, so that rounding picks no side."""
    clearance = _CLEARANCE * sight.metre * sight.zoom
    spot, nearest = light, math.inf
    for index in shapes.tree.found[: search(shapes.tree, around(light, clearance))]:
        caster, placement = shapes.casters[index], shapes.placements[index]
        frame, radius = on_screen(placement, sight), _disc_radius(caster, placement, sight)
        if radius:
            center = apply(frame, caster.center)
            outside = center + unit(light - center) * (radius + clearance)
            if length(outside - light) < nearest:
                spot, nearest = outside, length(outside - light)
            continue
        for edge in range(caster.first * WIDTH, caster.end * WIDTH):
            outside = beside(shapes.edges, edge, frame, light, clearance)
            if length(outside - light) < nearest:
                spot, nearest = outside, length(outside - light)
    return spot if nearest < 2 * clearance else light


@kernel
def add_shapes(
    shadows: ShadowMap, shapes: Casters, sight: Sight, region: Box, light: Vec2, axis: Vec2
) -> None:
    """Those in `region`, but for any that the light is inside."""
    for index in shapes.tree.found[: search(shapes.tree, region)]:
        caster, placement = shapes.casters[index], shapes.placements[index]
        frame = seen_from(on_screen(placement, sight), light, axis)
        radius = _disc_radius(caster, placement, sight)
        if radius:
            add_disc(shadows, apply(frame, caster.center), radius)
            continue
        edges = shapes.edges[caster.first : caster.end]
        if not (is_flat(frame) or (caster.closed and _holds_origin(caster, edges, frame))):
            add_edges(shadows, edges, frame)


@kernel
def _holds_origin(caster: Caster, edges: Array[Edges], frame: Affine) -> bool:
    point = invert(frame, Vec2(0.0, 0.0))
    offset, half = point - caster.center, caster.half_size
    return abs(offset.x) < half.x and abs(offset.y) < half.y and encloses(edges, point)
