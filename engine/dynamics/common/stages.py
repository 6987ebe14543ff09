"""The solver's stages, for contacts and joints alike. RELAX is SOLVE with no position bias."""

import numpy as np

from ...jit import Rows

PREPARE, WARM_START, SOLVE, RELAX, STORE = range(5)


def stage_runs(substeps: int) -> list[Rows]:
    """A step's stages, split where joints take a turn.

    Joints warm start and solve before each odd run, and relax before each even run after the first.
    """
    runs = [[PREPARE]]
    for _ in range(substeps):
        runs[-1].append(WARM_START)
        runs += [[SOLVE], [RELAX]]
    runs[-1].append(STORE)
    return [np.array(run, np.int64) for run in runs]
