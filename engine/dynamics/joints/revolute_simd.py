"""Revolute joints with no limit, spring or motor, eight at a time. Ropes and nets are made of them.

A joint takes the first free lane after the last block that holds either of its bodies. So each
body meets its joints in their own order, which is what keeps a long chain taut.
"""

from ...jit import Array, Int32, Record, kernel
from ...jit.language.records import Eight, Wide
from ...jit.language.simd import gather, put_lane, scatter
from ...math.plane import ZERO
from ..common.integration import SolverBodies
from ..common.stages import RELAX, WARM_START
from ..common.tuning import Softness
from .rows import apply_at_anchors, point_impulse_change
from .sim import JointBodies, update_anchors


class Revolute8(Record):
    """A block of up to eight joints that share no moving body."""

    count: int
    slots: Eight[Int32]
    rows_a: Eight[Int32]
    rows_b: Eight[Int32]
    bodies: Wide[JointBodies]


@kernel
def free_block(blocks: Array[Revolute8], used: int, earliest: int) -> int:
    """The first block from `earliest` on with a free lane. It may be a new one, after `used`."""
    while earliest < used and blocks[earliest].count == 8:
        earliest += 1
    return earliest


@kernel
def add_to_block(block: Revolute8, slot: int, row_a: int, row_b: int, bodies: JointBodies) -> None:
    lane, block.count = block.count, block.count + 1
    block.slots[lane], block.rows_a[lane], block.rows_b[lane] = slot, row_a, row_b
    put_lane(block.bodies, lane, bodies)


@kernel
def clear_block(block: Revolute8) -> None:
    """Fill it with joints between the fixed world and itself, which do nothing."""
    block.count, bodies = 0, block.bodies
    for lane in range(8):
        block.rows_a[lane] = block.rows_b[lane] = 0
    bodies.inverse_mass_a = bodies.inverse_mass_b = 1.0
    bodies.inverse_inertia_a = bodies.inverse_inertia_b = 0.0
    bodies.point_impulse = bodies.start.arm_a = bodies.start.arm_b = bodies.start.offset = ZERO


@kernel
def update_block(block: Revolute8, awake: SolverBodies) -> None:
    a, b = gather(awake.deltas, block.rows_a), gather(awake.deltas, block.rows_b)
    update_anchors(block.bodies, a, b)


@kernel
def solve_blocks(blocks: Array[Revolute8], awake: SolverBodies, stage: int, soft: Softness) -> None:
    for block in blocks:
        if stage == RELAX:  # the bodies have just moved
            update_block(block, awake)
        a, b = gather(awake.velocities, block.rows_a), gather(awake.velocities, block.rows_b)
        bodies, impulse = block.bodies, block.bodies.point_impulse
        if stage != WARM_START:
            impulse = point_impulse_change(bodies, a, b, soft)
            bodies.point_impulse += impulse
        apply_at_anchors(bodies, a, b, impulse)
        scatter(awake.velocities, block.rows_a, a)
        scatter(awake.velocities, block.rows_b, b)
