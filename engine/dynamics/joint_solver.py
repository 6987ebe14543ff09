"""Solves the joints in each stage of a sub-step: plain hinges in lanes, the rest one at a time."""

import math
from typing import NamedTuple

from ..jit import Array, Int32, Record, entry, kernel
from ..jit.simd import in_lane
from ..math.plane import UNTURNED, ZERO, dot, left_of, length, rotate, stretch, unit
from ..vector import Vec2
from .bodies import DYNAMIC, Body
from .integration import Awake, Speed
from .joint_records import DISTANCE, MOUSE, PRISMATIC, REVOLUTE, WELD, WHEEL, Joint
from .joint_rows import (
    Pair,
    Way,
    follow,
    hold,
    limit,
    pin_change,
    pull,
    sliding,
    solve_way,
    turning,
)
from .revolute_simd import Hinges, add_hinge, clear, follow_hinges, free_block, solve_hinges
from .stages import PUSH, RELAX, WARM_START
from .tuning import GRAVITY, JOINT_DAMPING, RIGID, Softness, Tuning, softness

_MOST_FORCE = 1e30  # past this its bodies have run away, which is reported; the joint lets go


class Tie(Record):
    """A joint for the length of a step."""

    slot: Int32
    row_a: Int32
    row_b: Int32
    restrained: bool
    start_axis: Vec2
    start_angle: float
    axis: Vec2
    angle: float
    pair: Pair


class Tied(NamedTuple):
    """The joints of one kind that are awake."""

    joints: Array[Joint]  # by slot
    ties: Array[Tie]
    hinges: Array[Hinges]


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
def _is_there(bodies: Array[Body], slot: int, entity: int) -> bool:
    return slot < 0 or bodies[slot].entity == entity


@kernel
def _sleeps(bodies: Array[Body], slot: int) -> bool:
    return slot >= 0 and bodies[slot].kind == DYNAMIC and not bodies[slot].awake


@kernel
def _begin(tie: Tie, joint: Joint, bodies: Array[Body]) -> None:
    binding, impulses, pair, start = joint.binding, joint.impulses, tie.pair, tie.pair.start
    slot_a, slot_b = binding.slot_a, binding.slot_b
    a = _end(bodies, slot_a, binding.local_anchor_a)
    b = _end(bodies, slot_b, joint.target if binding.kind == MOUSE else binding.local_anchor_b)
    tie.row_a, center_a, start.arm_a, angle_a, pair.inverse_mass_a, pair.inverse_inertia_a = a
    tie.row_b, center_b, start.arm_b, angle_b, pair.inverse_mass_b, pair.inverse_inertia_b = b
    start.apart, tie.start_angle = center_b - center_a, angle_b - angle_a - binding.angle
    tie.start_axis = rotate(UNTURNED if slot_a < 0 else bodies[slot_a].rotation, binding.local_axis)
    tie.restrained, pair.impulse = _is_restrained(joint), impulses.pin
    if not tie.restrained:  # it may have been in the last step
        impulses.spring = impulses.motor = impulses.lower = impulses.upper = 0.0
    driven = slot_b if pair.inverse_mass_b > 0 else slot_a
    if joint.motor_speed != 0 and joint.motor_strength > 0 and driven >= 0:
        bodies[driven].still_time = 0.0  # however slow, it must not sleep


@kernel
def _follow(tie: Tie, awake: Awake) -> None:
    follow(tie.pair, awake.drifts[tie.row_a], awake.drifts[tie.row_b])
    tie.axis = rotate(awake.drifts[tie.row_a].rotation, tie.start_axis)
    tie.angle = tie.start_angle + awake.progress[tie.row_b].turn - awake.progress[tie.row_a].turn


@entry
def begin_joints(
    room: Tied, slots: Array[int], bodies: Array[Body], awake: Awake, after: Array[int]
) -> tuple[int, int]:
    """Returns the ties and the blocks of hinges that are used. If blocks run out, that is -1.

    `after` starts as zeros. By row, it is the block after the last that holds the body.
    """
    ties = blocks = first_free = 0
    for slot in slots:
        joint, tie = room.joints[slot], room.ties[ties]
        a, b, binding = joint.binding.slot_a, joint.binding.slot_b, joint.binding
        if not (_is_there(bodies, a, binding.a) and _is_there(bodies, b, binding.b)):
            joint.reaction_force, joint.reaction_torque = ZERO, 0.0
            continue
        if _sleeps(bodies, a) or _sleeps(bodies, b):
            continue
        _begin(tie, joint, bodies)
        if tie.pair.inverse_mass_a + tie.pair.inverse_mass_b == 0:
            continue
        if tie.restrained or binding.kind != REVOLUTE:
            tie.slot, ties = slot, ties + 1
            _follow(tie, awake)
            continue
        first_free = free_block(room.hinges, blocks, first_free)
        block = free_block(room.hinges, blocks, max(first_free, after[tie.row_a], after[tie.row_b]))
        if block == len(room.hinges):
            return ties, -1
        if block == blocks:
            clear(room.hinges[block])
            blocks += 1
        add_hinge(room.hinges[block], slot, int(tie.row_a), int(tie.row_b), tie.pair)
        after[tie.row_a] = after[tie.row_b] = block + 1
        after[0] = 0  # what does not move can be in every lane
    for hinges in room.hinges[:blocks]:
        follow_hinges(hinges, awake)
    return ties, blocks


