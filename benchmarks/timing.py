"""What a benchmark is, and how it is timed."""

import gc
import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

from carom import World

Work = Callable[[], object]


class Row(NamedTuple):
    """One piece of work. Each module's `rows()` returns these, or tuples of the first five."""

    label: str
    ours: Work
    peer_name: str
    peer: Work | None
    target: float | None  # times as fast as the peer; with no peer, seconds at most
    rounds: int = 15
    calls: int = 1  # in a row in each round, so that short work finds the CPU's caches warm
    warm_up: bool = True  # one untimed call first, which may build the scene
    note: Callable[[], str] | None = None  # asked afterwards: the quality of the result


class Timing(NamedTuple):
    """Median seconds a call, and the range of the middle half of the rounds' ratios."""

    ours: float
    peer: float | None
    spread: tuple[float, float] | None


def measure(row: Row, rounds: int) -> Timing:
    """The two sides take turns, so that a machine that slows down slows both."""
    sides = [row.ours] if row.peer is None else [row.ours, row.peer]
    if row.warm_up:
        for work in sides:
            _median_seconds(work, 1)
    results = [[_median_seconds(work, row.calls) for work in sides] for _ in range(rounds)]
    medians = [statistics.median(side) for side in zip(*results, strict=True)]
    if row.peer is None:
        return Timing(medians[0], None, None)
    low, _, high = statistics.quantiles([peer / ours for ours, peer in results], method="inclusive")
    return Timing(medians[0], medians[1], (low, high))


def _median_seconds(work: Work, calls: int) -> float:
    times = []
    for _ in range(calls):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
        if isinstance(result, World):  # work that makes a world returns it, to be freed untimed
            result.close()
            del result
            gc.collect()
    return statistics.median(times)
