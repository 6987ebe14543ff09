"""The few constraints that every joint is made of."""

import math
from typing import NamedTuple

from ..geometry.plane import ZERO, clamp, cross, dot, left_of, rotate, unit
from ..jit import Int32, Record, inlined_kernel, kernel
from ..vector import Vec2
from .integration import Awake, Speed
from .tuning import RIGID, Softness

WARM_START, PUSH, RELAX = range(3)  # the passes of a sub-step


class Way(NamedTuple):
    """One way in which two bodies can move against each other: a row of the Jacobian."""

    direction: Vec2
    lever_a: float
    lever_b: float
    position: float


class Grip(Record):
    """The two anchors, at one moment."""

    arm_a: Vec2  # from each centre to its anchor
    arm_b: Vec2
    apart: Vec2
    axis: Vec2
    angle: float


class Tie(Record):
    """A joint for the length of a step. A plain hinge needs nothing else."""

    slot: Int32
    row_a: Int32
    row_b: Int32
    plain: bool
    restrained: bool
    inverse_mass_a: float
    inverse_mass_b: float
    inverse_inertia_a: float
    inverse_inertia_b: float
    pin: Vec2  # the impulse
    pin_mass_x: Vec2  # the columns of the inverse of K
    pin_mass_y: Vec2
    now: Grip
    start: Grip  # but `apart` is from centre to centre


@inlined_kernel
def follow(tie: Tie, awake: Awake) -> None:
    """Bring the grip up to date with the motion so far this step."""
    a, b, start, now = awake.drifts[tie.row_a], awake.drifts[tie.row_b], tie.start, tie.now
    arm_a, arm_b = rotate(a.rotation, start.arm_a), rotate(b.rotation, start.arm_b)
    now.arm_a, now.arm_b = arm_a, arm_b
    now.apart = start.apart + (b.shift - a.shift) + (arm_b - arm_a)
    if not tie.plain:
        now.axis = rotate(a.rotation, start.axis)
        now.angle = start.angle + awake.progress[tie.row_b].turn - awake.progress[tie.row_a].turn
    give_a, give_b = arm_a * tie.inverse_inertia_a, arm_b * tie.inverse_inertia_b
    linear = tie.inverse_mass_a + tie.inverse_mass_b
    xx = linear + give_a.y * arm_a.y + give_b.y * arm_b.y
    xy = give_a.x * arm_a.y + give_b.x * arm_b.y
    yy = linear + give_a.x * arm_a.x + give_b.x * arm_b.x
    scale = 1 / (xx * yy - xy * xy)
    tie.pin_mass_x, tie.pin_mass_y = Vec2(yy, xy) * scale, Vec2(xy, xx) * scale


@kernel
def turning(grip: Grip) -> Way:
    return Way(ZERO, 1.0, 1.0, grip.angle)


@kernel
def sliding(grip: Grip, direction: Vec2) -> Way:
    """The direction is fixed in a, so a's lever reaches all the way to b's anchor."""
    lever_a = cross(grip.arm_a + grip.apart, direction)
    return Way(direction, lever_a, cross(grip.arm_b, direction), dot(grip.apart, direction))


@inlined_kernel
def _apply(tie: Tie, a: Speed, b: Speed, linear: Vec2, angular_a: float, angular_b: float) -> None:
    a.linear -= linear * tie.inverse_mass_a
    b.linear += linear * tie.inverse_mass_b
    a.angular -= angular_a * tie.inverse_inertia_a
    b.angular += angular_b * tie.inverse_inertia_b


@kernel
def solve_way(
    tie: Tie,
    a: Speed,
    b: Speed,
    way: Way,
    stage: int,
    so_far: float,
    wanted: float,
    soft: Softness,
    least: float,
    most: float,
) -> float:
    """Bring the speed along `way` towards `wanted`. Returns the sub-step's impulse so far."""
    total = change = so_far
    if stage != WARM_START:
        inverse = (tie.inverse_mass_a + tie.inverse_mass_b) * dot(way.direction, way.direction)
        inverse += tie.inverse_inertia_a * way.lever_a * way.lever_a
        inverse += tie.inverse_inertia_b * way.lever_b * way.lever_b
        speed = (
            dot(b.linear - a.linear, way.direction)
            + b.angular * way.lever_b
            - a.angular * way.lever_a
        )
        needed = (wanted - speed) / inverse if inverse > 0 else -so_far
        total = clamp(so_far + soft.mass_scale * needed - soft.impulse_scale * so_far, least, most)
        change = total - so_far
    _apply(tie, a, b, way.direction * change, way.lever_a * change, way.lever_b * change)
    return total


@kernel
def hold(
    tie: Tie, a: Speed, b: Speed, way: Way, stage: int, so_far: float, at: float, soft: Softness
) -> float:
    wanted = soft.bias_rate * (at - way.position)
    return solve_way(tie, a, b, way, stage, so_far, wanted, soft, -math.inf, math.inf)


@kernel
def limit(
    tie: Tie,
    a: Speed,
    b: Speed,
    way: Way,
    stage: int,
    so_far: float,
    at: float,
    side: float,
    soft: Softness,
    h: float,
) -> float:
    """Keep the position above `at` (`side` 1) or below it (-1). Like a contact, it looks ahead."""
    if math.isinf(at):
        return 0.0
    inside = (way.position - at) * side > 0
    wanted = (at - way.position) * (1 / h if inside else soft.bias_rate)
    least, most = (0.0, math.inf) if side > 0 else (-math.inf, 0.0)
    return solve_way(tie, a, b, way, stage, so_far, wanted, RIGID if inside else soft, least, most)


@inlined_kernel
def pin(tie: Tie, a: Speed, b: Speed, stage: int, soft: Softness, most: float) -> None:
    """Hold the anchors together, both directions at once: solves `K impulse = -speed`."""
    change, grip = tie.pin, tie.now
    if stage != WARM_START:
        swing = left_of(grip.arm_b) * b.angular - left_of(grip.arm_a) * a.angular
        excess = b.linear - a.linear + grip.apart * soft.bias_rate + swing
        needed = tie.pin_mass_x * excess.x + tie.pin_mass_y * excess.y
        change = needed * -soft.mass_scale - tie.pin * soft.impulse_scale
        total = tie.pin + change
        if most < math.inf and dot(total, total) > most * most:
            total = unit(total) * most
            change = total - tie.pin
        tie.pin = total
    _apply(tie, a, b, change, cross(grip.arm_a, change), cross(grip.arm_b, change))