@kernel
def _free_way(kind: int, tie: Tie) -> Way:
    if kind == REVOLUTE:
        return turning(tie.angle)
    return sliding(tie.pair.now, unit(tie.pair.now.apart) if kind == DISTANCE else tie.axis)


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
    pair, impulses, kind = tie.pair, joint.impulses, joint.binding.kind
    way, rest, upper = _free_way(kind, tie), joint.rest, joint.upper
    if kind == DISTANCE:
        rest, upper = joint.length, min(upper, joint.length) if joint.rope else upper
    if joint.hertz > 0:
        if stage != RELAX:  # a spring's push is real, and is not taken back
            spring = softness(joint.hertz, joint.damping_ratio, h)
            impulses.spring = hold(pair, a, b, way, stage, impulses.spring, rest, spring)
    elif kind == DISTANCE and not joint.rope:
        impulses.spring = hold(pair, a, b, way, stage, impulses.spring, rest, firm)
    else:
        impulses.spring = 0.0
    most, driven = joint.motor_strength * h, turning(tie.angle) if kind == WHEEL else way
    impulses.motor = (
        solve_way(pair, a, b, driven, stage, impulses.motor, joint.motor_speed, RIGID, -most, most)
        if most > 0
        else 0.0
    )
    impulses.lower = limit(pair, a, b, way, stage, impulses.lower, joint.lower, 1.0, firm, h)
    impulses.upper = limit(pair, a, b, way, stage, impulses.upper, upper, -1.0, firm, h)


@kernel
def _pin(pair: Pair, a: Speed, b: Speed, stage: int, soft: Softness, most: float) -> None:
    change = pair.impulse
    if stage != WARM_START:
        total = pair.impulse + pin_change(pair, a, b, soft)
        if dot(total, total) > most * most:
            total = unit(total) * most
        change, pair.impulse = total - pair.impulse, total
    pull(pair, a, b, change)


@kernel
def _solve(
    joint: Joint, tie: Tie, a: Speed, b: Speed, stage: int, firm: Softness, tuning: Tuning
) -> None:
    pair, impulses, kind, h = tie.pair, joint.impulses, joint.binding.kind, tuning.h
    if tie.restrained:
        _solve_freedom(joint, tie, a, b, stage, firm, h)
    soft, most = firm, math.inf
    if (kind in (WELD, MOUSE)) and joint.hertz > 0:
        if stage == RELAX:
            return
        soft = softness(joint.hertz, joint.damping_ratio, h)
    if kind == MOUSE:
        most = joint.strength * GRAVITY * tuning.metre / pair.inverse_mass_a * h
    if kind in (WELD, PRISMATIC):
        impulses.turn = hold(pair, a, b, turning(tie.angle), stage, impulses.turn, 0.0, soft)
    if kind in (PRISMATIC, WHEEL):
        across = sliding(pair.now, left_of(tie.axis))
        impulses.line = hold(pair, a, b, across, stage, impulses.line, 0.0, firm)
    elif kind != DISTANCE:
        _pin(pair, a, b, stage, soft, most)


@entry
def solve_joints(tied: Tied, awake: Awake, stage: int, tuning: Tuning) -> None:
    firm = softness(tuning.joint_hertz, JOINT_DAMPING, tuning.h) if stage == PUSH else RIGID
    for tie in tied.ties:
        if stage == RELAX:  # the bodies have just moved
            _follow(tie, awake)
        a, b = awake.speeds[tie.row_a], awake.speeds[tie.row_b]
        _solve(tied.joints[tie.slot], tie, a, b, stage, firm, tuning)
    solve_hinges(tied.hinges, awake, stage, firm)


@kernel
def _react(joint: Joint, linear: Vec2, angular: float, h: float) -> bool:
    """Record the impulses of a sub-step as the reaction. True if that breaks the joint."""
    if not abs(linear.x) + abs(linear.y) + abs(angular) <= _MOST_FORCE * h:  # NaN too
        impulses = joint.impulses
        impulses.pin = linear = ZERO
        impulses.line = impulses.turn = impulses.spring = impulses.motor = angular = 0.0
        impulses.lower = impulses.upper = 0.0
    joint.reaction_force, joint.reaction_torque = linear / h, angular / h
    return length(joint.reaction_force) > joint.break_force


@entry
def finish_joints(tied: Tied, h: float) -> bool:
    """Work out the reactions. True if any is past its joint's `break_force`."""
    broke = False
    for tie in tied.ties:
        joint = tied.joints[tie.slot]
        impulses, kind = joint.impulses, joint.binding.kind
        impulses.pin = tie.pair.impulse
        free = impulses.spring + impulses.lower + impulses.upper + impulses.motor * (kind != WHEEL)
        linear = impulses.pin + left_of(tie.axis) * impulses.line
        angular = impulses.turn + free * (kind == REVOLUTE) + impulses.motor * (kind == WHEEL)
        broke |= _react(joint, linear + _free_way(kind, tie).direction * free, angular, h)
    for hinges in tied.hinges:
        for lane in range(hinges.count):
            joint, impulse = tied.joints[hinges.slots[lane]], hinges.pairs.impulse
            joint.impulses.pin = Vec2(in_lane(impulse.x, lane), in_lane(impulse.y, lane))
            broke |= _react(joint, joint.impulses.pin, 0.0, h)
    return broke


KERNELS = (begin_joints, solve_joints, finish_joints)
