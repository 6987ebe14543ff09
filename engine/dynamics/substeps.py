"""The solver's stages in order. One call runs them all, unless joints must take turns between."""

from ..jit import Array, entry
from .contact_constraints import Block, pack, unpack
from .contact_solver import bounce, push_out, relax, warm_start
from .contacts import Manifold
from .integration import Awake, accelerate, advance
from .stages import PACK, PUSH, RELAX, WARM_START
from .tuning import Tuning


@entry
def run_stages(
    stages: Array[int],
    blocks: Array[Block],
    manifolds: Array[Manifold],
    awake: Awake,
    impacts: bool,
    tuning: Tuning,
) -> bool:
    """Returns the next call's `impacts`: whether any contact is an impact."""
    for stage in stages:
        if stage == PACK:
            impacts = pack(blocks, manifolds, awake, tuning)
        elif stage == WARM_START:
            accelerate(awake)
            warm_start(blocks, awake.speeds)
        elif stage == PUSH:
            push_out(blocks, awake.speeds, tuning)
            advance(awake, tuning.h)
        elif stage == RELAX:
            relax(blocks, awake.speeds, awake.drifts, tuning)
            if impacts:
                bounce(blocks, awake, tuning)
        else:
            unpack(blocks, manifolds)
    return impacts
