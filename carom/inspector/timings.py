"""How long each system took, in each recent step."""

import functools
import time
from collections import deque
from collections.abc import Sequence

import numpy as np

from ..engine.ecs.schedule import ScheduledSystem
from ..engine.jit import Rows

_STEPS_KEPT = 126  # as many as the graph has room for
_FRAMES_KEPT = 30


class Timings:
    def __init__(self) -> None:
        self._steps: deque[dict[ScheduledSystem, float]] = deque(maxlen=_STEPS_KEPT)
        self._frames: deque[tuple[float, float]] = deque(maxlen=_FRAMES_KEPT)  # when, how long

    def step_began(self) -> None:
        self._steps.append({})

    def system_took(self, scheduled: ScheduledSystem, seconds: float) -> None:
        if self._steps:
            self._steps[-1][scheduled] = seconds

    def drawing_took(self, seconds: float) -> None:
        self._frames.append((time.perf_counter(), seconds))

    def milliseconds(self, systems: Sequence[ScheduledSystem]) -> Rows:
        """A row for each step, the oldest first, and a column for each of `systems`."""
        rows = [[1000 * step.get(scheduled, 0) for scheduled in systems] for step in self._steps]
        return np.array(rows, float).reshape(len(rows), len(systems))

    def frames(self) -> tuple[float, float] | None:
        """Frames a second and the milliseconds spent drawing each, once there have been two."""
        if len(self._frames) < 2:
            return None
        ends, lengths = np.array(self._frames).T
        return (len(ends) - 1) / max(ends[-1] - ends[0], 1e-9), lengths.mean() * 1000


def name_of(system: object) -> str:
    function = system.func if isinstance(system, functools.partial) else system
    return str(getattr(function, "__name__", type(function).__name__))
