"""The joint solver. Every kind of joint is a choice among the same few constraints.

              held together   held in line   held from turning   left free
    revolute       yes                                           the angle
    weld           yes                             yes
    mouse         softly
    prismatic                     yes              yes           the slide
    wheel                         yes                            the slide, and the angle
    distance                                                     the length

What is left free can have limits, a spring and a motor. A wheel's motor drives its angle.
"""

import math
from typing import NamedTuple

from ..geometry.plane import ZERO, clamp, cross, dot, left_of, length, rotate, stretch, unit
from ..jit import Array, Int32, Record, entry, inlined_kernel, kernel
from ..vector import Vec2
from .bodies import DYNAMIC, Body
from .integration import Awake, Speed
from .tuning import JOINT_DAMPING, RIGID, Softness, Tuning, softness

REVOLUTE, WELD, MOUSE, PRISMATIC, WHEEL, DISTANCE = range(6)
WARM_START, PUSH, RELAX = range(3)  # the passes of a sub-step


class Binding(Record):
    """A joint's hold on its bodies, worked out once from where they were."""

    kind: int
    entity: int  # the joint's own; with the next five, what it was worked out from
    a: int
    b: int
    anchor: Vec2
    anchor_a: Vec2
    anchor_b: Vec2
    axis: Vec2
    slot_a: int  # -1: the fixed world
    slot_b: int
    local_anchor_a: Vec2  # before scaling
    local_anchor_b: Vec2
    local_axis: Vec2  # on a
    angle: float  # of b against a


class Impulses(Record):
    """Of one sub-step, kept for the warm start."""

    pin: Vec2
    line: float
    turn: float
    spring: float
    motor: float
    lower: float
    upper: float


class Start(Record):
    """The bodies as the step began."""

    active: bool
    row_a: Int32
    row_b: Int32
    offset: Vec2  # from a's centre to b's
    arm_a: Vec2  # from each centre to its anchor
    arm_b: Vec2
    axis: Vec2
    angle: float
    inverse_mass_a: float
    inverse_mass_b: float
    inverse_inertia_a: float
    inverse_inertia_b: float


class Joint(Record):
    """The layout that all the joint components share. Each shows the settings that apply to it."""

    start: Start
    impulses: Impulses
    reaction_force: Vec2  # on b
    reaction_torque: float
    lower: float
    upper: float
    hertz: float
    damping_ratio: float
    rest: float
    length: float
    motor_speed: float
    motor_strength: float
    strength: float
    break_force: float
    target: Vec2
    a: int
    b: int
    anchor: Vec2
    anchor_a: Vec2
    anchor_b: Vec2
    axis: Vec2
    rope: bool
    collide_connected: bool
    binding: Binding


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


@entry
def begin_joints(joints: Array[Joint], slots: Array[int], bodies: Array[Body]) -> None:
    for slot in slots:
        joint = joints[slot]
        start, binding = joint.start, joint.binding
        slot_a, slot_b = binding.slot_a, binding.slot_b
        start.active = _takes_part(bodies, slot_a, binding.a) and _takes_part(
            bodies, slot_b, binding.b
        )
        if not start.active:
            continue
        anchor_b = joint.target if binding.kind == MOUSE else binding.local_anchor_b
        (
            start.row_a,
            center_a,
            start.arm_a,
            angle_a,
            start.inverse_mass_a,
            start.inverse_inertia_a,
        ) = _end(bodies, slot_a, binding.local_anchor_a)
        (
            start.row_b,
            center_b,
            start.arm_b,
            angle_b,
            start.inverse_mass_b,
            start.inverse_inertia_b,
        ) = _end(bodies, slot_b, anchor_b)
        start.active = start.inverse_mass_a + start.inverse_mass_b > 0
        start.offset, start.angle = center_b - center_a, angle_b - angle_a - binding.angle
        start.axis = (
            binding.local_axis
            if slot_a < 0
            else rotate(bodies[slot_a].rotation, binding.local_axis)
        )
        if not _is_restrained(joint):  # it may have been in the last step
            impulses = joint.impulses
            impulses.spring = impulses.motor = impulses.lower = impulses.upper = 0.0
        if joint.motor_speed != 0 and joint.motor_strength > 0:  # however slow, it must not sleep
            bodies[slot_b if start.inverse_mass_b > 0 else max(slot_a, 0)].still_time = 0.0


@inlined_kernel
def _grip(start: Start, awake: Awake) -> Grip:
    a, b = awake.drifts[start.row_a], awake.drifts[start.row_b]
    arm_a, arm_b = rotate(a.rotation, start.arm_a), rotate(b.rotation, start.arm_b)
    apart = start.offset + (b.shift - a.shift) + (arm_b - arm_a)
    angle = start.angle + awake.progress[start.row_b].turn - awake.progress[start.row_a].turn
    return Grip(arm_a, arm_b, apart, rotate(a.rotation, start.axis), angle)


