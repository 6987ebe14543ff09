"""Draws Text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ...components.appearance import Text, fractions
from ...engine.colors import Color, packed
from ...engine.ecs.storage import Storage
from ...engine.graphics.glyphs import INSTANCE, PANEL, AtlasFullError, GlyphAtlas
from ...engine.graphics.quads import Quads
from ...engine.graphics.view import View
from ...engine.jit import Rows
from .painter import Painter, in_layers, require_transform, spread
from .poses import Between

if TYPE_CHECKING:
    from arcade import ArcadeContext

PIXELS_A_POINT = 96 / 72
MARGIN = 10  # window pixels from a pinned text's panel to the edge of the window
PADDING = (10, 7)  # window pixels from a pinned text to the edge of its panel
DARK_PANEL, LIGHT_PANEL = Color(12, 14, 20), Color(250, 250, 250)
PANEL_OPACITY = 0.8


class TextPainter(Painter):
    """An item is one glyph, or one panel."""

    def __init__(self, storage: Storage, context: ArcadeContext) -> None:
        super().__init__(storage, context)
        self._quads = Quads(context, "glyph", INSTANCE)
        self._atlas = GlyphAtlas(context)
        self._laid_out: dict[Any, Rows] = {}
        self._listed: object = None

    def prepare(self, view: View, moment: Between) -> Rows:
        state = self.storage.table(Text).version, Text._writes, view.density
        if state != self._listed:
            self._list_items(view.density)
            self._listed = state
        if not len(self._slots):
            return self._layers
        margin = MARGIN * view.density
        anchors = margin + self._pins * (np.array(view.size) - 2 * margin)
        if len(placed := self._slots[self._in_world]):
            require_transform(self.storage, placed, Text, "pin it with screen='top-left'")
            anchors[self._in_world] = view.to_pixels(moment.poses(placed).position)
        self._instances["low"] = self._offsets + anchors.round()[self._owners]  # whole, so crisp
        return self._layers

    def paint(self, view: View, items: slice) -> None:
        self._quads.draw(self._instances[items], view, self._atlas.texture)

    def _list_items(self, density: float) -> None:
        self._slots, texts = in_layers(self.storage, Text)
        blocks = self._lay_out_all(texts, density)
        self._in_world = np.array([text.screen is None for text in texts], bool)
        self._pins = np.array([fractions(text.screen) for text in texts]).reshape(-1, 2)
        self._owners, _ = spread(np.array([len(block) for block in blocks], np.int64))
        self._layers = np.array([text.layer for text in texts], np.int64)[self._owners]
        self._instances = np.frombuffer(bytearray().join(map(bytes, blocks)), INSTANCE)
        self._offsets = self._instances["low"].copy()

    def _lay_out_all(self, texts: list[Text], density: float) -> list[Rows]:
        """Each text's quads. Those that look as they did last time are not laid out again."""
        keys = [(t.text, t.color, t.size, t.anchor, t.screen, density) for t in texts]
        known, emptied = self._laid_out, False
        while True:
            try:
                for key, text in zip(keys, texts, strict=True):
                    if key not in known:
                        known[key] = self._lay_out(text, density)
                self._laid_out = {key: known[key] for key in keys}
                return [known[key] for key in keys]
            except AtlasFullError:  # first drop the glyphs no longer in use, and only then grow
                self._atlas = self._atlas.successor(larger=emptied)
                known.clear()
                emptied = True

    def _lay_out(self, text: Text, density: float) -> Rows:
        """The quads of one text, about its anchor."""
        anchor = fractions(text.anchor or text.screen)
        pixels = max(1, round(text.size * PIXELS_A_POINT * density * 3) / 3)  # few sizes to cache
        # Pinned text reads as a list, so it stays flush left in a right-hand corner.
        align = 0 if text.screen and not text.anchor and anchor[0] == 1 else anchor[0]
        quads, extent = self._atlas.lay_out(text.text, pixels, align)
        quads["color"] = packed(text.color)
        size = np.array(extent, float)
        if text.screen and len(quads):
            padding = np.round(np.multiply(PADDING, density))
            quads["low"] += padding
            size += 2 * padding
            panel = np.array([((0, 0), size, PANEL, packed(_panel_color(text.color)))], INSTANCE)
            quads = np.concatenate((panel, quads))
        quads["low"] -= np.round(size * anchor)
        return quads


def _panel_color(ink: Color) -> Color:
    brightness = 0.299 * ink.r + 0.587 * ink.g + 0.114 * ink.b  # Rec. 601 luma
    panel = DARK_PANEL if brightness > 100 else LIGHT_PANEL
    return panel._replace(a=round(ink.a * PANEL_OPACITY))
