"""Pictures in textures for picture.glsl, each at about the size that it has on screen.

The mipmaps of a whole atlas, arcade's included, blend neighbours together. Here each picture is
reduced by itself, when a zoom first calls for it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image

from ..assets.picture import Picture
from ..errors import LimitError
from .quads import FLOAT, RGBA, VEC2, VEC4
from .shelf_packer import ShelfPacker

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Texture2D

FIRST_PAGE_SIZE = 512
LARGEST_SHARED = 1024  # texels a side; a larger picture has a texture to itself
MOST_TEXELS_A_PIXEL = 1.5  # linear filtering sparkles beyond this

INSTANCE = np.dtype(
    [
        ("origin", VEC2),
        ("rotation", VEC2),
        ("cell_size", VEC2),
        ("cells", VEC4),
        ("source", VEC4),
        ("soft", VEC4),
        ("color", RGBA),
        ("crisp", FLOAT),
    ]
)


class Reduced(NamedTuple):
    picture: Picture
    size: tuple[int, int]

    def premultiplied(self) -> Image.Image:
        return self.picture.image().convert("RGBa").resize(self.size, Image.Resampling.BOX)


class Region(NamedTuple):
    texture: Texture2D
    bounds: tuple[int, int, int, int]  # left, bottom, right, top


class PictureAtlas:
    """Small pictures share a page. A full page is replaced, which drops what is out of use."""

    def __init__(self, context: ArcadeContext) -> None:
        self._context = context
        self._largest: int = context.info.MAX_TEXTURE_SIZE
        self._page: _Page | None = None
        self._page_is_new = False
        self._large: dict[Reduced, Region] = {}
        self._large_before: dict[Reduced, Region] = {}

    def begin_frame(self) -> None:
        self._page_is_new = False
        self._large_before, self._large = self._large, {}

    def reduced(self, picture: Picture, width: float, height: float) -> Reduced:
        """`picture`, halved as often as suits drawing it this many pixels across."""
        across, up = picture.size
        return Reduced(picture, (self._halved(across, width), self._halved(up, height)))

    def regions(self, wanted: Sequence[Reduced]) -> list[Region]:
        """Where each picture is, for this frame. All the small ones are in one texture."""
        small = [each for each in wanted if max(each.size) <= LARGEST_SHARED]
        while self._page is None or not self._page.pack(small):
            self._replace_page()
        return [self._page.regions.get(each) or self._own_texture(each) for each in wanted]

    def _halved(self, texels: int, pixels: float) -> int:
        while texels > max(1, min(pixels * MOST_TEXELS_A_PIXEL, self._largest)):
            texels = math.ceil(texels / 2)
        return texels

    def _replace_page(self) -> None:
        size = FIRST_PAGE_SIZE if self._page is None else self._page.size
        if self._page_is_new:  # this frame alone filled it
            size *= 2
        if size > self._largest:
            raise LimitError("Too many large pictures are in view. Use fewer or smaller ones.")
        self._page, self._page_is_new = _Page(self._context, size), True

    def _own_texture(self, wanted: Reduced) -> Region:
        region = self._large.get(wanted) or self._large_before.get(wanted)
        if region is None:
            region = _upload(wanted, self._context.texture(wanted.size), 0, 0)
        self._large[wanted] = region
        return region


class _Page:
    """A square texture that small pictures share."""

    def __init__(self, context: ArcadeContext, size: int) -> None:
        self.size = size
        self.regions: dict[Reduced, Region] = {}
        self._texture = context.texture((size, size))
        self._shelves = ShelfPacker(size)

    def pack(self, wanted: Sequence[Reduced]) -> bool:
        """Add those that are missing. False if they do not all fit."""
        missing = dict.fromkeys(each for each in wanted if each not in self.regions)
        for each in sorted(missing, key=lambda each: -each.size[1]):
            if (corner := self._shelves.reserve(*each.size)) is None:
                return False
            self.regions[each] = _upload(each, self._texture, *corner)
        return True


def _upload(reduced: Reduced, texture: Texture2D, x: int, y: int) -> Region:
    width, height = reduced.size
    bottom_up = reduced.premultiplied().transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    texture.write(bottom_up.tobytes(), viewport=(x, y, width, height))
    return Region(texture, (x, y, x + width, y + height))
