"""Solves the joints, one at a time, in each pass of a sub-step."""

import math

from ..geometry.plane import UNTURNED, ZERO, left_of, length, rotate, stretch, unit
from ..jit import Array, entry, kernel
from ..vector import Vec2
from .bodies import DYNAMIC, Body
from .constraints import (
    PUSH,
    RELAX,
    Grip,
    Tie,
    Way,
    follow,
    hold,
    limit,
    pin,
    sliding,
    solve_way,
    turning,
)
from .integration import Awake, Speed
from .joints import DISTANCE, MOUSE, PRISMATIC, REVOLUTE, WELD, WHEEL, Joint
from .tuning import JOINT_DAMPING, RIGID, Softness, Tuning, softness


@kernel
def _end(
    bodies: Array[Body], slot: int, anchor: Vec2
) -> tuple[int, Vec2, Vec2, float, float, float]:
    """One side of a joint: its row, centre, arm, angle, inverse mass and inverse inertia."""
    if slot < 0:
        return 0, anchor, ZERO, 0.0, 0.0, 0.0
    body = bodies[slot]
    arm = rotate(body.rotation, stretch(anchor, body.scale) - body.local_center)
    return int(body.row), body.center, arm, body.angle, body.inverse_mass, body.inverse_inertia


@kernel
def _takes_part(bodies: Array[Body], slot: int, entity: int) -> bool:
    if slot < 0:
        return True
    return bodies[slot].entity == entity and (bodies[slot].awake or bodies[slot].kind != DYNAMIC)


@kernel
def _begin(tie: Tie, joint: Joint, bodies: Array[Body]) -> None:
    binding, impulses, start = joint.binding, joint.impulses, tie.start
    slot_a, slot_b = binding.slot_a, binding.slot_b
    a = _end(bodies, slot_a, binding.local_anchor_a)
    b = _end(bodies, slot_b, joint.target if binding.kind == MOUSE else binding.local_anchor_b)
    tie.row_a, center_a, start.arm_a, angle_a, tie.inverse_mass_a, tie.inverse_inertia_a = a
    tie.row_b, center_b, start.arm_b, angle_b, tie.inverse_mass_b, tie.inverse_inertia_b = b
    start.apart, start.angle = center_b - center_a, angle_b - angle_a - binding.angle
    start.axis = rotate(UNTURNED if slot_a < 0 else bodies[slot_a].rotation, binding.local_axis)
    tie.restrained, tie.pin = _is_restrained(joint), impulses.pin
    tie.plain = binding.kind == REVOLUTE and not tie.restrained
    if not tie.restrained:  # it may have been in the last step
        impulses.spring = impulses.motor = impulses.lower = impulses.upper = 0.0
    if joint.motor_speed != 0 and joint.motor_strength > 0:  # however slow, it must not sleep
        bodies[slot_b if tie.inverse_mass_b > 0 else max(slot_a, 0)].still_time = 0.0


@entry
def begin_joints(
    joints: Array[Joint], slots: Array[int], bodies: Array[Body], awake: Awake, ties: Array[Tie]
) -> int:
    """Make a tie for each joint that is awake, and say how many there are."""
    count = 0
    for slot in slots:
        binding, tie = joints[slot].binding, ties[count]
        a, b = binding.slot_a, binding.slot_b
        if _takes_part(bodies, a, binding.a) and _takes_part(bodies, b, binding.b):
            tie.slot, tie.now.axis = slot, ZERO
            _begin(tie, joints[slot], bodies)
            follow(tie, awake)
            count += tie.inverse_mass_a + tie.inverse_mass_b > 0
    return count


@kernel
def _free_way(kind: int, grip: Grip) -> Way:
    if kind == REVOLUTE:
        return turning(grip)
    return sliding(grip, unit(grip.apart) if kind == DISTANCE else grip.axis)


@kernel
def _is_restrained(joint: Joint) -> bool:
    """Whether anything acts on what the joint leaves free. On a plain hinge, nothing does."""
    kind = joint.binding.kind
    if kind in (WELD, MOUSE):
        return False
    limited = joint.lower > -math.inf or joint.upper < math.inf
    return kind == DISTANCE or limited or joint.hertz > 0 or joint.motor_strength > 0


