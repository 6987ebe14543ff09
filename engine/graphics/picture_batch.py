"""Where in an atlas each of many loose pictures is, at the size that it has on screen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..assets.picture import Picture
from ..jit import Rows
from .picture_atlas import LARGEST_SHARED, MOST_TEXELS_A_PIXEL, PictureAtlas, Reduced

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Texture2D

_HALVINGS = 16  # more than the largest picture can take


class PictureBatch:
    """Python's work goes by the different pictures and sizes, and not by the quads."""

    def __init__(self, context: ArcadeContext) -> None:
        self.atlas = PictureAtlas(context)
        self.textures: list[Texture2D] = []
        self._large: list[Reduced] = []  # the atlas drops those that it is not asked for again
        self._sizes: dict[tuple[tuple[int, int], int], tuple[int, int]] = {}

    def locate_all(
        self, pictures: Sequence[Picture], shown: Rows, texels: Rows
    ) -> tuple[Rows, Rows]:
        """Each quad's corners in its texture, and the place of that texture in `textures`.

        `shown` indexes `pictures`. `texels` is how many of its picture's pixels each quad has to
        one of the screen, as a row for across and a row for up.
        """
        self.textures, self._large, self._sizes = [], [], {}
        return self.locate(pictures, shown, texels)

    def locate(self, pictures: Sequence[Picture], shown: Rows, texels: Rows) -> tuple[Rows, Rows]:
        """The same for some of the quads. If that adds to `textures`, locate them all again."""
        wanted, wanted_by = self._reductions(pictures, shown, texels)
        self.atlas.begin_frame()
        regions = self.atlas.regions([*wanted, *self._large])[: len(wanted)]
        large = (each for each in wanted if max(each.size) > LARGEST_SHARED)
        self._large = list(dict.fromkeys((*self._large, *large)))
        self.textures = list(dict.fromkeys((*self.textures, *(each.texture for each in regions))))
        bounds = np.array([region.bounds for region in regions], np.float32)
        numbers = np.array([self.textures.index(region.texture) for region in regions])
        return bounds.take(wanted_by, axis=0), numbers[wanted_by]

    def _reductions(
        self, pictures: Sequence[Picture], shown: Rows, texels: Rows
    ) -> tuple[list[Reduced], Rows]:
        """One for each picture and number of halvings, and which of them each quad shows."""
        # The exponent of a float is its logarithm, rounded; the factor keeps a power of two down.
        halvings = np.frexp(texels * ((1 - 1e-9) / MOST_TEXELS_A_PIXEL))[1]
        across, up = np.minimum(np.maximum(halvings, 0), _HALVINGS - 1)
        keys = (shown * _HALVINGS + across) * _HALVINGS + up
        counts = np.bincount(keys)
        used = counts.nonzero()[0]
        counts[used] = np.arange(len(used))
        wanted = [self._reduced(pictures[key >> 8], key & 255) for key in used.tolist()]
        return wanted, counts[keys]

    def _reduced(self, picture: Picture, halvings: int) -> Reduced:
        """`halvings` has those across and those up as two hexadecimal digits."""
        if (size := self._sizes.get((picture.size, halvings))) is None:
            sides = zip(picture.size, divmod(halvings, _HALVINGS), strict=True)
            pixels = ((-(-side >> times) + 0.5) / MOST_TEXELS_A_PIXEL for side, times in sides)
            size = self._sizes[picture.size, halvings] = self.atlas.reduced(picture, *pixels).size
        return Reduced(picture, size)
