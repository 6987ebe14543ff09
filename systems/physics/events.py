"""Turns the physics' reports on pairs of parts into events about pairs of entities."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ...engine.built_in import built_in
from ...engine.dynamics.tiles import decode_feature
from ...engine.ecs.events import EventLog
from ...engine.jit import Rows
from ...engine.vector import Vec2
from ..collision.events import PairEvent


@built_in
@dataclass(frozen=True, slots=True)
class ContactBegan(PairEvent):
    """Two bodies met at `point`. `normal` goes from `a` to `b`; they closed along it at `speed`."""

    point: Vec2
    normal: Vec2
    speed: float
    cell: tuple[int, int] | None = None
    """If one of the two is a TileGrid, the cell. Each cell is a contact of its own."""


@built_in
@dataclass(frozen=True, slots=True)
class ContactEnded(PairEvent):
    """Two bodies parted. Either entity may have been despawned."""

    cell: tuple[int, int] | None = None
    """If one of the two is a TileGrid, the cell."""


class ContactEvents:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self.touching_parts = Counter[tuple[int, int, int]]()  # only of bodies with several parts
        self.inherited: list[list[int]] = []  # the pairs, with any cell, that a save left touching

    def post_changes(self, reports: Rows | None) -> None:
        """For a step that has found every contact anew: post how they differ from `inherited`."""
        found = () if reports is None else _began(self._whole(reports))
        now = {(each.a, each.b, each.cell): each for each in found}
        before = dict.fromkeys((a, b, (*cell,) or None) for a, b, *cell in self.inherited)
        self._log.post(ContactEnded, [ContactEnded(*key) for key in before if key not in now])  # type: ignore[arg-type]
        self._log.post(ContactBegan, [each for key, each in now.items() if key not in before])
        self.inherited = []

    def post(self, reports: Rows) -> None:
        reports = self._whole(reports)
        self._log.post(ContactEnded, partial(_ended, reports))
        self._log.post(ContactBegan, partial(_began, reports))

    def _whole(self, reports: Rows) -> Rows:
        """Keep only the first two parts to touch and the last two to part."""
        several = reports["several"].nonzero()[0]
        if not len(several):
            return reports
        kept, counts = ~reports["several"], self.touching_parts
        several = several[(~reports["began"][several]).argsort(kind="stable")]  # beginnings first
        listed = reports[["a", "b", "feature", "began"]][several].tolist()
        for index, (a, b, feature, began) in zip(several, listed, strict=True):
            key = (a, b, feature >> 8)  # the pieces of one cell count as one
            counts[key] += 1 if began else -1
            kept[index] = counts[key] == began
            if not counts[key]:
                del counts[key]
        return reports.compress(kept)


def cell_in(feature: int) -> tuple[int, int] | None:
    x, y = decode_feature(feature)[0]
    return (x, y) if feature else None


def _began(reports: Rows) -> Iterator[ContactBegan]:
    began = reports[reports["began"]]
    columns = (began[name].tolist() for name in ("a", "b", "point", "normal", "speed", "feature"))
    for a, b, point, normal, speed, feature in zip(*columns, strict=True):
        towards = Vec2(*normal) if a < b else (0, 0) - Vec2(*normal)
        yield ContactBegan(min(a, b), max(a, b), Vec2(*point), towards, speed, cell_in(feature))


def _ended(reports: Rows) -> Iterator[ContactEnded]:
    for a, b, feature in reports[~reports["began"]][["a", "b", "feature"]].tolist():
        yield ContactEnded(min(a, b), max(a, b), cell_in(feature))
