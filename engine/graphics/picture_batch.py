"""Many loose pictures, each with a pose of its own, drawn in as few calls as possible."""

from __future__ import annotations

import itertools
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..assets.picture import Picture
from ..jit import Rows
from .groups import run_starts
from .picture_atlas import INSTANCE, MOST_TEXELS_A_PIXEL, PictureAtlas, Reduced, Region
from .quads import Quads
from .view import View

if TYPE_CHECKING:
    from arcade import ArcadeContext

_HALVINGS = 16  # more than the largest picture can take
_UPRIGHT = 1e-6  # the sine of an angle that counts as none: a float32's error

_DYNAMIC = np.dtype([each for each in INSTANCE.descr if each[0] in ("origin", "rotation")])
_STATIC = np.dtype([each for each in INSTANCE.descr if each not in _DYNAMIC.descr])


class PictureBatch:
    """`set_pictures` fills the quads; then `move`, `turn` and `resize` place them, in pixels.

    What has not changed need not be given again.
    """

    def __init__(self, context: ArcadeContext) -> None:
        self._quads = Quads(context, "picture", _DYNAMIC, _STATIC)
        self._atlas = PictureAtlas(context)

    def set_pictures(
        self, pictures: Sequence[Picture], shown: Rows, anchors: Rows, colors: Rows, crisp: Rows
    ) -> None:
        """A row for each quad. `shown` indexes `pictures`, and `anchors` are fractions."""
        self._pictures, self._shown = pictures, shown
        self._static = static = np.zeros(len(shown), _STATIC)
        self._dynamic = np.zeros(len(shown), _DYNAMIC)
        self._uploaded: tuple[int, int] | None = None  # the rows whose static fields GL has
        for axis in (0, 1):
            static["cells"][:, axis] = -anchors[:, axis]
            static["cells"][:, axis + 2] = 1 - anchors[:, axis]
        static["color"], static["crisp"] = colors, crisp
        self._sizes: Rows | None = None
        self._turned: Rows = np.zeros(len(shown), bool)

    def move(self, origins: Rows) -> None:
        _set_pairs(self._dynamic["origin"], origins)

    def turn(self, rotations: Rows) -> None:
        _set_pairs(self._dynamic["rotation"], rotations)
        # Upright edges stay hard, so that pictures laid side by side show no seam.
        turned = np.abs(rotations[:, 0] * rotations[:, 1]) > _UPRIGHT
        if (changed := np.flatnonzero(turned != self._turned)).size:
            self._static["soft"][changed] = turned[changed, None]
            self._turned, self._uploaded = turned, None

    def resize(self, sizes: Rows) -> None:
        """A negative size mirrors."""
        if self._sizes is not None and np.array_equal(sizes, self._sizes):
            return
        self._sizes = None  # the atlas may refuse
        _set_pairs(self._static["cell_size"], sizes)
        wanted, self._region_of = self._reductions(sizes)
        self._atlas.begin_frame()
        self._set_regions(self._atlas.regions(wanted))
        self._sizes = sizes

    def draw(self, view: View, items: slice) -> None:
        first, last = bisect_right(self._breaks, items.start), bisect_left(self._breaks, items.stop)
        cuts = [items.start, *self._breaks[first:last], items.stop]
        for start, end in itertools.pairwise(cuts):
            texture = self._regions[self._region_of[start]].texture
            if self._uploaded != (start, end):
                self._quads.upload_static(self._static[start:end])
                self._uploaded = start, end
            self._quads.draw(self._dynamic[start:end], view, texture)

    def _reductions(self, sizes: Rows) -> tuple[list[Reduced], Rows]:
        """One for each picture and number of halvings, and which of them each quad shows."""
        sides = np.array([picture.size for picture in self._pictures], float).T
        texels = sides.take(self._shown, axis=1).T  # laid out as `sizes` are
        room = np.abs(sizes) * MOST_TEXELS_A_PIXEL
        halvings = np.ceil(np.log2(texels / room)).clip(0, _HALVINGS - 1).astype(np.int64)
        keys = (self._shown * _HALVINGS + halvings[:, 0]) * _HALVINGS + halvings[:, 1]
        _, firsts, group = np.unique(keys, return_index=True, return_inverse=True)
        wanted = [
            self._atlas.reduced(self._pictures[self._shown[row]], *np.abs(sizes[row]).tolist())
            for row in firsts
        ]
        return wanted, group

    def _set_regions(self, regions: list[Region]) -> None:
        self._regions, self._uploaded = regions, None
        bounds = np.array([region.bounds for region in regions], np.float32)
        self._static["source"] = bounds.take(self._region_of, axis=0)
        textures = np.array([id(region.texture) for region in regions])[self._region_of]
        self._breaks = run_starts(textures)  # where a new call must start


def _set_pairs(column: Rows, pairs: Rows) -> None:
    """numpy copies two long columns several times as fast as many short rows."""
    column[:, 0], column[:, 1] = pairs.T
