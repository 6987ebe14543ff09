"""Draws Text."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....components.appearance import Anchor, Text, fractions
from ....engine.colors import Color, packed
from ....engine.ecs.storage import Storage
from ....engine.graphics.glyphs import INSTANCE, PANEL, GlyphAtlas, Style, blank_quads
from ....engine.graphics.groups import spread
from ....engine.graphics.scene_quads import as_bytes
from ....engine.graphics.snapping import nearest_corner
from ....engine.graphics.view import View
from ....engine.jit import Rows
from ....engine.jit.buffer import byte_rows, grown
from .interpolation import Interpolation
from .painter import NO_LAYERS, Part, QuadPainter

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
SPARE_QUADS = 10_000  # out of use, that the pool may hold on top of one for each in use

_COATS = ("panel", "rim", "ink")  # back to front
_READ = np.dtype(
    [
        *((name, np.uint32) for name in _COATS),
        *((name, float) for name in ("pin_x", "pin_y", "size", "glow")),
        ("layer", np.int64),
        ("pinned", bool),
    ]
)
# `density` is what it was laid out for, or 0. Each coat has `count` quads from `first` in the pool.
_LAID_OUT = np.dtype([("density", float), ("first", np.int64, 3), ("count", np.int64, 3)])


class _Wording(NamedTuple):
    """All of a Text that decides where its quads are."""

    text: str
    size: float
    font: str | None
    has_rim: bool
    has_panel: bool
    anchor: Anchor | None
    screen: Anchor | None


class TextPainter(QuadPainter):
    """An item is one glyph, or one panel. Only texts whose wording has changed are laid out again.

    Scaled text is drawn into the atlas at the next power of two, and shrunk from there, so that a
    tween needs only a few sizes.
    """

    def __init__(self, storage: Storage, context: ArcadeContext, part: Part = Part.ALL) -> None:
        super().__init__(storage, context)
        self._wanted = np.array([Part.PLACED_TEXT in part, Part.PINNED_TEXT in part])
        self._atlas = GlyphAtlas(context)
        self._edited = storage.track(Text)
        self._wordings: dict[int, tuple[object, ...]] = {}  # by slot, as are the next two
        self._read: Rows = np.zeros(0, _READ)
        self._laid_out: Rows = np.zeros(0, _LAID_OUT)
        self._scales: Rows | None = None  # a moment's, and the density, that the quads are sized by
        self._density = 0.0
        self._empty_pool()

    def prepare(self, view: View, moment: Interpolation) -> Rows:
        if self._stale or self._edited.pending:
            self._read_changes()
            self._list_texts()
        if not len(self._slots):
            return NO_LAYERS
        self.require_transform(self._in_world, Text, "pin it with screen='top-left'")
        if not self._is_listed or moment.scale is not self._scales or view.density != self._density:
            self._resize(moment.scale, view.density)
        places = moment.position.take(self._slots, 1).T
        anchors = view.to_pixels(places)
        if len(pinned := self._pinned):
            pins = view.pinned(self._pins, MARGIN * view.density)
            anchors[pinned] = pins + places[pinned] * view.density
        lows = self._stretched + nearest_corner(anchors.T).take(self._owners, 1)  # crisp
        self.quads["low"][:, 0], self.quads["low"][:, 1] = lows
        return self._layers

    def _resize(self, by_slot: Rows, density: float) -> None:
        self._scales = None  # the atlas may refuse
        scales = np.abs(by_slot.take(self._slots, 1))  # so a mirrored label is still legible
        magnified = self._magnifications(scales.max(axis=0), density)
        densities = magnified * density
        if (self._laid_out["density"][self._slots] != densities).any():
            self._is_listed = False
            self._atlas.fitted(lambda: self._lay_out(densities))
        if not self._is_listed:
            self._list_items()
        stretch = (scales / magnified).take(self._owners, 1)
        self._stretched = self._offsets * stretch
        self.quads["size"][:, 0], self.quads["size"][:, 1] = self._sizes * stretch
        self._scales, self._density = by_slot, density

    def feet_among(self, feet: Rows, roots: Rows) -> Rows:
        found = super().feet_among(feet, roots)
        found[self._texts["pinned"][self._owners]] = -np.inf
        return found

    def close(self) -> None:
        self._edited.close()

    def _read_changes(self) -> None:
        table = self.storage.table(Text)
        if len(self._read) < self.storage.capacity:
            self._read = grown(self._read, self.storage.capacity)
            self._laid_out = grown(self._laid_out, self.storage.capacity)
        slots = self._edited.take()
        for slot in slots[~table.present[slots]].tolist():
            self._wordings.pop(slot, None)
        slots = slots[table.present[slots]]
        rows, reworded = [], []
        for slot in slots.tolist():
            text = table.objects[slot]
            color, rim, screen = text.color, text.outline, text.screen
            pinned = screen is not None
            rows.append(
                (*_inks(color, rim), *_fractions(screen), text.size, text.glow, text.layer, pinned)
            )
            wording = (
                text.text,
                text.size,
                text.font,
                bool(rim),
                pinned and text.panel,
                text.anchor,
                screen,
            )
            if self._wordings.get(slot) != wording:
                self._wordings[slot] = wording
                reworded.append(slot)
        self._read[slots] = np.array(rows, _READ)
        self._laid_out["density"][reworded] = 0

    def _list_texts(self) -> None:
        slots = self.shown(self.storage.select((Text,)))
        slots = slots[self._wanted[self._read["pinned"][slots].astype(np.int64)]]
        self._slots = slots[self._read["layer"][slots].argsort(kind="stable")]
        self._texts = self._read.take(self._slots)
        self._pinned = np.flatnonzero(self._texts["pinned"])
        self._in_world = self._slots[~self._texts["pinned"]]
        self._pins = np.column_stack((self._texts["pin_x"], self._texts["pin_y"]))[self._pinned]
        self._stale = self._is_listed = False

    def _magnifications(self, scales: Rows, density: float) -> Rows:
        """The power of two that each text's glyphs are drawn at."""
        pixels = self._texts["size"] * (PIXELS_A_POINT * density)
        fewest = np.minimum(np.ceil(np.log2(SMALLEST / pixels)), 0)
        doublings = np.maximum(np.ceil(np.log2(scales + 1e-30) - 1e-6), fewest)
        powers: Rows = np.exp2(np.minimum(doublings, np.floor(np.log2(SHARPEST / pixels))))
        return powers

    def _empty_pool(self) -> None:
        self._pool: Rows = byte_rows(blank_quads(64))
        self._pooled, self._texture = 0, self._atlas.texture
        self._laid_out["density"] = 0

    def _lay_out(self, densities: Rows) -> None:
        """Put in the pool the quads of the texts that have none for their density."""
        in_use = self._laid_out["count"][self._slots].sum()
        if self._texture is not self._atlas.texture or self._pooled > 2 * in_use + SPARE_QUADS:
            self._empty_pool()
        missing = self._laid_out["density"][self._slots] != densities
        slots, densities = self._slots[missing], densities[missing]
        wordings = [_Wording._make(self._wordings[slot]) for slot in slots.tolist()]
        laid_out = np.zeros(len(slots), _LAID_OUT)
        laid_out["density"] = densities
        for coat, (quads, counts) in enumerate(_coats(self._atlas, wordings, densities)):
            start, self._pooled = self._pooled, self._pooled + len(quads)
            if self._pooled > len(self._pool):
                self._pool = grown(self._pool, 2 * self._pooled)
            self._pool[start : self._pooled] = byte_rows(quads)
            laid_out["first"][:, coat] = start + counts.cumsum() - counts
            laid_out["count"][:, coat] = counts
        self._laid_out[slots] = laid_out

    def _list_items(self) -> None:
        laid_out, texts = self._laid_out.take(self._slots), self._texts
        coat, place = spread(laid_out["count"].ravel())
        self.quads = quads = self._pool.take(laid_out["first"].ravel()[coat] + place).view(INSTANCE)
        self._owners = owners = coat // len(_COATS)
        quads["color"] = np.column_stack([texts[name] for name in _COATS]).ravel()[coat]
        quads["glow"] = as_bytes(texts["glow"])[owners]
        self._offsets, self._sizes = quads["low"].T.copy(), quads["size"].T.copy()
        self._layers: Rows = texts["layer"][owners]
        self.slots, self.need_of = self._slots[owners], np.zeros(len(quads), np.int64)
        self.needs, self._is_listed = [self._atlas.needs()], True


