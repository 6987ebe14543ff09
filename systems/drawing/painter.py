"""What the painters have in common, and the order in which their work is drawn."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ...components.transform import Transform
from ...engine.ecs.storage import NO_SLOTS, Storage
from ...engine.errors import SetupError
from ...engine.graphics.view import View
from ...engine.jit import Rows
from .poses import Between

if TYPE_CHECKING:
    from arcade import ArcadeContext

T = TypeVar("T")


class Painter(ABC):
    """Draws one kind of thing, for one world in one GL context."""

    def __init__(self, storage: Storage, context: ArcadeContext) -> None:
        self.storage, self.context = storage, context
        self._hidden = NO_SLOTS
        self._stale = False  # whether a list of items is from before `_hidden` changed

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

    @abstractmethod
    def prepare(self, view: View, moment: Between) -> Rows:
        """Get this frame's items ready, in order of layer and then id. Returns their layers."""

    @abstractmethod
    def paint(self, view: View, items: slice) -> None:
        """Draw some of the prepared items."""

    def close(self) -> None:  # noqa: B027
        """Stop watching the storage."""


def paint_in_order(painters: Sequence[Painter], view: View, moment: Between) -> None:
    """Lower layers first, then earlier painters. Items that follow one another share a call."""
    layers = [painter.prepare(view, moment) for painter in painters]
    done = [0] * len(painters)
    with blending(painters[0].context):
        for index, count in _runs(layers):
            painters[index].paint(view, slice(done[index], done[index] + count))
            done[index] += count


def _runs(layers: Sequence[Rows]) -> Iterable[tuple[int, int]]:
    """In drawing order: a painter's index, and how many of its items come next."""
    busy = [index for index, each in enumerate(layers) if len(each)]
    if all(layers[a][-1] <= layers[b][0] for a, b in pairwise(busy)):  # none interleave
        return [(index, len(layers[index])) for index in busy]
    turns = np.repeat(np.arange(len(layers)), [len(each) for each in layers])
    turns = turns[np.concatenate(layers).argsort(kind="stable")]
    starts = np.flatnonzero(np.diff(turns, prepend=-1))
    return zip(turns[starts], np.diff(starts, append=len(turns)), strict=True)


@contextmanager
def blending(context: ArcadeContext) -> Iterator[None]:
    """The shaders give colours that are already multiplied by their opacity."""
    usual = context.blend_func
    context.blend_func = context.ONE, context.ONE_MINUS_SRC_ALPHA
    try:
        with context.enabled_only(context.BLEND):
            yield
    finally:
        context.blend_func = usual


def spread(counts: Rows) -> tuple[Rows, Rows]:
    """For groups of `counts` items laid end to end: each item's group, and its place in it."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


def require_transform(storage: Storage, slots: Rows, kind: type, otherwise: str) -> None:
    for slot in slots[~storage.table(Transform).present[slots]][:1]:
        raise SetupError(
            f"Entity {storage.entities[slot]} has a {kind.__name__} but no Transform. "
            f"Add one, or {otherwise}."
        )
