"""Text as quads for glyph.glsl. Pillow draws each glyph once, at the size it has on screen."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..assets.fonts import load_font
from ..errors import LimitError
from ..jit import Rows
from .groups import owners, spread
from .scene_quads import Feature, Kind, Needs, quad_layout
from .shelf_packer import ShelfPacker

if TYPE_CHECKING:
    from arcade import ArcadeContext

Key = TypeVar("Key", bound=Hashable)
T = TypeVar("T")

LINE_SPACING = 1.35  # of the font's size
PANEL = (-1, -1)  # as a `source`: a rounded rectangle in place of a glyph
SOLID = (-2, -2)  # one with square corners
FIRST_ATLAS_SIZE = 512
SPARE_QUADS = 20_000  # of blocks out of use that may be remembered, on top of one for each in use
_CODES = 1 << 21  # more than Unicode has

# `texels` is a glyph's size in the atlas, and `size` that on screen.
INSTANCE = quad_layout(origin="low", scale="size", source="source texels")


class Style(NamedTuple):
    font: str | None
    size: float  # pixels
    stroke: int  # fattens each glyph by that many pixels all round, and moves nothing
    align: float  # lines go to the left for 0, and to the right for 1


class Glyph(NamedTuple):
    left: int  # from the pen, which is on the baseline
    bottom: int
    width: int
    height: int
    source_x: int
    source_y: int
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

    def fitted(self, work: Callable[[], T]) -> T:
        """The result of `work`, which lays text out, and is run again if the texture fills up.

        Then `texture` is another, and whatever was laid out before is void.
        """
        emptied = False
        while True:
            try:
                return work()
            except _AtlasFullError:  # first drop the glyphs no longer in use, and only then grow
                self._start(self._shelves.size * (2 if emptied else 1))
                emptied = True

    def blocks(self, keys: Sequence[Key], make: Callable[[Key], Block]) -> list[Block]:
        """The block of each key, which `make` gives if it is not remembered. Do not edit them."""
        return self.fitted(lambda: self._remembered(keys, make))

    def lay_out(self, text: str, size: float, align: float) -> Block:
        """One text in the usual font, as for `lay_out_all`."""
        quads, _, sizes = self.lay_out_all(
            [text], [Style(None, size, 0, align)], np.zeros(1, np.int64)
        )
        return Block(quads, tuple(sizes[0].tolist()))

    def lay_out_all(
        self, texts: Sequence[str], styles: Sequence[Style], style_of: Rows
    ) -> tuple[Rows, Rows, Rows]:
        """The texts' quads, end to end; how many each has; and the size of each in pixels.

        Each has its lower left corner at (0, 0). `style_of` indexes `styles`. Call it only within
        `fitted` or `blocks`, as the texture can fill up.
        """
        aligns = np.array([each.align for each in styles])[style_of]
        faces = [(self._face(each.font, each.size), each.stroke) for each in styles]
        metrics = [(*face.getmetrics(), round(face.size * LINE_SPACING)) for face, _ in faces]
        ascents, descents, spacings = np.array(metrics, np.int64).reshape(-1, 3)[style_of].T

        split = [text.expandtabs(4).splitlines() for text in texts]
        lines = list(itertools.chain.from_iterable(split))
        line_counts = np.array(list(map(len, split)), np.int64)
        text_of_line, line_number = spread(line_counts)
        line_of = owners(lines)
        text_of = text_of_line[line_of]
        codes = np.frombuffer("".join(lines).encode("utf-32-le", "surrogatepass"), "<u4")
        keys, key_of = np.unique(style_of[text_of] * _CODES + codes, return_inverse=True)
        found = [self._glyph(chr(key % _CODES), *faces[key // _CODES]) for key in keys.tolist()]
        glyphs = np.array(found, float).reshape(-1, len(Glyph._fields)).take(key_of, axis=0)

        advances = glyphs[:, -1]  # in 64ths of a pixel, so their sums are exact
        line_widths = np.bincount(line_of, advances, len(lines))
        widths = np.zeros(len(texts))
        np.maximum.at(widths, text_of_line, line_widths)
        indents = (widths[text_of_line] - line_widths) * aligns[text_of_line]
        pens = (
            advances.cumsum() - advances + (indents + line_widths - line_widths.cumsum())[line_of]
        )
        top_baselines = descents + spacings * (line_counts - 1)
        baselines = top_baselines[text_of_line] - spacings[text_of_line] * line_number

        quads = blank_quads(len(codes))
        for axis, pen in enumerate((pens.round(), baselines[line_of])):  # pairs are slow to copy
            quads["low"][:, axis] = glyphs[:, axis] + pen
            quads["size"][:, axis] = quads["texels"][:, axis] = glyphs[:, 2 + axis]
            quads["source"][:, axis] = glyphs[:, 4 + axis]
        sizes = np.column_stack((widths.round().astype(np.int64), top_baselines + ascents))
        return quads, np.bincount(text_of, minlength=len(texts)), sizes

    def needs(self) -> Needs:
        return Needs(Feature.GLYPHS, {"glyph_atlas": self.texture})

    def _face(self, font: str | None, size: float) -> ImageFont.FreeTypeFont:
        """`load_font` looks at the disk each time."""
        if (font, size) not in self._faces:
            self._faces[font, size] = load_font(font, size)
        return self._faces[font, size]

    def _start(self, size: int) -> None:
        if size > self._context.info.MAX_TEXTURE_SIZE:
            raise LimitError("There is too much large text to draw. Use fewer or smaller sizes.")
        self.texture = self._context.texture((size, size), components=1)
        self._shelves = ShelfPacker(size)
        self._glyphs: dict[tuple[str, ImageFont.FreeTypeFont, int], Glyph] = {}
        self._faces: dict[tuple[str | None, float], ImageFont.FreeTypeFont] = {}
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
            self._glyphs[key] = Glyph(left, -bottom, *extent, *source, font.getlength(character))
        return self._glyphs[key]


def blank_quads(count: int) -> Rows:
    quads = np.zeros(count, INSTANCE)
    quads["kind"], quads["bounds"][:, 2], quads["bounds"][:, 3] = Kind.GLYPH, 1, 1
    quads["rotation"][:, 0] = 1
    return quads