@kernel
def _turning(grip: Grip) -> Way:
    return Way(ZERO, 1.0, 1.0, grip.angle)


@kernel
def _along(grip: Grip, direction: Vec2) -> Way:
    """The direction is fixed in a, so a's lever reaches all the way to b's anchor."""
    lever_a = cross(grip.arm_a + grip.apart, direction)
    return Way(direction, lever_a, cross(grip.arm_b, direction), dot(grip.apart, direction))


@kernel
def _free_way(kind: int, grip: Grip) -> Way:
    if kind == REVOLUTE:
        return _turning(grip)
    return _along(grip, unit(grip.apart) if kind == DISTANCE else grip.axis)


@inlined_kernel
def _apply(
    start: Start, a: Speed, b: Speed, linear: Vec2, angular_a: float, angular_b: float
) -> None:
    a.linear -= linear * start.inverse_mass_a
    b.linear += linear * start.inverse_mass_b
    a.angular -= angular_a * start.inverse_inertia_a
    b.angular += angular_b * start.inverse_inertia_b


@kernel
def _solve_way(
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
def _hold(
    start: Start, a: Speed, b: Speed, way: Way, stage: int, so_far: float, at: float, soft: Softness
) -> float:
    wanted = soft.bias_rate * (at - way.position)
    return _solve_way(start, a, b, way, stage, so_far, wanted, soft, -math.inf, math.inf)


@kernel
def _limit(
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
    return _solve_way(
        start, a, b, way, stage, so_far, wanted, RIGID if inside else soft, least, most
    )


@inlined_kernel
def _pin(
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
    joint: Joint, a: Speed, b: Speed, grip: Grip, stage: int, firm: Softness, h: float
) -> None:
    """The spring, the motor, and last the limits, which must win."""
    start, impulses, kind = joint.start, joint.impulses, joint.binding.kind
    way, rest, upper = _free_way(kind, grip), joint.rest, joint.upper
    if kind == DISTANCE:
        rest, upper = joint.length, min(upper, joint.length) if joint.rope else upper
    if joint.hertz > 0:
        if stage != RELAX:  # a spring's push is real, and is not taken back
            spring = softness(joint.hertz, joint.damping_ratio, h)
            impulses.spring = _hold(start, a, b, way, stage, impulses.spring, rest, spring)
    elif kind == DISTANCE and not joint.rope:
        impulses.spring = _hold(start, a, b, way, stage, impulses.spring, rest, firm)
    else:
        impulses.spring = 0.0
    most, driven = joint.motor_strength * h, _turning(grip) if kind == WHEEL else way
    impulses.motor = (
        _solve_way(
            start, a, b, driven, stage, impulses.motor, joint.motor_speed, RIGID, -most, most
        )
        if most > 0
        else 0.0
    )
    impulses.lower = _limit(start, a, b, way, stage, impulses.lower, joint.lower, 1.0, firm, h)
    impulses.upper = _limit(start, a, b, way, stage, impulses.upper, upper, -1.0, firm, h)


@entry
def solve_joints(
    joints: Array[Joint], slots: Array[int], awake: Awake, stage: int, tuning: Tuning
) -> None:
    h = tuning.h
    firm = softness(tuning.joint_hertz, JOINT_DAMPING, h) if stage == PUSH else RIGID
    for slot in slots:
        joint = joints[slot]
        start, impulses, kind = joint.start, joint.impulses, joint.binding.kind
        if not start.active:
            continue
        a, b, grip = awake.speeds[start.row_a], awake.speeds[start.row_b], _grip(start, awake)
        if _is_restrained(joint):
            _solve_freedom(joint, a, b, grip, stage, firm, h)
        soft, most = firm, math.inf
        if (kind in (WELD, MOUSE)) and joint.hertz > 0:
            if stage == RELAX:
                continue
            soft = softness(joint.hertz, joint.damping_ratio, h)
        if kind == MOUSE:
            most = joint.strength * 10 * tuning.metre / start.inverse_mass_a * h
        if kind in (WELD, PRISMATIC):
            impulses.turn = _hold(start, a, b, _turning(grip), stage, impulses.turn, 0.0, soft)
        if kind in (PRISMATIC, WHEEL):
            across = _along(grip, left_of(grip.axis))
            impulses.line = _hold(start, a, b, across, stage, impulses.line, 0.0, firm)
        elif kind != DISTANCE:
            impulses.pin = _pin(start, a, b, grip, stage, impulses.pin, soft, most)


@entry
def finish_joints(joints: Array[Joint], slots: Array[int], awake: Awake, h: float) -> bool:
    """Work out the reactions. True if any is past its joint's `break_force`."""
    broke = False
    for slot in slots:
        joint = joints[slot]
        impulses, kind = joint.impulses, joint.binding.kind
        if not joint.start.active:
            continue
        grip = _grip(joint.start, awake)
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
