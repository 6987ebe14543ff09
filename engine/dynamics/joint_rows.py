"""The few constraints that every joint is made of."""

import math
from typing import NamedTuple

from ..jit import Record, inlined_kernel, kernel
from ..math.plane import ZERO, clamp, cross, dot, left_of, rotate
from ..vector import Vec2
from .integration import Drift, Speed
from .stages import WARM_START
from .tuning import RIGID, Softness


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


class Pair(Record):
    """A joint's two bodies, and the pin that may hold their anchors together."""

    inverse_mass_a: float
    inverse_mass_b: float
    inverse_inertia_a: float
    inverse_inertia_b: float
    impulse: Vec2  # the pin's
    mass_x: Vec2  # the columns of the inverse of the pin's K
    mass_y: Vec2
    now: Grip
    start: Grip  # but `apart` is from centre to centre


@inlined_kernel
def follow(pair: Pair, a: Drift, b: Drift) -> None:
    """Bring the grip up to date with the motion so far this step."""
    start, now = pair.start, pair.now
    arm_a, arm_b = rotate(a.rotation, start.arm_a), rotate(b.rotation, start.arm_b)
    now.arm_a, now.arm_b = arm_a, arm_b
    now.apart = start.apart + (b.shift - a.shift) + (arm_b - arm_a)
    # K is scaled by the linear term, or in float32 its determinant could overflow.
    mass = 1 / (pair.inverse_mass_a + pair.inverse_mass_b)
    give_a, give_b = (
        arm_a * (pair.inverse_inertia_a * mass),
        arm_b * (pair.inverse_inertia_b * mass),
    )
    xx = 1 + give_a.y * arm_a.y + give_b.y * arm_b.y
    xy = give_a.x * arm_a.y + give_b.x * arm_b.y
    yy = 1 + give_a.x * arm_a.x + give_b.x * arm_b.x
    # The determinant, xx * yy - xy * xy, as a sum that cannot cancel.
    scale = mass / (xx + yy - 1 + cross(give_a, arm_b) * cross(arm_a, give_b))
    pair.mass_x, pair.mass_y = Vec2(yy, xy) * scale, Vec2(xy, xx) * scale


@kernel
def turning(angle: float) -> Way:
    return Way(ZERO, 1.0, 1.0, angle)


@kernel
def sliding(grip: Grip, direction: Vec2) -> Way:
    """The direction is fixed in a, so a's lever reaches all the way to b's anchor."""
    lever_a = cross(grip.arm_a + grip.apart, direction)
    return Way(direction, lever_a, cross(grip.arm_b, direction), dot(grip.apart, direction))


@inlined_kernel
def _apply(
    pair: Pair, a: Speed, b: Speed, linear: Vec2, angular_a: float, angular_b: float
) -> None:
    a.linear -= linear * pair.inverse_mass_a
    b.linear += linear * pair.inverse_mass_b
    a.angular -= angular_a * pair.inverse_inertia_a
    b.angular += angular_b * pair.inverse_inertia_b


@kernel
def solve_way(
    pair: Pair,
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
        inverse = (pair.inverse_mass_a + pair.inverse_mass_b) * dot(way.direction, way.direction)
        inverse += pair.inverse_inertia_a * way.lever_a * way.lever_a
        inverse += pair.inverse_inertia_b * way.lever_b * way.lever_b
        speed = (
            dot(b.linear - a.linear, way.direction)
            + b.angular * way.lever_b
            - a.angular * way.lever_a
        )
        needed = (wanted - speed) / inverse if inverse > 0 else -so_far
        total = clamp(so_far + soft.mass_scale * needed - soft.impulse_scale * so_far, least, most)
        change = total - so_far
    _apply(pair, a, b, way.direction * change, way.lever_a * change, way.lever_b * change)
    return total


@kernel
def hold(
    pair: Pair, a: Speed, b: Speed, way: Way, stage: int, so_far: float, at: float, soft: Softness
) -> float:
    wanted = soft.bias_rate * (at - way.position)
    return solve_way(pair, a, b, way, stage, so_far, wanted, soft, -math.inf, math.inf)


@kernel
def limit(
    pair: Pair,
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
    return solve_way(pair, a, b, way, stage, so_far, wanted, RIGID if inside else soft, least, most)


@inlined_kernel
def pin_change(pair: Pair, a: Speed, b: Speed, soft: Softness) -> Vec2:
    """To hold the anchors together, both directions at once: solves `K impulse = -speed`."""
    grip = pair.now
    swing = left_of(grip.arm_b) * b.angular - left_of(grip.arm_a) * a.angular
    excess = b.linear - a.linear + grip.apart * soft.bias_rate + swing
    needed = pair.mass_x * excess.x + pair.mass_y * excess.y
    return needed * -soft.mass_scale - pair.impulse * soft.impulse_scale


@inlined_kernel
def pull(pair: Pair, a: Speed, b: Speed, impulse: Vec2) -> None:
    """Apply an impulse at the anchors."""
    _apply(pair, a, b, impulse, cross(pair.now.arm_a, impulse), cross(pair.now.arm_b, impulse))
