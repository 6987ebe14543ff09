"""Text as quads for glyph.glsl. Pillow draws each glyph once, at the size it has on screen."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..errors import LimitError
from ..jit import Rows
from .fonts import load_font
from .quads import RGBA, VEC2

if TYPE_CHECKING:
    from arcade import ArcadeContext

LINE_SPACING = 1.35  # of the font's size
PANEL = (-1, -1)  # as a `source`: a rounded rectangle in place of a glyph
SOLID = (-2, -2)  # one with square corners
FIRST_ATLAS_SIZE = 512

# `texels` is a glyph's size in the atlas, and `size` that on screen.
INSTANCE = np.dtype(
    [("low", VEC2), ("size", VEC2), ("source", VEC2), ("texels", VEC2), ("color", RGBA)]
)


class Glyph(NamedTuple):
    low: tuple[int, int]  # from the pen, which is on the baseline
    size: tuple[int, int]
    source: tuple[int, int]
    advance: float


class Block(NamedTuple):
    """Laid-out text, with its lower left corner at (0, 0)."""

    quads: Rows
    size: tuple[int, int]


class AtlasFullError(Exception):
    """Start again with `GlyphAtlas.successor`."""


class GlyphAtlas:
    """Glyphs packed into one texture, in shelves from the bottom up."""

    def __init__(self, context: ArcadeContext, size: int = FIRST_ATLAS_SIZE) -> None:
        self.texture = context.texture((size, size), components=1)
        self._context, self._size = context, size
        self._glyphs: dict[tuple[str, ImageFont.FreeTypeFont, int], Glyph] = {}
        self._x = self._shelf = self._top = 0

    def successor(self, larger: bool) -> GlyphAtlas:
        """An empty atlas to use in place of this one."""
        size = self._size * 2 if larger else self._size
        if size > self._context.info.MAX_TEXTURE_SIZE:
            raise LimitError("There is too much large text to draw. Use fewer or smaller sizes.")
        return GlyphAtlas(self._context, size)

    def lay_out(
        self, text: str, size: float, align: float, font: str | None = None, stroke: int = 0
    ) -> Block:
        """`size` is in pixels. Lines go to the left for an `align` of 0, and to the right for 1.

        A `stroke` fattens each glyph by that many pixels all round, and moves nothing.
        """
        face = load_font(font, size)
        lines = [
            [self._glyph(character, face, stroke) for character in line.expandtabs(4)]
            for line in text.splitlines()
        ]
        widths = [sum(glyph.advance for glyph in line) for line in lines]
        ascent, descent = face.getmetrics()
        width, spacing = max(widths, default=0), round(size * LINE_SPACING)
        baseline = descent + spacing * (len(lines) - 1)
        height = baseline + ascent
        quads = []
        for line, line_width in zip(lines, widths, strict=True):
            pen = (width - line_width) * align
            for (x, y), extent, source, advance in line:
                quads.append(((round(pen) + x, baseline + y), extent, source, extent, 0))
                pen += advance
            baseline -= spacing
        return Block(np.array(quads, INSTANCE), (round(width), height))

    def _glyph(self, character: str, font: ImageFont.FreeTypeFont, stroke: int) -> Glyph:
        key = character, font, stroke
        if key not in self._glyphs:
            left, top, right, bottom = map(int, font.getbbox(character, anchor="ls"))
            if right > left and bottom > top:
                border = stroke + 1  # a blank texel all round keeps a stretched edge smooth
                left, top = left - border, top - border
                right, bottom = right + border, bottom + border
            extent = right - left, bottom - top
            source = self._reserve(*extent)
            if min(extent) > 0:
                mask = Image.new("L", extent)
                pen = ImageDraw.Draw(mask)
                pen.text((-left, -top), character, 255, font, anchor="ls", stroke_width=stroke)
                self.texture.write(np.asarray(mask)[::-1].tobytes(), viewport=(*source, *extent))
            self._glyphs[key] = Glyph((left, -bottom), extent, source, font.getlength(character))
        return self._glyphs[key]

    def _reserve(self, width: int, height: int) -> tuple[int, int]:
        if self._x + width > self._size:
            self._x, self._shelf = 0, self._top
        if max(width, self._shelf + height) > self._size:
            raise AtlasFullError
        self._x += width
        self._top = max(self._top, self._shelf + height)
        return self._x - width, self._shelf
