"""Overlaps from step to step, for SATCollisionSystem and for sensors."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..engine.geometry.overlaps import Pair, find_pairs, updated_pairs
from ..engine.geometry.store import PLACING_KERNELS
from ..engine.jit import Buffer, Rows, dtype_of
from ..engine.vector import Vec2
from ..engine.world import World
from .colliders import Colliders
from .pair_event import PairEvent

KERNELS = (*PLACING_KERNELS, find_pairs)
NO_PAIRS: Rows = np.zeros(0, dtype_of(Pair))


@dataclass(frozen=True, slots=True)
class OverlapBegan(PairEvent):
    """Two shapes now intersect. Moving `b` by `normal * depth` would part them."""

    depth: float
    normal: Vec2


@dataclass(frozen=True, slots=True)
class OverlapEnded(PairEvent):
    """Two shapes no longer intersect. Either entity may have been despawned."""


class OverlapTracker:
    def __init__(self, world: World) -> None:
        self.pairs = NO_PAIRS
        self._log = world._log
        self._colliders = world._service(Colliders)
        self._scratch = Buffer(Pair, 256)

    def update(self, slots: Rows, *, keep_others: bool) -> None:
        """Find the pairs that involve `slots` afresh, and post the events."""
        before, store = self.pairs, self._colliders.place()
        known = before if keep_others else NO_PAIRS
        self.pairs = updated_pairs(store, known, slots, self._scratch)
        if not np.array_equal(before["key"], self.pairs["key"]):
            self._log.post(OverlapEnded, partial(_ended, before, self.pairs))
            self._log.post(OverlapBegan, partial(_began, before, self.pairs))


def _began(before: Rows, after: Rows) -> Iterator[OverlapBegan]:
    new = after[~np.isin(after["key"], before["key"])]
    for a, b, depth, normal in zip(
        *(new[name].tolist() for name in ("a", "b", "depth", "normal")), strict=True
    ):
        yield OverlapBegan(a, b, depth, Vec2(*normal))


def _ended(before: Rows, after: Rows) -> Iterator[OverlapEnded]:
    gone = before[~np.isin(before["key"], after["key"])]
    return map(OverlapEnded, gone["a"].tolist(), gone["b"].tolist())
