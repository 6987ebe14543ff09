"""Collide and slide, with slopes, steps and ledges (Kasper Fauerby, "Improved Collision detection
and Response", 2003; the step is tried as in Quake: up, across, down).
"""

import math
from typing import NamedTuple

from ..dynamics.bodies import DYNAMIC, STATIC
from ..geometry.plane import ZERO, dot, left_of, length, unit
from ..jit import kernel
from ..vector import Vec2
from .casting import UPRIGHT, Figure, Stop, cast, faces, gap_to, is_one_way, within

_MOST_SLIDES = 8  # in one move; a floor that bends more often than this slows the character
_PUSHES = 4  # to leave overlaps, each of at most a quarter of the character's size
_ESCAPES = 16  # distances tried on each side of a character that is buried
_CLIP = 0.25  # of its width: a head that clips a corner by less than this slips round it
NOBODY = 0


class Slide(NamedTuple):
    at: Vec2
    wall: Stop  # the last that was in the way across, if any
    ceiling: Stop
    landed: bool


@kernel
def nothing() -> Stop:
    return Stop(1.0, -1, ZERO, ZERO, False)


@kernel
def along(v: Vec2, normal: Vec2) -> Vec2:
    """`v` without its part along `normal`."""
    return v - normal * dot(v, normal)


@kernel
def over(figure: Figure, shift: Vec2, normal: Vec2) -> Vec2:
    """The way over a floor that gets as far across as `shift` does."""
    across = dot(shift, left_of(figure.up))
    return left_of(normal) * (across / max(dot(normal, figure.up), figure.level))


@kernel
def _step_up(figure: Figure, at: Vec2, across: Vec2) -> tuple[Vec2, float]:
    """Where a step up ends, and the fraction of `across` gone: 0 if there is no step."""
    lift = figure.up * (figure.step_height + figure.slack)
    lift *= cast(figure, at, lift, NOBODY).fraction
    gone = cast(figure, at + lift, across, NOBODY).fraction
    above = at + lift + across * gone
    down = cast(figure, above, -lift, NOBODY)
    height = dot(down.point - at, figure.up) - figure.feet
    fits = down.index < 0 or (down.footing and height <= figure.step_height + 4 * figure.slack)
    if not fits or gone * length(across) <= 4 * figure.slack:
        return at, 0.0
    return above - lift * down.fraction, gone


@kernel
def _slip_round(figure: Figure, at: Vec2, rest: Vec2, stop: Stop) -> Vec2:
    """The way aside that clears the corner of a ceiling, or ZERO."""
    obstacle = figure.obstacles[stop.index]
    to_left = obstacle.low.x - at.x - figure.high.x
    to_right = obstacle.high.x - at.x - figure.low.x
    aside = Vec2(to_left if -to_left < to_right else to_right, 0.0)
    if figure.up.x != 0 or abs(aside.x) > _CLIP * (figure.high.x - figure.low.x):
        return ZERO
    if aside.x * rest.x < 0 or cast(figure, at, aside, NOBODY).index >= 0:
        return ZERO
    return aside if cast(figure, at + aside, figure.up * length(rest), NOBODY).index < 0 else ZERO


@kernel
def glide(figure: Figure, at: Vec2, rest: Vec2, ignored: int) -> Slide:
    """Move with no regard to gravity. Every surface is a wall; `ceiling` is the one before."""
    last = before = nothing()
    for _ in range(_MOST_SLIDES):
        stop = cast(figure, at, rest, ignored)
        at += rest * stop.fraction
        if stop.index < 0:
            break
        before, last = last, stop
        rest = along(rest * (1 - stop.fraction), stop.normal)
        if dot(rest, before.normal) < -figure.slack:
            break
    return Slide(at, last, before, False)


