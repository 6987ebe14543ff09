"""Where two cores meet: one point, or two when an edge lies against an edge."""

import math
from typing import NamedTuple

from ..jit import kernel
from ..math.plane import ZERO, cross, dot, left_of, unit
from ..vector import Vec2
from .separation import Core, Gap, following, furthest

_SQUARE = 1e-3  # radians from a right angle that still count as one


class Patch(NamedTuple):
    """Pairs of points, one on each core, that face each other along the gap's normal."""

    count: int  # type: ignore[assignment]
    first_a: Vec2
    first_b: Vec2
    second_a: Vec2
    second_b: Vec2


@kernel
def _facing_edge(core: Core, normal: Vec2) -> int:
    best, most = 0, math.inf
    for i in range(len(core)):
        if dot(core[i].normal, normal) < most:
            best, most = i, dot(core[i].normal, normal)
    return best


@kernel
def patch_of(a: Core, b: Core, gap: Gap) -> Patch:
    """Clip the edge that faces the gap's edge to the length that they share."""
    on_a, on_b = gap.point, gap.point + gap.normal * gap.distance
    if len(b) == 1:  # just past the end of an edge, a push off the centre would spin a circle
        on_a, on_b = b[0].point - gap.normal * gap.distance, b[0].point
    single = Patch(1, on_a, on_b, on_a, on_b)
    if gap.edge < 0 or len(a) == 1 or len(b) == 1:
        return single
    reference, incident = (b, a) if gap.edge_is_b else (a, b)
    start, normal = reference[gap.edge].point, reference[gap.edge].normal
    tangent = left_of(normal)
    span = dot(reference[following(reference, gap.edge)].point - start, tangent)
    facing = _facing_edge(incident, normal)
    far, near = incident[facing].point, incident[following(incident, facing)].point
    near_at, far_at = dot(near - start, tangent), dot(far - start, tangent)
    low, high = max(near_at, 0.0), min(far_at, span)
    if high - low <= 1e-6 * span:
        return single
    slope = (far - near) / (far_at - near_at)
    first, second = near + slope * (low - near_at), near + slope * (high - near_at)
    if gap.edge_is_b:
        return Patch(2, first, start + tangent * low, second, start + tangent * high)
    return Patch(2, start + tangent * low, first, start + tangent * high, second)


@kernel
def hidden_by_link(link: Core, normal: Vec2) -> bool:
    """Whether `normal` comes off an end of a chain's link that the next link covers.

    Such a contact is a ghost: the chain as a whole has no corner that faces that way. `link`
    starts with the link's two vertices, then the vertex before it and the one after.
    """
    lean = cross(link[0].normal, normal)  # towards the second vertex
    if abs(lean) <= _SQUARE:
        return False
    end = 1 if lean > 0 else 0
    return dot(unit(link[end + 2].point - link[end].point), normal) > _SQUARE


@kernel
def middle_of(core: Core) -> Vec2:
    total = ZERO
    for vertex in core:
        total += vertex.point
    return total / len(core)


@kernel
def way_off_link(link: Core, core: Core, gap: Gap) -> Gap:
    """The gap to resolve for a core that has sunk into a link.

    The shortest way out may lead through the chain, or sideways into the next link. A core whose
    middle is over the link then leaves by the link's face instead, on the side that it is on.
    """
    edge, offset = link[1].point - link[0].point, middle_of(core) - link[0].point
    face = 0 if dot(offset, link[0].normal) >= 0 else 1
    normal = link[face].normal
    misleads = dot(gap.normal, normal) < 0 or hidden_by_link(link, gap.normal)
    if not misleads or not 0 <= dot(offset, edge) <= dot(edge, edge):
        return gap
    deepest = core[furthest(core, -normal)].point
    distance = dot(deepest - link[0].point, normal)
    return Gap(distance, normal, deepest - normal * distance, face, False)
