"""Draws what `world.debug` was given."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ....engine.colors import packed
from ....engine.graphics import glyphs
from ....engine.graphics.glyphs import Block, GlyphAtlas
from ....engine.graphics.groups import joined, owners
from ....engine.graphics.scene_quads import SceneQuads
from ....engine.graphics.view import View
from ....engine.jit import Rows
from ....engine.view.marks import Label, Mark, Panels, Strokes
from ..painters import lines

if TYPE_CHECKING:
    from arcade import ArcadeContext

_HEAD = 9  # window pixels along an arrow's head
_BLEED = 400  # pixels beyond the view at which lines are cut, so that float32 can hold their ends


class MarkPainter:
    """Panels go at the back, then lines, then words."""

    def __init__(self, context: ArcadeContext) -> None:
        self._quads = SceneQuads(context)
        self._atlas = GlyphAtlas(context)

    def paint(self, marks: Sequence[Mark], view: View) -> None:
        if panels := [mark for mark in marks if isinstance(mark, Panels)]:
            self._quads.draw(_panels(panels, view), view, self._atlas.needs())
        strokes = [mark for mark in marks if isinstance(mark, Strokes)]
        if strokes and len(segments := _segments(strokes, view)):
            self._quads.draw(segments, view, lines.NEEDS)
        labels = [mark for mark in marks if isinstance(mark, Label)]
        if labels and len(quads := self._words(labels, view)):
            self._quads.draw(quads, view, self._atlas.needs())

    def _words(self, labels: list[Label], view: View) -> Rows:
        blocks = self._blocks(labels, view)
        corners = view.to_pixels(np.array([label.at for label in labels]))
        corners -= np.array([block.size for block in blocks]) * [(each.align, 1) for each in labels]
        words = [block.quads for block in blocks]
        owner, quads = owners(words), joined(words, glyphs.INSTANCE)
        quads["low"] += corners.round()[owner]
        quads["color"] = np.array([packed(label.color) for label in labels])[owner]
        return quads

    def _blocks(self, labels: list[Label], view: View) -> list[Block]:
        keys = [
            (each.text, max(1, round(each.size * view.density)), each.room * view.density)
            for each in labels
        ]
        return self._atlas.blocks(keys, lambda key: self._fitted(*key))

    def _fitted(self, text: str, size: float, room: float) -> Block:
        """Cut short, if need be, to `room` pixels."""
        block = self._atlas.lay_out(text, size, 0)
        while block.size[0] > room and text:
            text = text[: min(len(text) - 1, int(len(text) * room / block.size[0]))]
            block = self._atlas.lay_out(f"{text}\N{HORIZONTAL ELLIPSIS}", size, 0)
        return block


def _panels(panels: list[Panels], view: View) -> Rows:
    owner = owners([each.corners for each in panels])
    corners = view.to_pixels(np.concatenate([each.corners for each in panels])).round()
    sources = [glyphs.PANEL if each.rounded else glyphs.SOLID for each in panels]
    quads = np.zeros(len(owner), glyphs.INSTANCE)
    quads["low"], quads["size"] = corners.min(axis=1), np.ptp(corners, axis=1)
    quads["source"] = np.array(sources)[owner]
    quads["color"] = np.array([packed(each.color) for each in panels])[owner]
    return quads


def _segments(strokes: list[Strokes], view: View) -> Rows:
    owner = owners([each.ends for each in strokes])
    ends = view.to_pixels(np.concatenate([each.ends for each in strokes]))
    pointed = np.array([each.arrows for each in strokes])[owner]
    ends = np.concatenate((ends, *_heads(ends[pointed], _HEAD * view.density)))
    owner = np.concatenate((owner, owner[pointed], owner[pointed]))
    start, end, seen = _clipped(ends[:, 0], ends[:, 1], np.array(view.size))
    segments = np.zeros(len(owner), lines.INSTANCE)
    segments["before"] = segments["start"] = start
    segments["after"] = segments["end"] = end
    segments["width"] = np.array([each.width for each in strokes])[owner]
    segments["color"] = np.array([packed(each.color) for each in strokes])[owner]
    return segments.take(seen.nonzero()[0])


def _heads(ends: Rows, length: float) -> list[Rows]:
    """The two barbs of each arrow. A short arrow has short barbs."""
    tip, back = ends[:, 1], ends[:, 0] - ends[:, 1]
    back *= (length / np.maximum(np.hypot(*back.T), 2 * length))[:, None]
    aside = back[:, ::-1] * (0.5, -0.5)
    return [np.stack((tip, tip + back + side), axis=1) for side in (aside, -aside)]


def _clipped(start: Rows, end: Rows, size: Rows) -> tuple[Rows, Rows, Rows]:
    """Liang and Barsky's clipping: the ends of what is near the view, and whether anything is."""
    way = end - start
    divisor = np.where(np.abs(way) < 1e-12, 1e-12, way)
    low, high = (-_BLEED - start) / divisor, (size + _BLEED - start) / divisor
    enter = np.minimum(low, high).max(axis=1).clip(0, 2)
    leave = np.maximum(low, high).min(axis=1).clip(-1, 1)
    return start + way * enter[:, None], start + way * leave[:, None], enter <= leave