@kernel
def stride(figure: Figure, at: Vec2, rest: Vec2, grounded: bool) -> Slide:
    """Move under gravity: floors keep the speed across, and walls keep the speed up or down."""
    up, wall, ceiling, landed = figure.up, nothing(), nothing(), False
    for _ in range(_MOST_SLIDES):
        if length(rest) <= figure.slack:
            break
        stop = cast(figure, at, rest, NOBODY)
        at, rest = at + rest * stop.fraction, rest * (1 - stop.fraction)
        if stop.index < 0:
            break
        upward = dot(stop.normal, up)
        if stop.footing:
            rest, landed = over(figure, rest, stop.normal), True
        elif grounded or landed:
            at, gone = _step_up(figure, at, along(rest, up))
            if gone == 0:
                wall = stop
            rest = along(rest, up) * (1 - gone if gone else 0.0)
        elif upward < -UPRIGHT:
            aside = _slip_round(figure, at, rest, stop) if dot(rest, up) > 0 else ZERO
            if aside.x == 0:
                ceiling, rest = stop, along(rest, stop.normal)
            at += aside
        else:
            wall, rest = stop, up * dot(rest, up)
            if dot(rest, stop.normal) < 0:
                rest = along(rest, stop.normal)
    return Slide(at, wall, ceiling, landed)


@kernel
def find_ground(figure: Figure, at: Vec2, depth: float) -> Stop:
    """What lies within `depth` below. Being wedged against a steep face counts as footing."""
    stop = cast(figure, at, figure.up * -depth, NOBODY)
    if stop.index < 0 or stop.footing:
        return stop
    downhill = unit(along(-figure.up, stop.normal)) * (100 * figure.slack)
    wedged = cast(figure, at - figure.up * (depth * stop.fraction), downhill, NOBODY).index >= 0
    return Stop(stop.fraction, stop.index, stop.point, figure.up, wedged)


@kernel
def _deepest(figure: Figure, at: Vec2, velocity: Vec2, ground: int, dt: float) -> tuple[int, Vec2]:
    """The obstacle that most needs leaving, or -1, and the way out of it."""
    depth, deepest, normal = figure.slack / 2, -1, ZERO
    for index in range(len(figure.obstacles)):
        obstacle = figure.obstacles[index]
        if not within(figure, obstacle, at, ZERO):
            continue
        gap = gap_to(figure, obstacle, at)
        if -gap.rank <= depth or (
            obstacle.kind == DYNAMIC and dot(gap.normal, figure.up) < figure.level
        ):
            continue  # a body that is not underfoot gives way instead
        if is_one_way(obstacle):  # it lifts only what it has just risen or tilted into
            risen = 2 * dt * dot(obstacle.velocity, gap.normal) + 4 * figure.slack
            if obstacle.entity == ground and obstacle.kind != STATIC:
                risen = max(risen, 0.05 * (figure.high.y - figure.low.y))
            elif dot(velocity - obstacle.velocity, gap.normal) > 0:
                continue
            if figure.dropping or -gap.rank > risen or not faces(obstacle, gap.normal):
                continue
        depth, deepest, normal = -gap.rank, index, gap.normal
    return deepest, normal * depth


@kernel
def come_clear(
    figure: Figure, start: Vec2, velocity: Vec2, ground: int, dt: float
) -> tuple[Vec2, bool]:
    """Leave whatever has moved into the figure, and say whether it is crushed instead."""
    at, size, buried = start, length(figure.high - figure.low), False
    for pushes in range(_PUSHES + 1):
        index, way = _deepest(figure, at, velocity, ground, dt)
        if index < 0:
            return at, False
        obstacle = figure.obstacles[index]
        if pushes < _PUSHES:
            at = glide(figure, at, way * min(1.0, size / _PUSHES / length(way)), NOBODY).at
        elif obstacle.kind == DYNAMIC or is_one_way(obstacle) or length(way) < size / 100:
            return at, False
        else:
            buried = obstacle.kind == STATIC
    for tried in range(_ESCAPES if buried else 0):  # deep in tiles, each one's way out is another
        way = figure.up * (size * (tried + 1) / _ESCAPES)
        for _ in range(4):
            if _deepest(figure, start + way, velocity, ground, dt)[0] < 0:
                return start + way * (1 - cast(figure, start + way, -way, NOBODY).fraction), False
            way = left_of(way)
    return at, True


@kernel
def steepness(figure: Figure) -> float:
    """The rise of the steepest floor, for each unit across."""
    return math.sqrt(1 - figure.level * figure.level) / figure.level
