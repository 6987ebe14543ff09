"""Hinges with no limit, spring or motor, solved eight at a time. Ropes and nets are made of them.

A hinge takes the first free lane after the last block that holds either of its bodies. So each
body meets its hinges in their own order, which is what keeps a long chain taut.
"""

from ..jit import Array, Int32, Record, kernel
from ..jit.records import Eight, Wide
from ..jit.simd import gather, put_lane, scatter
from ..math.plane import ZERO
from .integration import Awake
from .joint_rows import Pair, follow, pin_change, pull
from .stages import RELAX, WARM_START
from .tuning import Softness


class Hinges(Record):
    count: int
    slots: Eight[Int32]
    rows_a: Eight[Int32]
    rows_b: Eight[Int32]
    pairs: Wide[Pair]


@kernel
def free_block(blocks: Array[Hinges], used: int, earliest: int) -> int:
    """The first block from `earliest` on with a free lane. It may be a new one, after `used`."""
    while earliest < used and blocks[earliest].count == 8:
        earliest += 1
    return earliest


@kernel
def add_hinge(block: Hinges, slot: int, row_a: int, row_b: int, pair: Pair) -> None:
    lane, block.count = block.count, block.count + 1
    block.slots[lane], block.rows_a[lane], block.rows_b[lane] = slot, row_a, row_b
    put_lane(block.pairs, lane, pair)


@kernel
def clear(block: Hinges) -> None:
    """Fill it with hinges that hold the fixed world to itself, and so do nothing."""
    block.count, pairs = 0, block.pairs
    for lane in range(8):
        block.rows_a[lane] = block.rows_b[lane] = 0
    pairs.inverse_mass_a = pairs.inverse_mass_b = 1.0
    pairs.inverse_inertia_a = pairs.inverse_inertia_b = 0.0
    pairs.impulse = pairs.start.arm_a = pairs.start.arm_b = pairs.start.apart = ZERO


@kernel
def follow_hinges(block: Hinges, awake: Awake) -> None:
    follow(block.pairs, gather(awake.drifts, block.rows_a), gather(awake.drifts, block.rows_b))


@kernel
def solve_hinges(blocks: Array[Hinges], awake: Awake, stage: int, soft: Softness) -> None:
    for block in blocks:
        if stage == RELAX:  # the bodies have just moved
            follow_hinges(block, awake)
        a, b = gather(awake.speeds, block.rows_a), gather(awake.speeds, block.rows_b)
        pairs, impulse = block.pairs, block.pairs.impulse
        if stage != WARM_START:
            impulse = pin_change(pairs, a, b, soft)
            pairs.impulse += impulse
        pull(pairs, a, b, impulse)
        scatter(awake.speeds, block.rows_a, a)
        scatter(awake.speeds, block.rows_b, b)
