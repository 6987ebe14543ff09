"""The solver's stages in order, cut into jobs that any number of threads can share.

The blocks of one colour share no moving body, so who solves which changes no bit of the result.
"""

from typing import NamedTuple

import numpy as np

from ..jit import Array, Rows, kernel, shared_entry
from ..jit.threads import await_jobs, draw_job, finish_job
from .blocks import Block, pack, unpack
from .contacts import Manifold
from .integration import Awake, accelerate, advance
from .solver import bounce, push_out, relax, warm_start
from .tuning import Tuning

PACK, UNPACK, ACCELERATE, ADVANCE, WARM_START, PUSH_OUT, RELAX, BOUNCE = range(8)

BLOCKS_A_JOB = 32  # about 5 microseconds: much less, and drawing jobs costs as much as doing them
_ROWS_A_BLOCK = 32  # bodies that take as long to move as a block takes to solve


class Work(NamedTuple):
    blocks: Array[Block]
    colour_ends: Array[int]  # of each run of blocks that can be solved in any order
    blocks_a_job: int
    manifolds: Array[Manifold]
    awake: Awake
    impacts: Array[bool]  # one flag: whether any contact is an impact


def plan(substeps: int) -> list[Rows]:
    """A step's stages, in runs between which the joints take their turn to push or to relax."""
    runs = [[PACK]]
    for _ in range(substeps):
        runs[-1] += [ACCELERATE, WARM_START]
        runs += [[PUSH_OUT, ADVANCE], [RELAX, BOUNCE]]
    runs[-1].append(UNPACK)
    return [np.array(run, np.int64) for run in runs]


@kernel
def _do(stage: int, first: int, end: int, work: Work, tuning: Tuning) -> None:
    blocks, awake = work.blocks[first:end], work.awake
    if stage == PACK:
        if pack(blocks, work.manifolds, awake, tuning):
            work.impacts[0] = True
    elif stage == ACCELERATE:
        accelerate(awake, max(first, 1), end)
    elif stage == WARM_START:
        warm_start(blocks, awake.speeds)
    elif stage == PUSH_OUT:
        push_out(blocks, awake.speeds, tuning)
    elif stage == ADVANCE:
        advance(awake, max(first, 1), end, tuning.h)
    elif stage == RELAX:
        relax(blocks, awake.speeds, awake.drifts, tuning)
    elif stage == UNPACK:
        unpack(blocks, work.manifolds)
    elif work.impacts[0]:
        bounce(blocks, awake, tuning)


@shared_entry
def run_stages(counters: Array[int], stages: Array[int], work: Work, tuning: Tuning) -> None:
    job, mine = 0, draw_job(counters)
    for stage in stages:
        coloured, first = stage >= WARM_START, 0
        for colour in range(len(work.colour_ends) if coloured else 1):
            end, size = (
                work.colour_ends[colour] if coloured else len(work.blocks),
                work.blocks_a_job,
            )
            if stage == ACCELERATE or stage == ADVANCE:  # noqa: SIM109
                end, size = len(work.awake.speeds), size * _ROWS_A_BLOCK
            earlier = job
            while first < end:
                last = min(first + size, end)
                if job == mine:
                    await_jobs(counters, earlier)
                    _do(stage, first, last, work, tuning)
                    finish_job(counters)
                    mine = draw_job(counters)
                job, first = job + 1, last
