"""Pictures in textures for picture.glsl, each at about the size that it has on screen.

The mipmaps of a whole atlas, arcade's included, blend neighbours together. Here each picture is
reduced by itself, when a zoom first calls for it.

Whoever draws from an atlas calls `refresh` in every frame, so that it follows its DynamicPictures.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from ..assets.dynamic_picture import Box, DynamicPicture, changed_since, part_of, revision_of
from ..assets.picture import Picture
from ..errors import LimitError
from ..jit import Rows
from .shelf_packer import ShelfPacker

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Texture2D

FIRST_PAGE_SIZE = 512
LARGEST_SHARED = 1024  # texels a side; a larger picture has a texture to itself
MOST_TEXELS_A_PIXEL = 1.5  # linear filtering sparkles beyond this
FLAT = 128  # in both channels of a texture of normals: the texel faces the viewer


class Reduced(NamedTuple):
    picture: Picture
    size: tuple[int, int]

    def premultiplied(self) -> Image.Image:
        return self.picture.image().convert("RGBa").resize(self.size, Image.Resampling.BOX)

    def normals(self, normal_map: Picture) -> Rows:
        """Red and green. What lies under transparent pixels is left out, or it would bleed in."""
        image = normal_map.image().resize(self.picture.size)  # one of the two may have reloaded
        image.putalpha(self.picture.image().getchannel("A"))
        texels = np.asarray(image.resize(self.size, Image.Resampling.BOX))
        return np.where(texels[:, :, 3:], texels[:, :, :2], np.uint8(FLAT))


class Region(NamedTuple):
    texture: Texture2D
    bounds: tuple[int, int, int, int]  # left, bottom, right, top


_normals: WeakKeyDictionary[Texture2D, Texture2D] = WeakKeyDictionary()


def normals_of(texture: Texture2D) -> Texture2D | None:
    """The normals for a region's texture, in the same layout; None if it holds no normal map.

    Red and green are 0.5 + 0.5 * (x, y) in the picture's axes, y up, and not premultiplied.
    """
    return _normals.get(texture)


class PictureAtlas:
    """Small pictures share a page. A full page is replaced, which drops what is out of use."""

    def __init__(self, context: ArcadeContext) -> None:
        self._context = context
        self._largest: int = context.info.MAX_TEXTURE_SIZE
        self._page: _Page | None = None
        self._page_is_new = False
        self._large: dict[Reduced, _Page] = {}
        self._large_before: dict[Reduced, _Page] = {}

    def begin_frame(self) -> None:
        self._page_is_new = False
        self._large_before, self._large = self._large, {}

    def refresh(self) -> None:
        """Upload what has been updated in DynamicPictures. Their regions stay where they are."""
        for page in filter(None, (self._page, *self._large.values())):
            page.refresh()

    def reduced(self, picture: Picture, width: float, height: float) -> Reduced:
        """`picture`, halved as often as suits drawing it this many pixels across."""
        across, up = picture.size
        return Reduced(picture, (self._halved(across, width), self._halved(up, height)))

    def regions(self, wanted: Sequence[Reduced]) -> list[Region]:
        """Where each picture is, for this frame. All the small ones are in one texture."""
        small = [each for each in wanted if max(each.size) <= LARGEST_SHARED]
        while self._page is None or not self._page.pack(small):
            self._replace_page()
        regions = [self._page.regions.get(each) or self._own_texture(each) for each in wanted]
        self.refresh()
        return regions

    def _halved(self, texels: int, pixels: float) -> int:
        while texels > max(1, min(pixels * MOST_TEXELS_A_PIXEL, self._largest)):
            texels = math.ceil(texels / 2)
        return texels

    def _replace_page(self) -> None:
        size = FIRST_PAGE_SIZE if self._page is None else self._page.texture.width
        if self._page_is_new:  # this frame alone filled it
            size *= 2
        if size > self._largest:
            raise LimitError("Too many large pictures are in view. Use fewer or smaller ones.")
        self._page, self._page_is_new = _Page(self._context, (size, size)), True

    def _own_texture(self, wanted: Reduced) -> Region:
        page = self._large.get(wanted) or self._large_before.get(wanted)
        if page is None:
            page = _Page(self._context, wanted.size)
            page.pack([wanted])
        self._large[wanted] = page
        return page.regions[wanted]


class _Page:
    """A texture of pictures, and another of their normals from when one has any."""

    def __init__(self, context: ArcadeContext, size: tuple[int, int]) -> None:
        self.regions: dict[Reduced, Region] = {}
        self.texture = context.texture(size)
        self._context, self._shelves = context, ShelfPacker(max(size))
        self._dynamic: dict[Reduced, tuple[DynamicPicture, int]] = {}  # and the revision that is in

    def pack(self, wanted: Sequence[Reduced]) -> bool:
        """Add those that are missing. False if they do not all fit."""
        missing = dict.fromkeys(each for each in wanted if each not in self.regions)
        for each in sorted(missing, key=lambda each: -each.size[1]):
            if (corner := self._shelves.reserve(*each.size)) is None:
                return False
            (x, y), (width, height) = corner, each.size
            self.regions[each] = Region(self.texture, (x, y, x + width, y + height))
            if isinstance(each.picture, DynamicPicture):
                self._patch(each, each.picture, (0, 0, *each.picture.size))
            else:
                _write(self.texture, each.premultiplied(), x, y)
                self._write_normals(each)
        return True

    def refresh(self) -> None:
        for each, (picture, revision) in self._dynamic.items():
            if revision != revision_of(picture):
                self._patch(each, picture, changed_since(picture, revision))

    def _patch(self, reduced: Reduced, picture: DynamicPicture, box: Box) -> None:
        """Each texel is a whole block of pixels, so that a part can be reduced by itself."""
        (width, height), (left, top, right, bottom) = picture.size, box
        across, down = map(_block, picture.size, reduced.size)
        left, top = left - left % across, top - top % down
        right, bottom = min(right + -right % across, width), min(bottom + -bottom % down, height)
        part = part_of(picture, (left, top, right, bottom)).convert("RGBa")
        part = part if across == down == 1 else part.reduce((across, down))
        x, _, _, y = self.regions[reduced].bounds
        _write(self.texture, part, x + left // across, y - top // down - part.height)
        self._write_normals(reduced)  # they are weighed by its opacity
        self._dynamic[reduced] = picture, revision_of(picture)

    def _write_normals(self, reduced: Reduced) -> None:
        if normal_map := reduced.picture.normals:
            if self.texture not in _normals:
                size = self.texture.size
                flat = bytes([FLAT]) * (2 * size[0] * size[1])
                _normals[self.texture] = self._context.texture(size, components=2, data=flat)
            x, y, _, _ = self.regions[reduced].bounds
            _write(_normals[self.texture], Image.fromarray(reduced.normals(normal_map)), x, y)


def _block(pixels: int, texels: int) -> int:
    """The power of two by which a side was reduced."""
    return 1 << (math.ceil(pixels / texels) - 1).bit_length()


def _write(texture: Texture2D, image: Image.Image, left: int, bottom: int) -> None:
    bottom_up = image.tobytes("raw", image.mode, 0, -1)
    texture.write(bottom_up, viewport=(left, bottom, *image.size))