def _coats(atlas: GlyphAtlas, texts: list[_Wording], densities: Rows) -> list[tuple[Rows, Rows]]:
    """For each coat: its quads, about their texts' anchors, and how many each text has."""
    settings = [
        _settings(*each[1:3], *each[5:], at)
        for each, at in zip(texts, densities.tolist(), strict=True)
    ]
    styles, rim_styles, placing = zip(*settings, strict=True)
    anchors, aligns = np.array(placing)[:, :2], np.array(placing)[:, 2]
    # A rim is the same text again, fatter. Where there is none, it has no words.
    words = [each.text if each.has_rim else "" for each in texts] + [each.text for each in texts]
    quads, counts, sizes = atlas.lay_out_all(words, rim_styles + styles, np.tile(aligns, 2))
    rim_counts, ink_counts, sizes = counts[: len(texts)], counts[len(texts) :], sizes[len(texts) :]
    on_panel = np.array([each.has_panel for each in texts]) & (ink_counts > 0)
    paddings = np.round(np.multiply.outer(densities * on_panel, PADDING))
    sizes = sizes + 2 * paddings
    corners = -np.round(sizes * anchors)
    quads["low"] += np.tile(corners + paddings, (2, 1)).repeat(counts, axis=0)
    panels = blank_quads(np.count_nonzero(on_panel))
    panels["low"], panels["size"], panels["source"] = corners[on_panel], sizes[on_panel], PANEL
    rims = rim_counts.sum()
    return [(panels, on_panel.astype(int)), (quads[:rims], rim_counts), (quads[rims:], ink_counts)]


@lru_cache(maxsize=1024)
def _settings(
    points: float, font: str | None, anchor: Anchor | None, screen: Anchor | None, density: float
) -> tuple[Style, Style, tuple[float, float, float]]:
    """The style of a text and that of its rim; and its anchor's fractions, and its align."""
    across, up = fractions(anchor or screen)
    pixels = max(1, round(points * PIXELS_A_POINT * density * 3) / 3)  # few sizes to cache
    # Pinned text reads as a list, so it stays flush left in a right-hand corner.
    align = 0 if screen and not anchor and across == 1 else across
    stroke = max(1, round(pixels * OUTLINE_WIDTH))
    return Style(font, pixels, 0), Style(font, pixels, stroke), (across, up, align)


@lru_cache(maxsize=4096)
def _inks(ink: Color, rim: Color | None) -> tuple[int, int, int]:
    """The packed colour of each coat."""
    brightness = 0.299 * ink.r + 0.587 * ink.g + 0.114 * ink.b  # Rec. 601 luma
    panel = (DARK_PANEL if brightness > 100 else LIGHT_PANEL)._replace(
        a=round(ink.a * PANEL_OPACITY)
    )
    faded = packed(rim._replace(a=round(rim.a * ink.a / 255))) if rim else 0
    return packed(panel), faded, packed(ink)


_fractions = lru_cache(fractions)
