"""Each kind of joint: its constraints C, their rates C' = J v, and its reaction.

    v          [v_a, w_a, v_b, w_b], the linear and angular velocities
    r_a, r_b   from each centre of mass to its anchor
    d          from a's anchor to b's
    u, t       the axis, which turns with a, and perp(u)
    angle      of b against a, from the joint's first step

Each function solves one stage, and returns the linear and angular impulse on b in this sub-step.
To add a joint, give it a number, a function and a branch of `solve_joint`, all in this file.
"""

import math

from ...jit import kernel
from ...math.plane import ZERO, left_of, unit
from ...vector import Vec2
from ..common.tuning import GRAVITY
from .records import Joint
from .rows import (
    angular_row,
    linear_reaction,
    linear_row,
    skips_stage,
    softness_of,
    solve_equality,
    solve_limits,
    solve_motor,
    solve_point,
    solve_spring,
)
from .sim import JointContext

REVOLUTE, WELD, MOUSE, PRISMATIC, WHEEL, DISTANCE = range(6)  # these numbers are in save files


@kernel
def solve_revolute(joint: Joint, context: JointContext) -> tuple[Vec2, float]:
    """The anchors stay together. The spring, motor and limits act on the angle.

    C = d        C' = v_b + w_b perp(r_b) - v_a - w_a perp(r_a)
                 J = [-I, -perp(r_a), I, perp(r_b)]
    C = angle    C' = w_b - w_a
                 J = [0, -1, 0, 1]
    """
    sim, impulses, angle = context.sim, joint.impulses, angular_row(context.sim)
    solve_spring(joint, context, angle, joint.rest)
    solve_motor(joint, context, angle)
    solve_limits(joint, context, angle, joint.upper)
    solve_point(context, context.softness, math.inf)
    axial = impulses.spring + impulses.lower + impulses.upper + impulses.motor
    return sim.bodies.point_impulse, axial


@kernel
def solve_weld(joint: Joint, context: JointContext) -> tuple[Vec2, float]:
    """The angle stays 0 and the anchors together: rigidly, or both on the spring.

    C = angle    C' = w_b - w_a
                 J = [0, -1, 0, 1]
    C = d        C' = v_b + w_b perp(r_b) - v_a - w_a perp(r_a)
                 J = [-I, -perp(r_a), I, perp(r_b)]
    """
    sim, impulses = context.sim, joint.impulses
    if not skips_stage(joint, context):
        soft = softness_of(joint, context)
        impulses.turn = solve_equality(context, angular_row(sim), impulses.turn, 0.0, soft)
        solve_point(context, soft, math.inf)
    return linear_reaction(joint, sim, sim.axis, 0.0), impulses.turn


@kernel
def solve_prismatic(joint: Joint, context: JointContext) -> tuple[Vec2, float]:
    """b stays on the axis and does not turn. The spring, motor and limits act on u . d.

    C = u . d    C' = u . (v_b - v_a) + w_b (r_b x u) - w_a ((r_a + d) x u)
                 J = [-u, -(r_a + d) x u, u, r_b x u]
    C = angle    C' = w_b - w_a
                 J = [0, -1, 0, 1]
    C = t . d    as the first, with t for u
    """
    sim, impulses, soft = context.sim, joint.impulses, context.softness
    along, across = linear_row(sim, sim.axis), linear_row(sim, left_of(sim.axis))
    solve_spring(joint, context, along, joint.rest)
    solve_motor(joint, context, along)
    solve_limits(joint, context, along, joint.upper)
    impulses.turn = solve_equality(context, angular_row(sim), impulses.turn, 0.0, soft)
    impulses.line = solve_equality(context, across, impulses.line, 0.0, soft)
    axial = impulses.spring + impulses.lower + impulses.upper + impulses.motor
    return linear_reaction(joint, sim, sim.axis, axial), impulses.turn


@kernel
def solve_wheel(joint: Joint, context: JointContext) -> tuple[Vec2, float]:
    """b's anchor stays on the axis. The spring and limits act on u . d, the motor on the angle.

    C = u . d    C' = u . (v_b - v_a) + w_b (r_b x u) - w_a ((r_a + d) x u)
                 J = [-u, -(r_a + d) x u, u, r_b x u]
    C = angle    C' = w_b - w_a
                 J = [0, -1, 0, 1]
    C = t . d    as the first, with t for u
    """
    sim, impulses = context.sim, joint.impulses
    along, across = linear_row(sim, sim.axis), linear_row(sim, left_of(sim.axis))
    solve_spring(joint, context, along, joint.rest)
    solve_motor(joint, context, angular_row(sim))
    solve_limits(joint, context, along, joint.upper)
    impulses.line = solve_equality(context, across, impulses.line, 0.0, context.softness)
    axial = impulses.spring + impulses.lower + impulses.upper
    return linear_reaction(joint, sim, sim.axis, axial), impulses.motor


@kernel
def solve_distance(joint: Joint, context: JointContext) -> tuple[Vec2, float]:
    """The anchors stay `length` apart: rigidly, on a spring, or for a rope at most that far.

    C = |d| - length    C' = n . (v_b - v_a) + w_b (r_b x n) - w_a (r_a x n), where n = d / |d|
                        J = [-n, -r_a x n, n, r_b x n]
    """
    sim, impulses, length = context.sim, joint.impulses, joint.length
    along = linear_row(sim, unit(sim.bodies.now.offset))
    if joint.hertz > 0 or joint.rope:
        solve_spring(joint, context, along, length)
    else:
        impulses.spring = solve_equality(context, along, impulses.spring, length, context.softness)
    solve_limits(joint, context, along, min(joint.upper, length) if joint.rope else joint.upper)
    axial = impulses.spring + impulses.lower + impulses.upper
    return linear_reaction(joint, sim, along.direction, axial), 0.0


@kernel
def solve_mouse(joint: Joint, context: JointContext) -> tuple[Vec2, float]:
    """A spring of limited force pulls a's anchor to the target, which stands for b.

    C = d    C' = -v_a - w_a perp(r_a)
             J = [-I, -perp(r_a), 0, 0]
    """
    sim = context.sim
    if not skips_stage(joint, context):
        max_force = joint.strength * GRAVITY * context.metre / sim.bodies.inverse_mass_a
        solve_point(context, softness_of(joint, context), max_force * context.h)
    return linear_reaction(joint, sim, sim.axis, 0.0), 0.0


@kernel
def solve_joint(joint: Joint, context: JointContext) -> tuple[Vec2, float]:
    kind = joint.binding.kind
    if kind == REVOLUTE:
        return solve_revolute(joint, context)
    if kind == WELD:
        return solve_weld(joint, context)
    if kind == PRISMATIC:
        return solve_prismatic(joint, context)
    if kind == WHEEL:
        return solve_wheel(joint, context)
    if kind == DISTANCE:
        return solve_distance(joint, context)
    if kind == MOUSE:
        return solve_mouse(joint, context)
    return ZERO, 0.0
