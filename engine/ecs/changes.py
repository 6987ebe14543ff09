"""Which entities' components have changed."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..built_in import built_in
from ..errors import BadTypeError
from ..jit import Rows
from ..jit.buffer import grown
from .entities import Entities, check_types, storage_of
from .table import NO_SLOTS

if TYPE_CHECKING:
    from ...world import World


@built_in
@dataclass(frozen=True, slots=True, eq=False)
class Changes:
    """Two ascending arrays of ids. It is true if either has any, and a loop goes over `changed`."""

    changed: Rows
    """Those whose component was added, replaced or given another value."""
    removed: Rows
    """Those that have lost it, or have been despawned."""

    def __iter__(self) -> Iterator[int]:
        yield from self.changed.tolist()

    def __bool__(self) -> bool:
        return len(self.changed) + len(self.removed) > 0


_NOTHING = Changes(NO_SLOTS, NO_SLOTS)


class ChangeTracker:
    """Notes which entities' components of `types` change. At first, all that exist count.

    It sees every write to a Component, and to a built-in one such as a Sprite. Of other objects
    it sees `add` and `remove`: after editing one, add it again. An entity is `removed` once it has
    none of `types`.

    A restore counts as a change to all that it touches, which keeps derived data right. A tracker
    that a system names in `saved` is state instead: a restore puts back just what it had to report.
    """

    def __init__(self, world: World, *types: type) -> None:
        if not isinstance(world, Entities):
            raise BadTypeError(f"ChangeTracker takes a World first, not {world!r:.80}.")
        check_types(types, "changes(Transform)")
        self._world, self._types, self._storage = world, types, storage_of(world)
        world.activate()
        self._dirty = self._storage.track(*types)
        self._reported: Rows = NO_SLOTS  # by slot: the entity that had any of `types` when asked
        self._version = -1  # the storage's, then
        self._missed: Rows = NO_SLOTS  # more entities that may have been removed
        weakref.finalize(self, self._dirty.close).atexit = False

    @property
    def pending(self) -> bool:
        """Whether there may be anything to `take`. It costs next to nothing."""
        return self._dirty.pending

    def take(self) -> Changes:
        """What has changed since the last `take` or `clear`."""
        changes = self.peek()
        self.clear()
        return changes

    def peek(self) -> Changes:
        """What `take` would give."""
        self._world.activate()
        if not self._dirty.pending:
            return _NOTHING
        slots = self._dirty.marks.nonzero()[0]
        now, before = self._holders(slots), self._by_slot()[slots]
        changed, left = np.sort(now[now != 0]), before[(before != now) & (before != 0)]
        if len(left) or len(self._missed):  # a restore can move an entity to another slot
            left = np.setdiff1d(np.concatenate((left, self._missed)), changed)
        return Changes(changed, left)

    def includes(self, entities: ArrayLike) -> Rows:
        """For each id, whether it has changed or is dead. Quicker than `peek` in a busy world."""
        self._world.activate()
        slots = self._storage.slots_of(checks.entities("entities", entities))
        found: Rows = self._dirty.marks[slots] | (slots < 0)
        return found

    def clear(self) -> None:
        """Forget the changes so far."""
        if self._dirty.pending:
            if self._version != self._storage.version:
                slots = self._dirty.marks.nonzero()[0]
                self._by_slot()[slots], self._version = self._holders(slots), self._storage.version
            self._dirty.clear()
            self._missed = NO_SLOTS

    def reset(self, changes: Changes) -> None:
        """Make `changes`, as `peek` gave them, all that there is to `take`."""
        slots = self._storage.slots_of(checks.entities("changes.changed", changes.changed))
        removed = checks.entities("changes.removed", changes.removed)
        self.clear()
        self._dirty.set(slots[slots >= 0])
        self._note_missed(removed)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy belongs to the copy of its world, and finds everything changed."""
        known = np.concatenate((self._reported[self._reported != 0], self._missed))
        return type(self), (self._world, *self._types), (known,)

    def __setstate__(self, state: tuple[Rows]) -> None:
        self._note_missed(*state)

    def _note_missed(self, entities: Rows) -> None:
        self._missed = entities
        self._dirty.pending |= len(entities) > 0

    def _holders(self, slots: Rows) -> Rows:
        """The entity in each slot if it has any of the types, or else 0."""
        held = np.logical_or.reduce([table.present[slots] for table in self._dirty.tables])
        entities: Rows = self._storage.entities[slots] * held
        return entities

    def _by_slot(self) -> Rows:
        if len(self._reported) < self._storage.capacity:
            self._reported = grown(self._reported, self._storage.capacity)
        return self._reported
