"""Draws Text."""

from __future__ import annotations

from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....components.appearance import Anchor, Text, fractions
from ....engine.colors import Color, packed
from ....engine.ecs.storage import Storage
from ....engine.graphics.glyphs import INSTANCE, PANEL, Block, GlyphAtlas
from ....engine.graphics.groups import joined, owners
from ....engine.graphics.quads import Quads
from ....engine.graphics.view import View
from ....engine.jit import Rows
from .interpolation import Interpolation
from .painter import NO_LAYERS, Painter, Part

if TYPE_CHECKING:
    from arcade import ArcadeContext

PIXELS_A_POINT = 96 / 72
MARGIN = 10  # window pixels from a pinned text's panel to the edge of the window
PADDING = (10, 7)  # window pixels from a pinned text to the edge of its panel
DARK_PANEL, LIGHT_PANEL = Color(12, 14, 20), Color(250, 250, 250)
PANEL_OPACITY = 0.8
OUTLINE_WIDTH = 1 / 14  # of the font's size
SMALLEST = 8  # pixels; glyphs that are scaled below this are shrunk, not drawn afresh
SHARPEST = 800  # pixels; glyphs that are scaled past this are stretched, not drawn afresh


class _Look(NamedTuple):
    """All that decides a Text's quads."""

    text: str
    color: Color
    size: float
    font: str | None
    outline: Color | None
    panel: bool
    anchor: Anchor | None
    screen: Anchor | None


_look_of = attrgetter(*_Look._fields)


class TextPainter(Painter):
    """An item is one glyph, or one panel.

    Scaled text is drawn into the atlas at the next power of two, and shrunk from there, so that a
    tween needs only a few sizes.
    """

    def __init__(self, storage: Storage, context: ArcadeContext, part: Part = Part.ALL) -> None:
        super().__init__(storage, context)
        self._wanted = Part.PLACED_TEXT in part, Part.PINNED_TEXT in part
        self._quads = Quads(context, "glyph", INSTANCE)
        self._atlas = GlyphAtlas(context)
        self._edited = storage.track(Text)
        self._density = 0.0  # that the texts were listed for
        self._doublings: Rows | None = None  # of each text's glyphs, as they are laid out

    def prepare(self, view: View, moment: Interpolation) -> Rows:
        if self._stale or self._edited.pending or view.density != self._density:
            self._list_texts(view.density)
            self._density, self._stale = view.density, False
            self._edited.clear()
        if not len(self._slots):
            return NO_LAYERS
        poses = moment.poses(self._slots)
        scales = np.abs(poses.scale)  # a label on a mirrored parent must still be legible
        doublings = np.ceil(np.log2(scales.max(axis=1)) - 1e-6).clip(self._fewest, self._most)
        if self._doublings is None or not np.array_equal(doublings, self._doublings):
            self._list_items(view.density, doublings)
        anchors = view.pinned(self._pins, MARGIN * view.density) + poses.position * view.density
        if len(placed := self._slots[self._in_world]):
            self.require_transform(placed, Text, "pin it with screen='top-left'")
            anchors[self._in_world] = view.to_pixels(poses.position[self._in_world])
        stretch = (scales / np.exp2(doublings)[:, None])[self._owners]
        self._instances["low"] = self._offsets * stretch + anchors.round()[self._owners]  # crisp
        self._instances["size"] = self._sizes * stretch
        return self._layers

    def paint(self, view: View, items: slice) -> None:
        self._quads.draw(self._instances[items], view, self._atlas.texture)

    def close(self) -> None:
        self._edited.close()

    def _list_texts(self, density: float) -> None:
        slots, texts = self.in_layers(Text)
        kept = [at for at, text in enumerate(texts) if self._wanted[text.screen is not None]]
        self._slots, self._texts = slots[kept], [texts[at] for at in kept]
        self._in_world = np.array([text.screen is None for text in self._texts], bool)
        self._pins = np.array([fractions(text.screen) for text in self._texts]).reshape(-1, 2)
        pixels = np.array([text.size for text in self._texts]) * (PIXELS_A_POINT * density)
        self._fewest = np.minimum(np.ceil(np.log2(SMALLEST / pixels)), 0)
        self._most = np.floor(np.log2(SHARPEST / pixels))
        self._doublings = None

    def _list_items(self, density: float, doublings: Rows) -> None:
        densities = (density * np.exp2(doublings)).tolist()
        keys = list(zip(map(_look_of, self._texts), densities, strict=True))
        blocks = self._atlas.blocks(keys, lambda key: self._lay_out(_Look(*key[0]), key[1]))
        quads = [block.quads for block in blocks]
        self._owners, self._instances = owners(quads), joined(quads, INSTANCE)
        self._layers = np.array([text.layer for text in self._texts], np.int64)[self._owners]
        self._offsets, self._sizes = self._instances["low"].copy(), self._instances["size"].copy()
        self._doublings = doublings

    def _lay_out(self, text: _Look, density: float) -> Block:
        """The quads of one text, about its anchor."""
        anchor = fractions(text.anchor or text.screen)
        pixels = max(1, round(text.size * PIXELS_A_POINT * density * 3) / 3)  # few sizes to cache
        # Pinned text reads as a list, so it stays flush left in a right-hand corner.
        align = 0 if text.screen and not text.anchor and anchor[0] == 1 else anchor[0]
        quads, extent = self._atlas.lay_out(text.text, pixels, align, text.font)
        quads["color"] = packed(text.color)
        if (rim := text.outline) is not None:
            stroke = max(1, round(pixels * OUTLINE_WIDTH))
            behind, _ = self._atlas.lay_out(text.text, pixels, align, text.font, stroke)
            behind["color"] = packed(rim._replace(a=round(rim.a * text.color.a / 255)))
            quads = np.concatenate((behind, quads))
        size = np.array(extent, float)
        if text.screen and text.panel and len(quads):
            padding = np.round(np.multiply(PADDING, density))
            quads["low"] += padding
            size += 2 * padding
            panel = ((0, 0), size, PANEL, size, packed(_panel_color(text.color)))
            quads = np.concatenate((np.array([panel], INSTANCE), quads))
        quads["low"] -= np.round(size * anchor)
        return Block(quads, extent)


def _panel_color(ink: Color) -> Color:
    brightness = 0.299 * ink.r + 0.587 * ink.g + 0.114 * ink.b  # Rec. 601 luma
    panel = DARK_PANEL if brightness > 100 else LIGHT_PANEL
    return panel._replace(a=round(ink.a * PANEL_OPACITY))
