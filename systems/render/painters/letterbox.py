"""Flat colour over what has been drawn: a translucent background, a letterbox's bars, a border."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ....engine.colors import Color, packed
from ....engine.graphics.quads import RGBA, VEC2, Quads
from ....engine.graphics.target import blending
from ....engine.graphics.view import View

if TYPE_CHECKING:
    from arcade import ArcadeContext

_LAYOUT = np.dtype([("low", VEC2), ("high", VEC2), ("color", RGBA)])
_BARS = Color(0, 0, 0)


class FlatColor:
    def __init__(self, context: ArcadeContext) -> None:
        self._context, self._quads = context, Quads(context, "flat", _LAYOUT)

    def draw(self, color: Color, view: View) -> None:
        self._cover([((0, 0), view.size)], color, view)

    def draw_bars(self, view: View, color: Color = _BARS) -> None:
        (width, height), (across, up) = view.size, view.bars
        if across or up:
            sides = [((0, up), (across, height - up)), ((width - across, up), (width, height - up))]
            self._cover([*sides, ((0, 0), (width, up)), ((0, height - up), view.size)], color, view)

    def _cover(self, rectangles: Sequence[tuple[object, object]], color: Color, view: View) -> None:
        quads = np.array([(*corners, packed(color)) for corners in rectangles], _LAYOUT)
        with blending(self._context):
            self._quads.draw(quads, view)
