"""Contact points by clipping: one point, or two when an edge lies against an edge."""

import math
from typing import NamedTuple

from ..jit import kernel
from ..math.plane import ZERO, cross, dot, left_of, unit
from ..vector import Vec2
from .separation import Core, CoreSeparation, next_vertex, support

_RIGHT_ANGLE = 1e-3  # radians from a right angle that still count as one


class ClippedPoints(NamedTuple):
    """Pairs of points, one on each core, that face each other along the normal."""

    count: int  # type: ignore[assignment]
    first_a: Vec2
    first_b: Vec2
    second_a: Vec2
    second_b: Vec2


@kernel
def _incident_edge(core: Core, normal: Vec2) -> int:
    best, most = 0, math.inf
    for i in range(len(core)):
        if dot(core[i].normal, normal) < most:
            best, most = i, dot(core[i].normal, normal)
    return best


@kernel
def clip_edges(a: Core, b: Core, separation: CoreSeparation) -> ClippedPoints:
    """Clip the incident edge to the length of the reference edge."""
    on_a, on_b = separation.point, separation.point + separation.normal * separation.distance
    if len(b) == 1:  # just past the end of an edge, a push off the centre would spin a circle
        on_a, on_b = b[0].point - separation.normal * separation.distance, b[0].point
    single = ClippedPoints(1, on_a, on_b, on_a, on_b)
    if separation.edge < 0 or len(a) == 1 or len(b) == 1:
        return single
    reference, incident = (b, a) if separation.edge_is_b else (a, b)
    start, normal = reference[separation.edge].point, reference[separation.edge].normal
    tangent = left_of(normal)
    span = dot(reference[next_vertex(reference, separation.edge)].point - start, tangent)
    edge = _incident_edge(incident, normal)
    far, near = incident[edge].point, incident[next_vertex(incident, edge)].point
    near_at, far_at = dot(near - start, tangent), dot(far - start, tangent)
    low, high = max(near_at, 0.0), min(far_at, span)
    if high - low <= 1e-6 * span:
        return single
    slope = (far - near) / (far_at - near_at)
    first, second = near + slope * (low - near_at), near + slope * (high - near_at)
    if separation.edge_is_b:
        return ClippedPoints(2, first, start + tangent * low, second, start + tangent * high)
    return ClippedPoints(2, start + tangent * low, first, start + tangent * high, second)


@kernel
def is_chain_ghost(link: Core, normal: Vec2) -> bool:
    """Whether `normal` comes off an end of a chain's link that the next link covers.

    That is a ghost collision: the chain as a whole has no corner that faces that way. `link` starts
    with the link's two vertices, then its ghost vertices: the one before it and the one after.
    """
    tilt = cross(link[0].normal, normal)  # towards the second vertex
    if abs(tilt) <= _RIGHT_ANGLE:
        return False
    end = 1 if tilt > 0 else 0
    return dot(unit(link[end + 2].point - link[end].point), normal) > _RIGHT_ANGLE


@kernel
def vertex_mean(core: Core) -> Vec2:
    total = ZERO
    for vertex in core:
        total += vertex.point
    return total / len(core)


@kernel
def chain_escape_normal(link: Core, core: Core, separation: CoreSeparation) -> CoreSeparation:
    """The separation to resolve for a core that has sunk into a link.

    The shortest way out may lead through the chain, or sideways into the next link. A core whose
    middle is over the link then leaves by the link's face instead, on the side that it is on.
    """
    edge, offset = link[1].point - link[0].point, vertex_mean(core) - link[0].point
    face = 0 if dot(offset, link[0].normal) >= 0 else 1
    normal = link[face].normal
    misleads = dot(separation.normal, normal) < 0 or is_chain_ghost(link, separation.normal)
    if not misleads or not 0 <= dot(offset, edge) <= dot(edge, edge):
        return separation
    deepest = core[support(core, -normal)].point
    distance = dot(deepest - link[0].point, normal)
    return CoreSeparation(distance, normal, deepest - normal * distance, face, False)
