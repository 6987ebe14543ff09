"""Which entities each view leaves out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...components.appearance import Hidden
from ...components.child_of import ChildOf
from ...engine.ecs.entities import storage_of
from ...engine.ecs.table import NO_SLOTS
from ...engine.jit import Rows
from ...engine.view.viewport import Chosen, Viewport
from ..hierarchy.service import Hierarchy

if TYPE_CHECKING:
    from ...world import World


class Visibility:
    """For one frame. Every result is an array of slots."""

    def __init__(self, world: World, viewports: Sequence[Viewport]) -> None:
        self._world, self._storage = world, storage_of(world)
        self._hidden = self._with_children(self._storage.select((Hidden,)))
        self._huds = {viewport: self._slots(viewport.hud) for viewport in viewports}

    def hidden_from(self, viewport: Viewport | None) -> Rows:
        """None stands for the world's own camera."""
        if not self._huds:
            return self._hidden
        out = np.zeros(self._storage.capacity, bool)
        for hud in self._huds.values():
            out[hud] = True
        if viewport:
            out[self._huds[viewport]] = False
            out[self._slots(viewport.hide)] = True
        out[self._hidden] = True
        return np.flatnonzero(out)

    def outside_hud(self, viewport: Viewport) -> Rows:
        """What is pinned and in no viewport's HUD belongs to the window."""
        out = np.ones(self._storage.capacity, bool)
        out[self._huds[viewport]] = False
        out[self.hidden_from(viewport)] = True
        return np.flatnonzero(out)

    def _slots(self, chosen: Chosen) -> Rows:
        if not chosen:
            return NO_SLOTS
        entities = np.array([each for each in chosen if not isinstance(each, type)], np.int64)
        named = self._storage.slots_of(entities)
        kinds = [self._storage.select((each,)) for each in chosen if isinstance(each, type)]
        return self._with_children(np.concatenate((named[named >= 0], *kinds)))

    def _with_children(self, slots: Rows) -> Rows:
        if not (len(slots) and self._storage.table(ChildOf).count):
            return slots
        below = self._world.service(Hierarchy).descendants(self._storage.entities[slots])
        return np.concatenate((slots, self._storage.slots_of(below)))
