"""A character's shape against its surroundings: what stops it, and whether it can stand there.

The shape is cast with its corners very slightly rounded. A round outline has one tangent at each
point, so where two pieces are flush both give the same normal, and there are no seams to catch on.
"""

import math
from typing import NamedTuple

from ..dynamics.bodies import DYNAMIC
from ..geometry.separation import following
from ..geometry.shape_cast import Reading, distance_to, steady, time_to
from ..jit import kernel
from ..math.plane import ZERO, dot, left_of, length
from ..vector import Vec2
from .collider import (
    FLUSH,
    CharacterCollider,
    Obstacle,
    obstacle_at,
    own_piece,
    piece_of,
    spare_piece,
)

UPRIGHT = 0.1  # A normal with less than this along `up`, either way, is a wall's.
_ONE_WAY = 0.49  # A one-way piece is solid up to 60 degrees from its top.


class Stop(NamedTuple):
    fraction: float  # of the way, that can be gone
    which: int  # obstacle; -1 if there is none
    point: Vec2
    normal: Vec2
    footing: bool  # it can stand here


@kernel
def within(figure: CharacterCollider, obstacle: Obstacle, at: Vec2, shift: Vec2) -> bool:
    """Whether the boxes meet anywhere on the way."""
    low, high = obstacle.low - figure.high - at, obstacle.high - figure.low - at
    return (
        (low.x <= max(shift.x, 0.0))
        & (low.y <= max(shift.y, 0.0))
        & (high.x >= min(shift.x, 0.0))
        & (high.y >= min(shift.y, 0.0))
    )


@kernel
def gap_to(figure: CharacterCollider, obstacle: Obstacle, at: Vec2) -> Reading:
    target, probe = piece_of(figure, obstacle), own_piece(figure, 0.0)
    return distance_to(target, probe, steady(at, ZERO), spare_piece(figure).core)


@kernel
def faces(obstacle: Obstacle, normal: Vec2) -> bool:
    """Whether `normal` is on the solid side of a one-way piece."""
    return dot(normal, left_of(obstacle.rotation)) > _ONE_WAY


@kernel
def _is_ledge(figure: CharacterCollider, obstacle: Obstacle, point: Vec2) -> bool:
    """Whether `point` is a corner of a face that can be stood on."""
    core = piece_of(figure, obstacle).core
    for i in range(len(core) if len(core) > 1 else 0):
        nearest = min(length(core[i].point - point), length(core[following(core, i)].point - point))
        if nearest <= figure.slack and dot(core[i].normal, figure.up) >= figure.level:
            return True
    return False


@kernel
def _passing_beside(figure: CharacterCollider, entity: int, at: Vec2, point: Vec2) -> bool:
    """Whether `point` is on a one-way piece of `entity` that the figure is part way through.

    The next piece of the same platform must then let it through as well.
    """
    for index in range(figure.obstacle_count):
        obstacle = obstacle_at(figure, index)
        if obstacle.entity != entity or not obstacle.one_way:
            continue
        outside = -math.inf
        for vertex in piece_of(figure, obstacle).core:
            outside = max(outside, dot(point - vertex.point, vertex.normal))
        beside = outside <= obstacle.radius + figure.slack
        if beside and gap_to(figure, obstacle, at).rank < -FLUSH * figure.slack:
            return True
    return False


@kernel
def cast(figure: CharacterCollider, at: Vec2, shift: Vec2, ignored: int) -> Stop:
    """How far the figure can go. It may leave or slide along what it is in, but go no deeper."""
    soonest, first, point, normal = math.inf, -1, ZERO, ZERO
    for index in range(figure.obstacle_count):
        obstacle = obstacle_at(figure, index)
        if obstacle.entity == ignored or not within(figure, obstacle, at, shift):
            continue
        if figure.forced and obstacle.kind == DYNAMIC and obstacle.entity != figure.ground:
            continue
        one_way, gap = obstacle.one_way, gap_to(figure, obstacle, at).rank
        if one_way and (figure.dropping or gap < -FLUSH * figure.slack):
            continue
        target, probe = piece_of(figure, obstacle), own_piece(figure, min(gap, 0.0) - figure.slack)
        hit = time_to(target, probe, steady(at, shift), spare_piece(figure).core)
        if hit.rank >= soonest or (one_way and not faces(obstacle, hit.normal)):
            continue
        if one_way and _passing_beside(figure, obstacle.entity, at + shift * hit.rank, hit.point):
            continue
        soonest, first, point, normal = hit.rank, index, hit.point, hit.normal
    if first < 0:
        return Stop(1.0, -1, point, normal, False)
    fraction = max(soonest - figure.slack / max(-dot(shift, normal), 1e-300), 0.0)
    upward = dot(normal, figure.up)
    height = dot(point - at - shift * fraction, figure.up) - figure.feet
    footing = upward >= figure.level or (
        upward > UPRIGHT
        and height <= figure.step_height
        and _is_ledge(figure, obstacle_at(figure, first), point)
    )
    return Stop(fraction, first, point, normal, footing)
