"""The stages of a step, for contacts and joints alike."""

import numpy as np

from ..jit import Rows

PACK, WARM_START, PUSH, RELAX, UNPACK = range(5)


def plan(substeps: int) -> list[Rows]:
    """A step's stages, in runs. The joints push before each odd run, and relax before each even."""
    runs = [[PACK]]
    for _ in range(substeps):
        runs[-1].append(WARM_START)
        runs += [[PUSH], [RELAX]]
    runs[-1].append(UNPACK)
    return [np.array(run, np.int64) for run in runs]
