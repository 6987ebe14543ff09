"""A character's shape against its surroundings: what stops it, and whether it can stand there.

The shape is cast with its corners very slightly rounded. A round outline has one tangent at each
point, so where two pieces are flush both give the same normal, and there are no seams to catch on.
"""

import math
from typing import NamedTuple

from ..geometry.plane import ZERO, dot, length
from ..geometry.reading import Piece, Reading, distance_to, steady, time_to
from ..geometry.separation import Core, following
from ..jit import Array, kernel
from ..vector import Vec2
from .surroundings import Obstacle

ROUNDING = 2e-5  # m. The least radius of a corner; a box's own is under half this deep in a slope.
SLACK = 1e-7  # m. The shape is cast this much smaller, so it fits a gap of just its own size.
UPRIGHT = 0.1  # A normal with less than this along `up`, either way, is a wall's.
_ONE_WAY = 0.49  # A one-way piece is solid up to 60 degrees from its top.


class Figure(NamedTuple):
    """One character for one step. Its shape is measured from its position."""

    core: Core
    radius: float
    low: Vec2  # this and `high`: the corners of its box
    high: Vec2
    feet: float  # the height of its lowest point
    up: Vec2
    level: float  # the cosine of the steepest slope that it can stand on
    step_height: float
    slack: float
    dropping: bool
    obstacles: Array[Obstacle]
    vertices: Core
    placed: Core  # scratch space, as long as `core`


class Stop(NamedTuple):
    fraction: float  # of the way, that can be gone
    index: int  # of the obstacle; -1 if there is none
    point: Vec2
    normal: Vec2
    footing: bool  # it can stand here


@kernel
def within(figure: Figure, obstacle: Obstacle, at: Vec2, shift: Vec2) -> bool:
    """Whether the boxes meet anywhere on the way."""
    low, high = obstacle.low - figure.high - at, obstacle.high - figure.low - at
    return (
        (low.x <= max(shift.x, 0.0))
        & (low.y <= max(shift.y, 0.0))
        & (high.x >= min(shift.x, 0.0))
        & (high.y >= min(shift.y, 0.0))
    )


@kernel
def gap_to(figure: Figure, obstacle: Obstacle, at: Vec2) -> Reading:
    target = Piece(figure.vertices[obstacle.first : obstacle.end], obstacle.radius)
    return distance_to(target, Piece(figure.core, figure.radius), steady(at, ZERO), figure.placed)


@kernel
def faces(obstacle: Obstacle, normal: Vec2) -> bool:
    """Whether `normal` is on the solid side of a one-way piece."""
    return dot(normal, obstacle.top) > _ONE_WAY


@kernel
def is_one_way(obstacle: Obstacle) -> bool:
    return obstacle.top.x != 0 or obstacle.top.y != 0


@kernel
def _is_ledge(figure: Figure, obstacle: Obstacle, point: Vec2) -> bool:
    """Whether `point` is a corner of a face that can be stood on."""
    core = figure.vertices[obstacle.first : obstacle.end]
    for i in range(len(core) if len(core) > 1 else 0):
        nearest = min(length(core[i].point - point), length(core[following(core, i)].point - point))
        if nearest <= figure.slack and dot(core[i].normal, figure.up) >= figure.level:
            return True
    return False


@kernel
def _passing_beside(figure: Figure, entity: int, at: Vec2, point: Vec2) -> bool:
    """Whether `point` is on a one-way piece of `entity` that the figure is part way through.

    The next piece of the same platform must then let it through as well.
    """
    for obstacle in figure.obstacles:
        if obstacle.entity != entity or not is_one_way(obstacle):
            continue
        outside = -math.inf
        for vertex in figure.vertices[obstacle.first : obstacle.end]:
            outside = max(outside, dot(point - vertex.point, vertex.normal))
        beside = outside <= obstacle.radius + figure.slack
        if beside and gap_to(figure, obstacle, at).rank < -4 * figure.slack:
            return True
    return False


@kernel
def cast(figure: Figure, at: Vec2, shift: Vec2, ignored: int) -> Stop:
    """How far the figure can go. It may leave or slide along what it is in, but go no deeper."""
    soonest, first, point, normal = math.inf, -1, ZERO, ZERO
    for index in range(len(figure.obstacles)):
        obstacle = figure.obstacles[index]
        if obstacle.entity == ignored or not within(figure, obstacle, at, shift):
            continue
        one_way, gap = is_one_way(obstacle), gap_to(figure, obstacle, at).rank
        if one_way and (figure.dropping or gap < -4 * figure.slack):
            continue
        target = Piece(figure.vertices[obstacle.first : obstacle.end], obstacle.radius)
        probe = Piece(figure.core, figure.radius + min(gap, 0.0) - figure.slack)
        hit = time_to(target, probe, steady(at, shift), figure.placed)
        if hit.rank >= soonest or (one_way and not faces(obstacle, hit.normal)):
            continue
        if not (
            one_way and _passing_beside(figure, obstacle.entity, at + shift * hit.rank, hit.point)
        ):
            soonest, first, point, normal = hit.rank, index, hit.point, hit.normal
    if first < 0:
        return Stop(1.0, -1, point, normal, False)
    fraction = max(soonest - figure.slack / max(-dot(shift, normal), 1e-300), 0.0)
    upward = dot(normal, figure.up)
    height = dot(point - at - shift * fraction, figure.up) - figure.feet
    footing = upward >= figure.level or (
        upward > UPRIGHT
        and height <= figure.step_height
        and _is_ledge(figure, figure.obstacles[first], point)
    )
    return Stop(fraction, first, point, normal, footing)
