"""The constraints that joints are made of: scalar rows, and the two rows of a point at once."""

import math
from typing import NamedTuple

from ...jit import inlined_kernel, kernel
from ...math.plane import ZERO, clamp, cross, dot, left_of, unit
from ...vector import Vec2
from ..common.integration import BodyVelocity
from ..common.stages import RELAX, WARM_START
from ..common.tuning import RIGID, Softness, softness
from .records import Joint
from .sim import JointBodies, JointContext, JointSim, apply_impulse


class JacobianRow(NamedTuple):
    """One coordinate of b against a, whose rate is J v.

    J = [-direction, -lever_a, direction, lever_b], and v = [v_a, w_a, v_b, w_b].
    """

    direction: Vec2
    lever_a: float
    lever_b: float
    position: float


@kernel
def angular_row(sim: JointSim) -> JacobianRow:
    return JacobianRow(ZERO, 1.0, 1.0, sim.angle)


@kernel
def linear_row(sim: JointSim, direction: Vec2) -> JacobianRow:
    """The direction turns with a, so a's lever reaches all the way to b's anchor."""
    now = sim.bodies.now
    lever_a, lever_b = cross(now.arm_a + now.offset, direction), cross(now.arm_b, direction)
    return JacobianRow(direction, lever_a, lever_b, dot(now.offset, direction))


@inlined_kernel
def _solve_row(
    context: JointContext,
    row: JacobianRow,
    impulse: float,
    target_speed: float,
    soft: Softness,
    low: float,
    high: float,
) -> float:
    """Bring J v towards `target_speed`. Takes and returns the accumulated impulse, clamped."""
    bodies, a, b = context.sim.bodies, context.a, context.b
    direction, lever_a, lever_b, _ = row
    total = change = impulse
    if context.stage != WARM_START:
        k = (bodies.inverse_mass_a + bodies.inverse_mass_b) * dot(direction, direction)
        k += bodies.inverse_inertia_a * lever_a * lever_a
        k += bodies.inverse_inertia_b * lever_b * lever_b
        speed = dot(b.linear - a.linear, direction) + b.angular * lever_b - a.angular * lever_a
        rigid = (target_speed - speed) / k if k > 0 else -impulse
        total = clamp(impulse + soft.mass_scale * rigid - soft.impulse_scale * impulse, low, high)
        change = total - impulse
    apply_impulse(bodies, a, b, direction * change, lever_a * change, lever_b * change)
    return total


@inlined_kernel
def solve_equality(
    context: JointContext, row: JacobianRow, impulse: float, target: float, soft: Softness
) -> float:
    """C = position - target = 0."""
    bias = soft.bias_rate * (target - row.position)
    return _solve_row(context, row, impulse, bias, soft, -math.inf, math.inf)


@inlined_kernel
def _solve_limit(
    context: JointContext, row: JacobianRow, impulse: float, bound: float, side: float
) -> float:
    """C = side * (position - bound) >= 0. Like a contact, it is speculative until reached."""
    if math.isinf(bound):
        return 0.0
    inside = (row.position - bound) * side > 0
    bias = (bound - row.position) * (1 / context.h if inside else context.softness.bias_rate)
    low, high = (0.0, math.inf) if side > 0 else (-math.inf, 0.0)
    return _solve_row(context, row, impulse, bias, RIGID if inside else context.softness, low, high)


@inlined_kernel
def solve_limits(joint: Joint, context: JointContext, row: JacobianRow, upper: float) -> None:
    """lower <= position <= upper. Solve it after the spring and the motor, so that it wins."""
    impulses = joint.impulses
    impulses.lower = _solve_limit(context, row, impulses.lower, joint.lower, 1.0)
    impulses.upper = _solve_limit(context, row, impulses.upper, upper, -1.0)


@kernel
def softness_of(joint: Joint, context: JointContext) -> Softness:
    """That of the joint's spring, if it has one."""
    if joint.hertz > 0:
        return softness(joint.hertz, joint.damping_ratio, context.h)
    return context.softness


@kernel
def skips_stage(joint: Joint, context: JointContext) -> bool:
    """A spring's bias is a real force, which relaxing must not take back."""
    return joint.hertz > 0 and context.stage == RELAX


@inlined_kernel
def solve_spring(joint: Joint, context: JointContext, row: JacobianRow, rest: float) -> None:
    """C = position - rest = 0, as a soft constraint."""
    impulses = joint.impulses
    if joint.hertz <= 0:
        impulses.spring = 0.0
    elif not skips_stage(joint, context):
        soft = softness_of(joint, context)
        impulses.spring = solve_equality(context, row, impulses.spring, rest, soft)


@inlined_kernel
def solve_motor(joint: Joint, context: JointContext, row: JacobianRow) -> None:
    """J v = motor_speed, as far as `motor_strength` allows."""
    impulses, most = joint.impulses, joint.motor_strength * context.h
    impulses.motor = (
        _solve_row(context, row, impulses.motor, joint.motor_speed, RIGID, -most, most)
        if most > 0
        else 0.0
    )


@inlined_kernel
def point_impulse_change(
    bodies: JointBodies, a: BodyVelocity, b: BodyVelocity, soft: Softness
) -> Vec2:
    """For C = offset = 0, both rows at once: solves K impulse = -(J v + bias)."""
    now = bodies.now
    angular = left_of(now.arm_b) * b.angular - left_of(now.arm_a) * a.angular
    error = b.linear - a.linear + now.offset * soft.bias_rate + angular
    rigid = bodies.mass_x * error.x + bodies.mass_y * error.y
    return rigid * -soft.mass_scale - bodies.point_impulse * soft.impulse_scale


@inlined_kernel
def apply_at_anchors(bodies: JointBodies, a: BodyVelocity, b: BodyVelocity, impulse: Vec2) -> None:
    now = bodies.now
    apply_impulse(bodies, a, b, impulse, cross(now.arm_a, impulse), cross(now.arm_b, impulse))


@inlined_kernel
def solve_point(context: JointContext, soft: Softness, max_impulse: float) -> None:
    """Hold the two anchors together."""
    bodies, a, b = context.sim.bodies, context.a, context.b
    change = bodies.point_impulse
    if context.stage != WARM_START:
        total = bodies.point_impulse + point_impulse_change(bodies, a, b, soft)
        if dot(total, total) > max_impulse * max_impulse:
            total = unit(total) * max_impulse
        change, bodies.point_impulse = total - bodies.point_impulse, total
    apply_at_anchors(bodies, a, b, change)


@kernel
def linear_reaction(joint: Joint, sim: JointSim, direction: Vec2, axial: float) -> Vec2:
    """The linear part of J^T lambda on b: of the point, the line, and `axial` along `direction`."""
    return sim.bodies.point_impulse + left_of(sim.axis) * joint.impulses.line + direction * axial
