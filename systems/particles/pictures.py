"""Which ParticlePicture each emitter and each particle has. Number 0 is none: a disc."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...components.particle_picture import ParticlePicture
from ...engine.ecs.changes import ChangeTracker
from ...engine.jit import Rows

if TYPE_CHECKING:
    from ...world import World

_SPARE = 64  # pictures that may be remembered, on top of two for each entity


class EmitterPictures:
    """Numbers the different pictures on entities. It reads only those that have changed."""

    def __init__(self, world: World) -> None:
        self._world, self._changes = world, ChangeTracker(world, ParticlePicture)
        self._entities: Rows = np.zeros(0, np.int64)  # ascending
        self._numbers: Rows = np.zeros(0, np.int64)
        self._known: dict[ParticlePicture, int] = {}
        self._pictures: list[ParticlePicture] = []

    def of(self, entities: Rows, table: list[ParticlePicture]) -> Rows:
        """The number in `table` of each one's picture. Those that it lacks are appended."""
        if self._changes.pending:
            self._update()
        if not len(self._entities):
            return np.zeros(len(entities), np.int64)
        at = self._entities.searchsorted(entities).clip(max=len(self._entities) - 1)
        own = self._numbers[at] * (self._entities[at] == entities)
        used, firsts = np.unique(own, return_index=True)
        used = used[firsts.argsort()]  # `table` is state, so it must not take this cache's order
        used = used[used > 0]
        numbers = np.zeros(len(self._pictures) + 1, np.int64)
        numbers[used] = numbered([self._pictures[each - 1] for each in used.tolist()], table)
        found: Rows = numbers[own]
        return found

    def _update(self) -> None:
        changes = self._changes.peek()
        kept = ~np.isin(self._entities, np.concatenate((changes.changed, changes.removed)))
        stale = changes.changed
        if len(self._pictures) > 2 * len(self._entities) + _SPARE:
            stale, kept[:] = np.concatenate((stale, self._entities[kept])), False
            self._known, self._pictures = {}, []
        fresh = [self._number(self._world.get(each, ParticlePicture)) for each in stale.tolist()]
        entities = np.concatenate((self._entities[kept], stale))
        numbers = np.concatenate((self._numbers[kept], np.array(fresh, np.int64)))
        order = entities.argsort()
        self._entities, self._numbers = entities[order], numbers[order]
        self._changes.clear()

    def _number(self, picture: ParticlePicture) -> int:
        if picture not in self._known:
            self._pictures.append(picture)
            self._known[picture] = len(self._pictures)
        return self._known[picture]


def numbered(pictures: list[ParticlePicture], table: list[ParticlePicture]) -> list[int]:
    """Their numbers in `table`, from 1. Those that it lacks are appended."""
    numbers = {each: number for number, each in enumerate(table, 1)}
    for each in pictures:
        if each not in numbers:
            table.append(each)
            numbers[each] = len(table)
    return [numbers[each] for each in pictures]


def without_unused(particles: Rows, table: list[ParticlePicture]) -> list[ParticlePicture]:
    """What is left of `table`. The particles are renumbered to match."""
    used = np.bincount(particles["picture"], minlength=len(table) + 1)[1:] > 0
    if used.all():
        return table
    particles["picture"] = np.concatenate(([0], used.cumsum()))[particles["picture"]]
    return [each for each, is_used in zip(table, used.tolist(), strict=True) if is_used]
