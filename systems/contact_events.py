"""Turns the physics' reports on pairs of parts into events about pairs of entities."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ..engine.ecs.events import EventLog
from ..engine.jit import Rows
from ..engine.vector import Vec2
from .pair_event import PairEvent


@dataclass(frozen=True, slots=True)
class ContactBegan(PairEvent):
    """Two bodies met at `point`. `normal` goes from `a` to `b`; they closed along it at `speed`."""

    point: Vec2
    normal: Vec2
    speed: float


@dataclass(frozen=True, slots=True)
class ContactEnded(PairEvent):
    """Two bodies parted. Either entity may have been despawned."""


class ContactEvents:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self.touching_parts = Counter[tuple[int, int]]()  # only of bodies with several parts

    def post(self, reports: Rows) -> None:
        several = reports["several"].nonzero()[0]
        if len(several):
            reports = self._first_and_last(reports, several)
        self._log.post(ContactEnded, partial(_ended, reports))
        self._log.post(ContactBegan, partial(_began, reports))

    def _first_and_last(self, reports: Rows, several: Rows) -> Rows:
        """Keep only the first two parts to touch and the last two to part."""
        kept, counts = ~reports["several"], self.touching_parts
        several = several[(~reports["began"][several]).argsort(kind="stable")]  # beginnings first
        for index, (a, b, began) in zip(
            several, reports[["a", "b", "began"]][several].tolist(), strict=True
        ):
            counts[a, b] += 1 if began else -1
            kept[index] = counts[a, b] == began
            if not counts[a, b]:
                del counts[a, b]
        return reports.compress(kept)


def _began(reports: Rows) -> Iterator[ContactBegan]:
    began = reports[reports["began"]]
    columns = (began[name].tolist() for name in ("a", "b", "point", "normal", "speed"))
    for a, b, point, normal, speed in zip(*columns, strict=True):
        if a < b:
            yield ContactBegan(a, b, Vec2(*point), Vec2(*normal), speed)
        else:
            yield ContactBegan(b, a, Vec2(*point), (0, 0) - Vec2(*normal), speed)


def _ended(reports: Rows) -> Iterator[ContactEnded]:
    for pair in reports[~reports["began"]][["a", "b"]].tolist():
        yield ContactEnded(*sorted(pair))
