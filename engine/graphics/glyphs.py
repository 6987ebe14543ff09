"""Text as quads for glyph.glsl. Pillow draws each glyph once, at the size it has on screen."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..assets.fonts import load_font
from ..errors import LimitError
from ..jit import Rows
from .quads import RGBA, VEC2
from .shelf_packer import ShelfPacker

if TYPE_CHECKING:
    from arcade import ArcadeContext

Key = TypeVar("Key", bound=Hashable)

LINE_SPACING = 1.35  # of the font's size
PANEL = (-1, -1)  # as a `source`: a rounded rectangle in place of a glyph
SOLID = (-2, -2)  # one with square corners
FIRST_ATLAS_SIZE = 512
SPARE_QUADS = 20_000  # of blocks out of use that may be remembered, on top of one for each in use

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


class _AtlasFullError(Exception):
    pass


class GlyphAtlas:
    """Glyphs packed into one texture, and the blocks of text that were laid out with them."""

    def __init__(self, context: ArcadeContext) -> None:
        self._context = context
        self._start(FIRST_ATLAS_SIZE)

    def blocks(self, keys: Sequence[Key], make: Callable[[Key], Block]) -> list[Block]:
        """The block of each key, which `make` gives if it is not remembered. Do not edit them.

        This may replace `texture`, and then the blocks from earlier calls are void.
        """
        emptied = False
        while True:
            try:
                return self._remembered(keys, make)
            except _AtlasFullError:  # first drop the glyphs no longer in use, and only then grow
                self._start(self._shelves.size * (2 if emptied else 1))
                emptied = True

    def lay_out(
        self, text: str, size: float, align: float, font: str | None = None, stroke: int = 0
    ) -> Block:
        """`size` is in pixels. Lines go to the left for an `align` of 0, and to the right for 1.

        A `stroke` fattens each glyph by that many pixels all round, and moves nothing.
        Only a `make` that was given to `blocks` may call this, as the texture can fill up.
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

    def _start(self, size: int) -> None:
        if size > self._context.info.MAX_TEXTURE_SIZE:
            raise LimitError("There is too much large text to draw. Use fewer or smaller sizes.")
        self.texture = self._context.texture((size, size), components=1)
        self._shelves = ShelfPacker(size)
        self._glyphs: dict[tuple[str, ImageFont.FreeTypeFont, int], Glyph] = {}
        self._blocks: dict[Any, Block] = {}
        self._quads_made = 0  # since those out of use were last dropped

    def _remembered(self, keys: Sequence[Key], make: Callable[[Key], Block]) -> list[Block]:
        for key in keys:
            if key not in self._blocks:
                self._blocks[key] = block = make(key)
                self._quads_made += len(block.quads) + 1  # an empty one takes memory too
        blocks = [self._blocks[key] for key in keys]
        if self._quads_made > SPARE_QUADS + sum(len(block.quads) for block in blocks):
            self._blocks, self._quads_made = dict(zip(keys, blocks, strict=True)), 0
        return blocks

    def _glyph(self, character: str, font: ImageFont.FreeTypeFont, stroke: int) -> Glyph:
        key = character, font, stroke
        if key not in self._glyphs:
            left, top, right, bottom = map(int, font.getbbox(character, anchor="ls"))
            if right > left and bottom > top:
                border = stroke + 1  # a blank texel all round keeps a stretched edge smooth
                left, top = left - border, top - border
                right, bottom = right + border, bottom + border
            extent = right - left, bottom - top
            if (source := self._shelves.reserve(*extent)) is None:
                raise _AtlasFullError
            if min(extent) > 0:
                mask = Image.new("L", extent)
                pen = ImageDraw.Draw(mask)
                pen.text((-left, -top), character, 255, font, anchor="ls", stroke_width=stroke)
                self.texture.write(np.asarray(mask)[::-1].tobytes(), viewport=(*source, *extent))
            self._glyphs[key] = Glyph((left, -bottom), extent, source, font.getlength(character))
        return self._glyphs[key]
