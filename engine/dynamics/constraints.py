"""The few constraints that every joint is made of."""

import math
from typing import NamedTuple

from ..geometry.plane import ZERO, clamp, cross, dot, left_of, rotate, unit
from ..jit import inlined_kernel, kernel
from ..vector import Vec2
from .integration import Awake, Speed
from .joints import Start
from .tuning import RIGID, Softness

WARM_START, PUSH, RELAX = range(3)  # the passes of a sub-step


class Way(NamedTuple):
    """One way in which two bodies can move against each other: a row of the Jacobian."""

    direction: Vec2
    lever_a: float
    lever_b: float
    position: float


class Grip(NamedTuple):
    """The two anchors, as they are in this sub-step."""

    arm_a: Vec2
    arm_b: Vec2
    apart: Vec2
    axis: Vec2
    angle: float


@inlined_kernel
def grip_now(start: Start, awake: Awake) -> Grip:
    a, b = awake.drifts[start.row_a], awake.drifts[start.row_b]
    arm_a, arm_b = rotate(a.rotation, start.arm_a), rotate(b.rotation, start.arm_b)
    apart = start.offset + (b.shift - a.shift) + (arm_b - arm_a)
    angle = start.angle + awake.progress[start.row_b].turn - awake.progress[start.row_a].turn
    return Grip(arm_a, arm_b, apart, rotate(a.rotation, start.axis), angle)


@kernel
def turning(grip: Grip) -> Way:
    return Way(ZERO, 1.0, 1.0, grip.angle)


@kernel
def sliding(grip: Grip, direction: Vec2) -> Way:
    """The direction is fixed in a, so a's lever reaches all the way to b's anchor."""
    lever_a = cross(grip.arm_a + grip.apart, direction)
    return Way(direction, lever_a, cross(grip.arm_b, direction), dot(grip.apart, direction))


@inlined_kernel
def _apply(
    start: Start, a: Speed, b: Speed, linear: Vec2, angular_a: float, angular_b: float
) -> None:
    a.linear -= linear * start.inverse_mass_a
    b.linear += linear * start.inverse_mass_b
    a.angular -= angular_a * start.inverse_inertia_a
    b.angular += angular_b * start.inverse_inertia_b


@kernel
def solve_way(
    start: Start,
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
        inverse = (start.inverse_mass_a + start.inverse_mass_b) * dot(way.direction, way.direction)
        inverse += start.inverse_inertia_a * way.lever_a * way.lever_a
        inverse += start.inverse_inertia_b * way.lever_b * way.lever_b
        speed = (
            dot(b.linear - a.linear, way.direction)
            + b.angular * way.lever_b
            - a.angular * way.lever_a
        )
        needed = (wanted - speed) / inverse if inverse > 0 else -so_far
        total = clamp(so_far + soft.mass_scale * needed - soft.impulse_scale * so_far, least, most)
        change = total - so_far
    _apply(start, a, b, way.direction * change, way.lever_a * change, way.lever_b * change)
    return total


@kernel
def hold(
    start: Start, a: Speed, b: Speed, way: Way, stage: int, so_far: float, at: float, soft: Softness
) -> float:
    wanted = soft.bias_rate * (at - way.position)
    return solve_way(start, a, b, way, stage, so_far, wanted, soft, -math.inf, math.inf)


@kernel
def limit(
    start: Start,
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
    return solve_way(
        start, a, b, way, stage, so_far, wanted, RIGID if inside else soft, least, most
    )


@inlined_kernel
def pin(
    start: Start,
    a: Speed,
    b: Speed,
    grip: Grip,
    stage: int,
    so_far: Vec2,
    soft: Softness,
    most: float,
) -> Vec2:
    """Hold the anchors together, both directions at once: solves `K impulse = -speed`."""
    total = change = so_far
    if stage != WARM_START:
        swing_a, swing_b = left_of(grip.arm_a), left_of(grip.arm_b)
        give_a, give_b = swing_a * start.inverse_inertia_a, swing_b * start.inverse_inertia_b
        linear = start.inverse_mass_a + start.inverse_mass_b
        xx = linear + give_a.x * swing_a.x + give_b.x * swing_b.x
        xy = give_a.x * swing_a.y + give_b.x * swing_b.y
        yy = linear + give_a.y * swing_a.y + give_b.y * swing_b.y
        speed = (
            b.linear
            - a.linear
            + swing_b * b.angular
            - swing_a * a.angular
            + grip.apart * soft.bias_rate
        )
        needed = Vec2(xy * speed.y - yy * speed.x, xy * speed.x - xx * speed.y) * (
            1 / (xx * yy - xy * xy)
        )
        total = so_far + needed * soft.mass_scale - so_far * soft.impulse_scale
        if dot(total, total) > most * most:
            total = unit(total) * most
        change = total - so_far
    _apply(start, a, b, change, cross(grip.arm_a, change), cross(grip.arm_b, change))
    return total
