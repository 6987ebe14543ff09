"""A character's record, and what the wishes in it do to its velocity.

Velocities here are in the character's own frame: x to its right, y against gravity.
"""

import math
from typing import NamedTuple

from ..jit import Record, kernel
from ..math.plane import clamp, dot, length
from ..vector import Vec2

UNSET = -1.0  # stands for a default that depends on the world's units
JUMP_HEIGHT = 2.25  # m. Clears two tiles of a metre.
STEP_HEIGHT = 0.25  # m
PUSH_FORCE = 60.0  # N. Shifts 3 kg at the default friction, under three times Earth's gravity.
DROP_TIME = 0.1  # s. Enough to fall clear of a one-way surface under any usual gravity.
_INSTANT = 1e-9  # s; keeps rounding from adding a step to a timer


class CharacterRow(Record):
    """The layout of the Character component, and the whole of a character's state."""

    run: float
    run_y: float
    jump_height: float
    jump_cut: float
    air_jumps: int
    coyote_time: float
    jump_buffer: float
    acceleration: float
    air_acceleration: float
    gravity_scale: float
    fall_scale: float
    max_fall_speed: float
    max_slope: float
    step_height: float
    push_force: float
    mass: float
    jump_asked: bool  # this and the next two are written by the game
    jump_released: bool
    drop_asked: bool
    jumped: bool  # in the last step
    rising: bool  # from a jump that can still be cut short
    crushed: bool
    wall: int  # -1, 0 or 1: the side on which it was stopped
    ground: int  # the entity stood on, or 0
    ground_normal: Vec2
    foothold: Vec2  # where it touched the ground, in the world
    anchor: Vec2  # the same point in the ground's frame
    belt: Vec2  # the velocity of the ground's surface over the ground itself
    carried: Vec2  # the part of its Velocity that it has from the ground
    lean: Vec2  # the speed that it has just given to a body, in its own frame
    air_jumps_used: int
    coyote_left: float
    buffer_left: float
    drop_left: float


class Setting(NamedTuple):
    """What is the same for every character in a step."""

    dt: float
    metre: float
    gravity: float  # its strength
    up: Vec2
    body_gravity: Vec2  # what the physics will add to bodies


@kernel
def fill_defaults(walker: CharacterRow, metre: float) -> None:
    if walker.jump_height == UNSET:
        walker.jump_height = JUMP_HEIGHT * metre
    if walker.step_height == UNSET:
        walker.step_height = STEP_HEIGHT * metre
    if walker.push_force == UNSET:
        walker.push_force = PUSH_FORCE * metre


@kernel
def take_off_speed(walker: CharacterRow, gravity: float) -> float:
    return math.sqrt(2 * gravity * walker.jump_height)


@kernel
def steered(walker: CharacterRow, velocity: Vec2, weightless: bool, dt: float) -> Vec2:
    """`velocity`, brought towards the one that the game asks for.

    While it pushes, it goes on from the speed that it gave the body. Going on from what friction
    has left of that, it could never speed up with an acceleration below friction's.
    """
    if dot(walker.lean, Vec2(walker.run, walker.run_y)) > 0:
        velocity += walker.lean
    rate = walker.acceleration if weightless or walker.ground else walker.air_acceleration
    wanted = Vec2(walker.run, walker.run_y if weightless else velocity.y)
    change = length(wanted - velocity)
    return wanted if change <= rate * dt else velocity + (wanted - velocity) * (rate * dt / change)


@kernel
def after_jumping(walker: CharacterRow, rise: float, gravity: float, dt: float) -> float:
    """The upward speed, once the timers have run and any jump has been made or cut short."""
    if walker.ground:
        walker.coyote_left, walker.air_jumps_used = walker.coyote_time, 0
    if walker.jump_asked:
        walker.buffer_left = walker.jump_buffer
    wanted = gravity > 0 and (walker.jump_asked or walker.buffer_left > _INSTANT)
    footed = walker.ground != 0 or walker.coyote_left > _INSTANT
    walker.jumped = wanted and (footed or walker.air_jumps_used < walker.air_jumps)
    if not walker.ground:
        walker.coyote_left = max(walker.coyote_left - dt, 0.0)
    if not walker.jump_asked:
        walker.buffer_left = max(walker.buffer_left - dt, 0.0)
    if walker.jumped:
        rise = max(rise, take_off_speed(walker, gravity))
        walker.air_jumps_used += not footed
        walker.rising, walker.coyote_left, walker.buffer_left = True, 0.0, 0.0
    if walker.rising and (walker.jump_released or rise <= 0):
        rise, walker.rising = min(rise, rise * walker.jump_cut), False
    walker.drop_left = DROP_TIME if walker.drop_asked else max(walker.drop_left - dt, 0.0)
    walker.jump_asked = walker.drop_asked = False
    return rise


@kernel
def after_falling(walker: CharacterRow, rise: float, gravity: float, dt: float) -> float:
    pull = gravity * (walker.fall_scale if rise <= 0 else 1.0)
    return clamp(rise - pull * dt, -walker.max_fall_speed, math.inf)
