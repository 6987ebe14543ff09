"""A character's own move: steer, slide, and find the ground."""

import math
from typing import NamedTuple

from ..dynamics.bodies import DYNAMIC, Columns
from ..jit import Array, entry, kernel
from ..limits import MAX_COORDINATE, MAX_SPEED
from ..math.plane import ZERO, clamp, dot, left_of, limited, rotate, unrotate
from ..vector import Vec2
from .cast import Stop
from .collide_and_slide import NOBODY, Slide, along, find_ground, glide, nothing, over, stride
from .collider import FEELER, CharacterCollider, obstacle_at
from .state import CharacterRow, after_falling, after_jumping, steered

_SIDEWAYS = 0.25  # A wall is to one side if its normal has more than this along `right`.


class Plan(NamedTuple):
    shift: Vec2
    velocity: Vec2  # its own, at the end of the step
    drift: Vec2  # what the ground adds, or added as it left
    grounded: bool


@kernel
def _plan(figure: CharacterCollider, walker: CharacterRow, velocity: Vec2, dt: float) -> Plan:
    """The move that it would make if nothing were in the way."""
    up, right, gravity = figure.up, figure.right, figure.gravity
    riding, velocity = walker.ground != 0, velocity - walker.carried
    drift = figure.carry / dt if riding else walker.carried
    if riding and dot(velocity, up) > figure.slack and not walker.jump_asked:  # thrown by the game
        walker.ground, walker.coyote_left, walker.air_jumps_used = 0, 0.0, 0
    own = steered(walker, Vec2(dot(velocity, right), dot(velocity, up)), gravity == 0, dt)
    across, rise = right * own.x, after_jumping(walker, own.y, gravity, dt)
    if gravity == 0:
        return Plan((across + up * rise) * dt, across + up * rise, ZERO, False)
    if walker.ground and not walker.jumped:
        return Plan(over(figure, across * dt, walker.ground_normal), across, drift, True)
    if riding:  # a rising lift adds to a jump; a sinking one takes nothing
        rise += max(dot(drift, up), 0.0)
    after, drift = after_falling(walker, rise, gravity, dt), along(drift, up)
    mean = across + up * ((rise + after) / 2) + (ZERO if riding else drift)  # the exact parabola
    return Plan(mean * dt, across + up * after, drift, False)


@kernel
def _stopped(figure: CharacterCollider, index: int, normal: Vec2, velocity: Vec2) -> Vec2:
    """What is left of `velocity` after meeting an obstacle. A dynamic one is to be pushed."""
    if index < 0:
        return velocity
    obstacle, giving = obstacle_at(figure, index), 0.0
    if obstacle.kind == DYNAMIC:
        giving = min(dot(obstacle.velocity, normal), 0.0)
        obstacle.shove = normal * min(dot(velocity - obstacle.velocity, normal), 0.0)
    return velocity - normal * min(dot(velocity, normal) - giving, 0.0)


@kernel
def _hindered(figure: CharacterCollider, plan: Plan, slide: Slide) -> Plan:
    """Under gravity a wall takes only speed across, and a ceiling adds none downward."""
    up, wall, drift = figure.up, slide.wall, plan.drift
    velocity = _stopped(figure, slide.ceiling.which, slide.ceiling.normal, plan.velocity)
    if figure.gravity == 0:
        return Plan(plan.shift, _stopped(figure, wall.which, wall.normal, velocity), drift, False)
    rise = max(dot(velocity, up), min(dot(plan.velocity, up), 0.0))
    facing = figure.right if dot(wall.normal, figure.right) > 0 else -figure.right
    velocity = _stopped(figure, wall.which, facing, along(velocity, up)) + up * rise
    if wall.which >= 0 and not plan.grounded and dot(drift, facing) < 0:
        drift = ZERO
    return Plan(plan.shift, velocity, drift, plan.grounded)


@kernel
def _lean(figure: CharacterCollider, wall: Stop, lost: Vec2) -> Vec2:
    """The speed that a dynamic wall took. `shove` cuts it down to what the force allows."""
    if wall.which < 0 or obstacle_at(figure, wall.which).kind != DYNAMIC:
        return ZERO
    return Vec2(dot(lost, figure.right), dot(lost, figure.up) if figure.gravity == 0 else 0.0)


@kernel
def _cling(
    figure: CharacterCollider, plan: Plan, slide: Slide, start: Vec2, upward: float
) -> float:
    """How far down it follows a floor whose normal has `upward` along `up`.

    That is a step, what it overshot a crest by, and the floor's own fall: so it holds to any
    hill, yet runs off a ledge.
    """
    if not (plan.grounded or slide.landed):
        return FEELER * figure.slack
    moved, upward = slide.at - start, clamp(upward, figure.level, 1.0)
    fall = abs(dot(moved, figure.right)) * math.sqrt(1 - upward * upward) / upward
    return FEELER * figure.slack + figure.step_height + max(dot(moved, figure.up), 0.0) + fall


@kernel
def _settle(figure: CharacterCollider, walker: CharacterRow, plan: Plan, ground: Stop) -> Vec2:
    """Note what it stands on, and return its velocity in the world."""
    velocity, drift = plan.velocity, plan.drift
    walker.ground, walker.ground_normal, walker.belt, figure.underfoot = 0, ZERO, ZERO, -1
    if ground.footing:
        below, figure.underfoot = obstacle_at(figure, ground.which), ground.which
        walker.ground, walker.ground_normal = below.entity, ground.normal
        walker.anchor = unrotate(below.rotation, ground.point - below.origin)
        walker.foothold = below.origin + rotate(below.rotation, walker.anchor)
        walker.belt = left_of(ground.normal) * -below.surface_speed
        velocity, drift = along(velocity, figure.up), drift if plan.grounded else ZERO
    elif plan.grounded:
        velocity, drift = velocity + drift - along(drift, figure.up), along(drift, figure.up)
    walker.carried = limited(drift, MAX_SPEED)
    return limited(velocity + drift, MAX_SPEED)


@entry
def move(
    figures: Array[CharacterCollider], walkers: Array[CharacterRow], columns: Columns, dt: float
) -> None:
    for figure in figures:
        walker = walkers[figure.slot]
        pose, motion = columns.poses[figure.slot], columns.motions[figure.slot]
        plan, ground = _plan(figure, walker, motion.linear, dt), nothing()
        if figure.gravity == 0:
            slide = glide(figure, pose.position, plan.shift, NOBODY)
        else:
            slide = stride(figure, pose.position, plan.shift, plan.grounded)
        unhindered, plan, at = plan.velocity, _hindered(figure, plan, slide), slide.at
        walker.lean = _lean(figure, slide.wall, unhindered - plan.velocity)
        if figure.gravity > 0 and dot(plan.velocity, figure.up) <= figure.slack:
            depth = _cling(figure, plan, slide, pose.position, figure.level)
            ground = find_ground(figure, at, depth)
            drop = depth * ground.fraction
            if drop > _cling(figure, plan, slide, pose.position, dot(ground.normal, figure.up)):
                ground = nothing()
            elif ground.footing and drop > figure.slack / 4:  # else rounding would make it creep
                at -= figure.up * drop
        side = dot(slide.wall.normal, figure.right)
        walker.wall = int(side < -_SIDEWAYS) - int(side > _SIDEWAYS)
        pose.position = limited(at, MAX_COORDINATE)
        motion.linear = _settle(figure, walker, plan, ground)
