"""Prepares, solves and finishes the joints: plain revolute ones in lanes, the rest one by one."""

import math
from typing import NamedTuple

from ...jit import Array, entry, kernel
from ...jit.language.simd import in_lane
from ...math.plane import NO_ROTATION, ZERO, length, rotate, stretch
from ...vector import Vec2
from ..common.bodies import DYNAMIC, Body
from ..common.integration import SolverBodies
from ..common.stages import RELAX, SOLVE
from ..common.tuning import JOINT_DAMPING, RIGID, Tuning, softness
from .kinds import DISTANCE, MOUSE, REVOLUTE, solve_joint
from .records import Joint
from .revolute_simd import (
    Revolute8,
    add_to_block,
    clear_block,
    free_block,
    solve_blocks,
    update_block,
)
from .sim import JointContext, JointSim, update_anchors

_MAX_FORCE = 1e30  # past this its bodies have run away, which is reported; the joint lets go


class JointSet(NamedTuple):
    """The awake joints of one component type."""

    joints: Array[Joint]  # by slot
    sims: Array[JointSim]
    blocks: Array[Revolute8]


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
def _exists(bodies: Array[Body], slot: int, entity: int) -> bool:
    return slot < 0 or bodies[slot].entity == entity


@kernel
def _is_asleep(bodies: Array[Body], slot: int) -> bool:
    return slot >= 0 and bodies[slot].kind == DYNAMIC and not bodies[slot].awake


@kernel
def _has_axial_constraint(joint: Joint) -> bool:
    """Whether a limit, a spring, a motor or a fixed length acts on the joint's free coordinate."""
    limited = joint.lower > -math.inf or joint.upper < math.inf
    return limited or joint.hertz > 0 or joint.motor_strength > 0 or joint.binding.kind == DISTANCE


@kernel
def _prepare(sim: JointSim, joint: Joint, bodies: Array[Body]) -> None:
    binding, impulses, pair, start = joint.binding, joint.impulses, sim.bodies, sim.bodies.start
    slot_a, slot_b = binding.slot_a, binding.slot_b
    a = _end(bodies, slot_a, binding.local_anchor_a)
    b = _end(bodies, slot_b, joint.target if binding.kind == MOUSE else binding.local_anchor_b)
    sim.row_a, center_a, start.arm_a, angle_a, pair.inverse_mass_a, pair.inverse_inertia_a = a
    sim.row_b, center_b, start.arm_b, angle_b, pair.inverse_mass_b, pair.inverse_inertia_b = b
    start.offset, sim.start_angle = center_b - center_a, angle_b - angle_a - binding.angle
    rotation_a = NO_ROTATION if slot_a < 0 else bodies[slot_a].rotation
    sim.start_axis, pair.point_impulse = rotate(rotation_a, binding.local_axis), impulses.pin
    if not _has_axial_constraint(joint):  # it may have had one in the last step
        impulses.spring = impulses.motor = impulses.lower = impulses.upper = 0.0
    driven = slot_b if pair.inverse_mass_b > 0 else slot_a
    if joint.motor_speed != 0 and joint.motor_strength > 0 and driven >= 0:
        bodies[driven].still_time = 0.0  # however slow, it must not sleep


@kernel
def _update(sim: JointSim, awake: SolverBodies) -> None:
    """Catch up with the bodies' motion so far this step."""
    update_anchors(sim.bodies, awake.deltas[sim.row_a], awake.deltas[sim.row_b])
    sim.axis = rotate(awake.deltas[sim.row_a].rotation, sim.start_axis)
    steps = awake.step_motions
    sim.angle = sim.start_angle + steps[sim.row_b].turn - steps[sim.row_a].turn


@entry
def prepare_joints(
    out: JointSet, slots: Array[int], bodies: Array[Body], awake: SolverBodies, after: Array[int]
) -> tuple[int, int]:
    """Returns how many sims and blocks of `out` are used. If blocks run out, that is -1.

    `after` starts as zeros. By row, it is the block after the last that holds the body.
    """
    sims = blocks = first_free = 0
    for slot in slots:
        joint, sim = out.joints[slot], out.sims[sims]
        a, b, binding = joint.binding.slot_a, joint.binding.slot_b, joint.binding
        if not (_exists(bodies, a, binding.a) and _exists(bodies, b, binding.b)):
            joint.reaction_force, joint.reaction_torque = ZERO, 0.0
            continue
        if _is_asleep(bodies, a) or _is_asleep(bodies, b):
            continue
        _prepare(sim, joint, bodies)
        if sim.bodies.inverse_mass_a + sim.bodies.inverse_mass_b == 0:
            continue
        if binding.kind != REVOLUTE or _has_axial_constraint(joint):
            sim.slot, sims = slot, sims + 1
            _update(sim, awake)
            continue
        first_free = free_block(out.blocks, blocks, first_free)
        index = free_block(out.blocks, blocks, max(first_free, after[sim.row_a], after[sim.row_b]))
        if index == len(out.blocks):
            return sims, -1
        if index == blocks:
            clear_block(out.blocks[index])
            blocks += 1
        add_to_block(out.blocks[index], slot, int(sim.row_a), int(sim.row_b), sim.bodies)
        after[sim.row_a] = after[sim.row_b] = index + 1
        after[0] = 0  # what does not move can be in every lane
    for block in out.blocks[:blocks]:
        update_block(block, awake)
    return sims, blocks


@entry
def solve_joints(joint_set: JointSet, awake: SolverBodies, stage: int, tuning: Tuning) -> None:
    soft = softness(tuning.joint_hertz, JOINT_DAMPING, tuning.h) if stage == SOLVE else RIGID
    for sim in joint_set.sims:
        if stage == RELAX:  # the bodies have just moved
            _update(sim, awake)
        a, b = awake.velocities[sim.row_a], awake.velocities[sim.row_b]
        context = JointContext(sim, a, b, stage, soft, tuning.h, tuning.metre)
        sim.linear_reaction, sim.angular_reaction = solve_joint(joint_set.joints[sim.slot], context)
    solve_blocks(joint_set.blocks, awake, stage, soft)


@kernel
def _store_reaction(joint: Joint, linear: Vec2, angular: float, h: float) -> bool:
    """Record the impulses of a sub-step as a force and a torque. True if that breaks the joint."""
    if not abs(linear.x) + abs(linear.y) + abs(angular) <= _MAX_FORCE * h:  # NaN too
        impulses = joint.impulses
        impulses.pin = linear = ZERO
        impulses.line = impulses.turn = impulses.spring = impulses.motor = angular = 0.0
        impulses.lower = impulses.upper = 0.0
    joint.reaction_force, joint.reaction_torque = linear / h, angular / h
    return length(joint.reaction_force) > joint.break_force


@entry
def finish_joints(joint_set: JointSet, h: float) -> bool:
    """Store the point impulses and the reactions. True if any is past its `break_force`."""
    broke = False
    for sim in joint_set.sims:
        joint = joint_set.joints[sim.slot]
        joint.impulses.pin = sim.bodies.point_impulse
        broke |= _store_reaction(joint, sim.linear_reaction, sim.angular_reaction, h)
    for block in joint_set.blocks:
        for lane in range(block.count):
            joint, impulse = joint_set.joints[block.slots[lane]], block.bodies.point_impulse
            joint.impulses.pin = Vec2(in_lane(impulse.x, lane), in_lane(impulse.y, lane))
            broke |= _store_reaction(joint, joint.impulses.pin, 0.0, h)
    return broke


KERNELS = (prepare_joints, solve_joints, finish_joints)
