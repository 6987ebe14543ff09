"""Draws Lines, and the Outline of a Chain."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....components.appearance import Lines, Outline
from ....components.shapes import Chain
from ....engine.colors import packed
from ....engine.ecs.storage import Storage
from ....engine.ecs.table import NO_SLOTS
from ....engine.graphics.groups import owners, spread
from ....engine.graphics.scene_quads import Feature, Kind, Needs, as_bytes, quad_layout
from ....engine.graphics.view import View
from ....engine.jit import Rows
from .interpolation import Interpolation
from .painter import QuadPainter

if TYPE_CHECKING:
    from arcade import ArcadeContext

POINTS = ("before", "start", "end", "after")  # a segment, and its neighbours' far ends
INSTANCE = quad_layout(bounds="start end", source="before after")
NEEDS = Needs(Feature.LINES, {})


class _Stroke(NamedTuple):
    slot: int
    points: Rows
    closed: bool
    color: int
    width: float
    layer: int
    glow: float


class LinePainter(QuadPainter):
    """An item is one segment."""

    def __init__(self, storage: Storage, context: ArcadeContext) -> None:
        super().__init__(storage, context)
        self.needs = [NEEDS]
        self._edited = storage.track(Lines)
        self._restyled = storage.track(Chain, Outline)
        self._chains = NO_SLOTS  # the slots of those listed

    def prepare(self, view: View, moment: Interpolation) -> Rows:
        restyled = self._restyled.take()
        if self._stale or self._edited.pending or self._concerns_a_chain(restyled):
            self._list_items()
            self._edited.clear()
            self._stale = False
        if len(self._points):
            poses = moment.poses(self._slots)
            pixels = view.to_pixels(poses.to_world(self._points))
            has_area = (poses.scale[:, 0] != 0) & (poses.scale[:, 1] != 0)
            self.quads["width"] = self._widths * has_area[self._indices["start"]]
            for name, index in self._indices.items():
                self.quads[name] = pixels[index]
        return self._layers

    def close(self) -> None:
        self._edited.close()
        self._restyled.close()

    def _concerns_a_chain(self, slots: Rows) -> bool:
        if not len(slots):
            return False
        present = self.storage.table(Chain).present
        return bool(present[slots].any() or not present[self._chains].all())

    def _strokes(self) -> list[_Stroke]:
        """In drawing order."""
        storage = self.storage
        strokes = [
            _Stroke(
                slot,
                line.points,
                line.closed,
                packed(line.color),
                line.width,
                line.layer,
                line.glow,
            )
            for slot, line in zip(*self.in_layers(Lines), strict=True)
        ]
        chains, outlines = storage.table(Chain).objects, storage.table(Outline).objects
        for slot in self._chains.tolist():
            chain, outline = chains[slot], outlines[slot]
            style = packed(outline.color), outline.width, outline.layer, outline.glow
            strokes.append(_Stroke(slot, np.array(chain.points), chain.closed, *style))
        return sorted(strokes, key=lambda stroke: (stroke.layer, storage.entities[stroke.slot]))

    def _list_items(self) -> None:
        self._chains = self.shown(self.storage.select((Chain, Outline)))
        lines = self._strokes()
        slots = np.array([line.slot for line in lines], np.int64)
        points = np.concatenate([np.zeros((0, 2)), *(line.points for line in lines)])
        owner = owners([line.points for line in lines])
        closed = np.array([line.closed for line in lines], bool)
        kept = _distinct(points, owner, closed)
        self._points, self._slots = points[kept], slots[owner[kept]]
        line, self._indices = _segments(np.bincount(owner[kept], minlength=len(lines)), closed)
        self._layers = np.array([each.layer for each in lines], np.int64)[line]
        self._widths = np.array([each.width for each in lines])[line]
        self.slots, self.need_of = slots[line], np.zeros(len(line), np.int64)
        self.quads = np.zeros(len(line), INSTANCE)
        self.quads["kind"] = Kind.LINE
        self.quads["color"] = np.array([each.color for each in lines])[line]
        self.quads["glow"] = as_bytes(np.array([each.glow for each in lines]))[line]


def _segments(counts: Rows, closed: Rows) -> tuple[Rows, dict[str, Rows]]:
    """For lines of `counts` points end to end: each segment's line, and where its POINTS are.

    A lone point is one segment, a dot. The ends of an open line are their own neighbours.
    """
    closed = closed & (counts > 2)
    line, place = spread(np.where(closed | (counts < 2), counts, counts - 1))
    first, count = (np.cumsum(counts) - counts)[line], counts[line]
    return line, {
        name: first + np.where(closed[line], at % count, at.clip(0, count - 1))
        for name, at in zip(POINTS, place + np.arange(-1, 3)[:, None], strict=True)
    }


def _distinct(points: Rows, owner: Rows, closed: Rows) -> Rows:
    """Which points to keep. A repeat would part two segments, and their joint be drawn twice."""
    starts = np.diff(owner, prepend=-1) != 0
    kept = np.flatnonzero(starts | (points != np.roll(points, 1, axis=0)).any(axis=1))
    first, last = kept[starts[kept]], kept[np.roll(starts[kept], -1)]
    loops_back = closed[owner[last]] & (last != first) & (points[last] == points[first]).all(axis=1)
    return np.setdiff1d(kept, last[loops_back], assume_unique=True)
