"""Collide and slide, with slopes, steps and ledges (Kasper Fauerby, "Improved Collision detection
and Response", 2003; the step is tried as in Quake: up, across, down).
"""

from typing import NamedTuple

from ..jit import kernel
from ..math.plane import ZERO, dot, left_of, length, unit
from ..vector import Vec2
from .cast import UPRIGHT, Stop, cast
from .collider import FEELER, FLUSH, CharacterCollider, obstacle_at

_MOST_SLIDES = 8  # in one move; a floor that bends more often than this slows the character
_CLIP = 0.25  # of its width: a head that clips a corner by less than this slips round it
NOBODY = 0  # for `ignored`: no entity has this id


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
def over(figure: CharacterCollider, shift: Vec2, normal: Vec2) -> Vec2:
    """The way over a floor that gets as far across as `shift` does."""
    across = dot(shift, left_of(figure.up))
    return left_of(normal) * (across / max(dot(normal, figure.up), figure.level))


@kernel
def _step_up(figure: CharacterCollider, at: Vec2, across: Vec2) -> tuple[Vec2, float]:
    """Where a step up ends, and the fraction of `across` gone: 0 if there is no step."""
    lift = figure.up * (figure.step_height + figure.slack)
    lift *= cast(figure, at, lift, NOBODY).fraction
    gone = cast(figure, at + lift, across, NOBODY).fraction
    above = at + lift + across * gone
    down = cast(figure, above, -lift, NOBODY)
    height = dot(down.point - at, figure.up) - figure.feet
    flush = FLUSH * figure.slack
    fits = down.which < 0 or (down.footing and height <= figure.step_height + flush)
    if not fits or gone * length(across) <= flush:
        return at, 0.0
    return above - lift * down.fraction, gone


@kernel
def _slip_round(figure: CharacterCollider, at: Vec2, rest: Vec2, stop: Stop) -> Vec2:
    """The way aside that clears the corner of a ceiling, or ZERO."""
    obstacle = obstacle_at(figure, stop.which)
    to_left = obstacle.low.x - at.x - figure.high.x
    to_right = obstacle.high.x - at.x - figure.low.x
    aside = Vec2(to_left if -to_left < to_right else to_right, 0.0)
    if figure.up.x != 0 or abs(aside.x) > _CLIP * (figure.high.x - figure.low.x):
        return ZERO
    if aside.x * rest.x < 0 or cast(figure, at, aside, NOBODY).which >= 0:
        return ZERO
    return aside if cast(figure, at + aside, figure.up * length(rest), NOBODY).which < 0 else ZERO


@kernel
def glide(figure: CharacterCollider, at: Vec2, rest: Vec2, ignored: int) -> Slide:
    """Move with no regard to gravity. Every surface is a wall; `ceiling` is the one before."""
    last = before = nothing()
    for _ in range(_MOST_SLIDES):
        stop = cast(figure, at, rest, ignored)
        at += rest * stop.fraction
        if stop.which < 0:
            break
        before, last = last, stop
        rest = along(rest * (1 - stop.fraction), stop.normal)
        if dot(rest, before.normal) < -figure.slack:
            break
    return Slide(at, last, before, False)


@kernel
def stride(figure: CharacterCollider, at: Vec2, rest: Vec2, grounded: bool) -> Slide:
    """Move under gravity: floors keep the speed across, and walls keep the speed up or down."""
    up, wall, ceiling, landed = figure.up, nothing(), nothing(), False
    for _ in range(_MOST_SLIDES):
        if length(rest) <= figure.slack:
            break
        stop = cast(figure, at, rest, NOBODY)
        at, rest = at + rest * stop.fraction, rest * (1 - stop.fraction)
        if stop.which < 0:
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
def find_ground(figure: CharacterCollider, at: Vec2, depth: float) -> Stop:
    """What lies within `depth` below. Being wedged against a steep face counts as footing."""
    stop = cast(figure, at, figure.up * -depth, NOBODY)
    if stop.which < 0 or stop.footing:
        return stop
    downhill = unit(along(-figure.up, stop.normal)) * (FEELER * figure.slack)
    wedged = cast(figure, at - figure.up * (depth * stop.fraction), downhill, NOBODY).which >= 0
    return Stop(stop.fraction, stop.which, stop.point, figure.up, wedged)
