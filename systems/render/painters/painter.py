"""What the painters have in common, and the order in which their work is drawn."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Flag, auto
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ....components.transform import Transform
from ....engine.ecs.storage import Storage
from ....engine.ecs.table import NO_SLOTS
from ....engine.errors import SetupError
from ....engine.graphics.groups import owners, runs
from ....engine.graphics.target import blending
from ....engine.graphics.view import View
from ....engine.jit import Rows
from .interpolation import Interpolation

if TYPE_CHECKING:
    from arcade import ArcadeContext

T = TypeVar("T")

NO_LAYERS: Rows = np.zeros(0, np.int64)  # what `prepare` returns when there is nothing to draw


class Part(Flag):
    """Which things to draw. The pinned ones are those with a `screen`."""

    PLACED = auto()  # all that is in the world, but text
    PLACED_TEXT = auto()
    PINNED_SPRITES = auto()
    PINNED_TEXT = auto()
    WORLD = PLACED | PLACED_TEXT
    PINNED = PINNED_SPRITES | PINNED_TEXT
    TEXT = PLACED_TEXT | PINNED_TEXT
    ALL = WORLD | PINNED


class Painter(ABC):
    """Draws one kind of thing, for one world in one GL context."""

    def __init__(self, storage: Storage, context: ArcadeContext) -> None:
        self.storage, self.context = storage, context
        self._hidden = NO_SLOTS
        self._stale = True  # whether the items were never listed, or `_hidden` has changed since

    def hide(self, slots: Rows) -> None:
        """Leave out the entities in `slots`, and no others, from the next `prepare` on."""
        if slots is not self._hidden and not np.array_equal(slots, self._hidden):
            self._stale = True
        self._hidden = slots

    def shown(self, slots: Rows) -> Rows:
        """Those of `slots` that are not hidden."""
        return slots[~np.isin(slots, self._hidden)] if len(self._hidden) else slots

    def in_layers(self, kind: type[T]) -> tuple[Rows, list[T]]:
        """The slots and objects of a plain component with a `layer`, in drawing order."""
        objects, shown = self.storage.table(kind).objects, self.shown(self.storage.select((kind,)))
        slots = sorted(shown.tolist(), key=lambda slot: objects[slot].layer)
        return np.array(slots, np.int64), [objects[slot] for slot in slots]

    def require_transform(self, slots: Rows, kind: type, otherwise: str) -> None:
        """Report the first of `slots` that has no Transform for its `kind`."""
        for slot in slots[~self.storage.table(Transform).present[slots]][:1]:
            raise SetupError(
                f"Entity {self.storage.entities[slot]} has a {kind.__name__} but no Transform. "
                f"Add one, or {otherwise}."
            )

    @abstractmethod
    def prepare(self, view: View, moment: Interpolation) -> Rows:
        """Get this frame's items ready, in order of layer and then id. Returns their layers."""

    @abstractmethod
    def paint(self, view: View, items: slice) -> None:
        """Draw some of the prepared items."""

    def close(self) -> None:  # noqa: B027
        """Stop tracking the storage."""


def paint_in_order(painters: Sequence[Painter], view: View, moment: Interpolation) -> None:
    """Lower layers first, then earlier painters. Items that follow one another share a call."""
    layers = [painter.prepare(view, moment) for painter in painters]
    done = [0] * len(painters)
    with blending(painters[0].context):
        for index, count in _turns(layers):
            painters[index].paint(view, slice(done[index], done[index] + count))
            done[index] += count


def _turns(layers: Sequence[Rows]) -> list[tuple[int, int]]:
    """In drawing order: a painter's index, and how many of its items come next."""
    busy = [index for index, each in enumerate(layers) if len(each)]
    if all(layers[a][-1] <= layers[b][0] for a, b in pairwise(busy)):  # none interleave
        return [(index, len(layers[index])) for index in busy]
    painter_of = owners(layers)[np.concatenate(layers).argsort(kind="stable")]
    return [(painter_of[run.start], run.stop - run.start) for run in runs(painter_of)]
