"""How long each system took, in each recent step."""

import time
from collections import deque

import numpy as np

from ..engine.ecs.system import Turn
from ..engine.jit import Rows

_STEPS_KEPT = 126  # as many as the graph has room for
_FRAMES_KEPT = 30


class Timings:
    def __init__(self) -> None:
        self._steps: deque[dict[Turn, float]] = deque(maxlen=_STEPS_KEPT)
        self._frames: deque[tuple[float, float]] = deque(maxlen=_FRAMES_KEPT)  # when, how long

    def step_began(self) -> None:
        self._steps.append({})

    def turn_took(self, turn: Turn, seconds: float) -> None:
        if self._steps:
            self._steps[-1][turn] = seconds

    def drawing_took(self, seconds: float) -> None:
        self._frames.append((time.perf_counter(), seconds))

    def milliseconds(self, turns: list[Turn]) -> Rows:
        """A row for each step, the oldest first, and a column for each of `turns`."""
        rows = [[1000 * step.get(turn, 0) for turn in turns] for step in self._steps]
        return np.array(rows, float).reshape(len(rows), len(turns))

    def frames(self) -> tuple[float, float] | None:
        """Frames a second and the milliseconds spent drawing each, once there have been two."""
        if len(self._frames) < 2:
            return None
        ends, lengths = np.array(self._frames).T
        return (len(ends) - 1) / max(ends[-1] - ends[0], 1e-9), lengths.mean() * 1000


def name_of(system: object) -> str:
    function = getattr(system, "func", system)  # that of a functools.partial
    return str(getattr(function, "__name__", type(function).__name__))