@kernel
def _solve_freedom(
    joint: Joint, tie: Tie, a: Speed, b: Speed, stage: int, firm: Softness, h: float
) -> None:
    """The spring, the motor, and last the limits, which must win."""
    grip, impulses, kind = tie.now, joint.impulses, joint.binding.kind
    way, rest, upper = _free_way(kind, grip), joint.rest, joint.upper
    if kind == DISTANCE:
        rest, upper = joint.length, min(upper, joint.length) if joint.rope else upper
    if joint.hertz > 0:
        if stage != RELAX:  # a spring's push is real, and is not taken back
            spring = softness(joint.hertz, joint.damping_ratio, h)
            impulses.spring = hold(tie, a, b, way, stage, impulses.spring, rest, spring)
    elif kind == DISTANCE and not joint.rope:
        impulses.spring = hold(tie, a, b, way, stage, impulses.spring, rest, firm)
    else:
        impulses.spring = 0.0
    most, driven = joint.motor_strength * h, turning(grip) if kind == WHEEL else way
    impulses.motor = (
        solve_way(tie, a, b, driven, stage, impulses.motor, joint.motor_speed, RIGID, -most, most)
        if most > 0
        else 0.0
    )
    impulses.lower = limit(tie, a, b, way, stage, impulses.lower, joint.lower, 1.0, firm, h)
    impulses.upper = limit(tie, a, b, way, stage, impulses.upper, upper, -1.0, firm, h)


@kernel
def _solve(
    joint: Joint, tie: Tie, a: Speed, b: Speed, stage: int, firm: Softness, tuning: Tuning
) -> None:
    grip, impulses, kind, h = tie.now, joint.impulses, joint.binding.kind, tuning.h
    if tie.restrained:
        _solve_freedom(joint, tie, a, b, stage, firm, h)
    soft, most = firm, math.inf
    if (kind in (WELD, MOUSE)) and joint.hertz > 0:
        if stage == RELAX:
            return
        soft = softness(joint.hertz, joint.damping_ratio, h)
    if kind == MOUSE:
        most = joint.strength * 10 * tuning.metre / tie.inverse_mass_a * h
    if kind in (WELD, PRISMATIC):
        impulses.turn = hold(tie, a, b, turning(grip), stage, impulses.turn, 0.0, soft)
    if kind in (PRISMATIC, WHEEL):
        across = sliding(grip, left_of(grip.axis))
        impulses.line = hold(tie, a, b, across, stage, impulses.line, 0.0, firm)
    elif kind != DISTANCE:
        pin(tie, a, b, stage, soft, most)


@entry
def solve_joints(
    joints: Array[Joint], ties: Array[Tie], awake: Awake, stage: int, tuning: Tuning
) -> None:
    firm = softness(tuning.joint_hertz, JOINT_DAMPING, tuning.h) if stage == PUSH else RIGID
    for tie in ties:
        if stage == RELAX:  # the bodies have just moved
            follow(tie, awake)
        a, b = awake.speeds[tie.row_a], awake.speeds[tie.row_b]
        if tie.plain:
            pin(tie, a, b, stage, firm, math.inf)
        else:
            _solve(joints[tie.slot], tie, a, b, stage, firm, tuning)


@entry
def finish_joints(joints: Array[Joint], ties: Array[Tie], h: float) -> bool:
    """Work out the reactions. True if any is past its joint's `break_force`."""
    broke = False
    for tie in ties:
        joint, grip = joints[tie.slot], tie.now
        impulses, kind = joint.impulses, joint.binding.kind
        impulses.pin = tie.pin
        free = impulses.spring + impulses.lower + impulses.upper + impulses.motor * (kind != WHEEL)
        linear = (
            impulses.pin
            + left_of(grip.axis) * impulses.line
            + _free_way(kind, grip).direction * free
        )
        angular = impulses.turn + free * (kind == REVOLUTE) + impulses.motor * (kind == WHEEL)
        if not math.isfinite(length(linear) + angular):  # its bodies ran away, and are reported
            impulses.pin = linear = ZERO
            impulses.line = impulses.turn = impulses.spring = impulses.motor = angular = 0.0
            impulses.lower = impulses.upper = 0.0
        joint.reaction_force, joint.reaction_torque = linear / h, angular / h
        broke |= length(joint.reaction_force) > joint.break_force
    return broke


KERNELS = (begin_joints, solve_joints, finish_joints)
