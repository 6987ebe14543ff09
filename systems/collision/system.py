"""Which shapes intersect, with no response: for triggers, hit boxes and editors."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...components.transform import Transform
from ...engine.ecs.system import System
from ...engine.jit import Entry, Rows
from .colliders import DEFINING
from .overlaps import OverlapTracker, overlap_kernels


class SATCollisionSystem(System):
    """Finds every intersecting pair of shapes each step, and emits OverlapBegan and OverlapEnded.

    Touching counts, and a TileGrid is one shape. Only what has changed is tested again.
    """

    def start(self) -> None:
        self._tracker = OverlapTracker(self.world)
        self._changes = self.world._storage.watch(Transform, *DEFINING)
        self._neighbours: tuple[Rows, Rows] | None = None

    def stop(self) -> None:
        self.world._storage.unwatch(self._changes)

    def process(self, dt: float) -> None:
        if self._changes.pending or self._tracker.tiles.stale:
            self._tracker.update(self._changes.marks.nonzero()[0], sensing=False)
            self._changes.take()  # only now: after an error the same changes are still to do
            self._neighbours = None

    @property
    def pairs(self) -> Rows:
        """The ids of the pairs at the last step, n x 2: the lower id first, rows sorted."""
        return np.column_stack((self._tracker.pairs["a"], self._tracker.pairs["b"]))

    @property
    def depths(self) -> Rows:
        """How deep each of `pairs` is."""
        return self._tracker.pairs["depth"].copy()

    @property
    def normals(self) -> Rows:
        """For each of `pairs`, the way out for the second entity: unit vectors, n x 2."""
        return self._tracker.pairs["normal"].copy()

    def touching(self, entity: int) -> list[int]:
        """The entities that intersected `entity` at the last step, in id order."""
        self.world._slot(entity)
        if self._neighbours is None:
            a, b = self.pairs.T
            own, other = np.r_[b, a], np.r_[a, b]
            order = own.argsort(kind="stable")
            self._neighbours = own[order], other[order]
        own, other = self._neighbours
        found: list[int] = other[
            own.searchsorted(entity) : own.searchsorted(entity, "right")
        ].tolist()
        return found

    def _capture(self) -> dict[str, Any]:
        return self._tracker._capture()

    def _from_file(self, saved: dict[str, Any], moment: object) -> dict[str, Any]:
        return self._tracker._from_file(saved, moment)

    def _restore(self, state: dict[str, Any]) -> None:
        self._tracker._restore(state)
        self._changes.marks[:] = self._changes.pending = True
        self._neighbours = None

    def _kernels(self) -> Iterable[Entry[..., Any]]:
        return overlap_kernels(self.world)
