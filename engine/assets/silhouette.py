"""The outlines of a picture's opaque pixels."""

import math
from functools import lru_cache

import numpy as np

from ..errors import BadTypeError
from ..jit import Rows
from .dynamic_picture import DynamicPicture
from .picture import Picture

MOST_CELLS = 128  # each way; a larger picture is traced in blocks of pixels
MOST_RUNS = 1024  # along rows; dither or noise would take many seconds, so it gets larger blocks
OPAQUE = 128  # the least alpha that counts
DETAIL = 1 / 64  # of the picture's longer side: how far an outline may stray from the pixels


@lru_cache(maxsize=64)
def silhouette(picture: Picture, *, convex: bool) -> list[Rows]:
    """One outline for each island, or one around all. The picture spans (0, 0) to (1, 1), y up."""
    if isinstance(picture, DynamicPicture):
        raise BadTypeError(
            f"The pixels of {picture!r} are no part of the state, so they give no shape. Take "
            "the shape of Sprite(picture.image())."
        )
    import shapely  # slow to import, and few games need it

    size = np.array(picture.size)
    block = math.ceil(size.max() / MOST_CELLS)
    solid = np.asarray(picture.image().getchannel("A"))[::-1] >= OPAQUE
    rows, ends = _run_ends(solid, block)
    while len(ends) > 2 * MOST_RUNS:
        block *= 2
        rows, ends = _run_ends(solid, block)
    runs = shapely.box(ends[::2], rows[::2], ends[1::2], rows[::2] + 1)
    whole = shapely.union_all(runs)
    # Holes are filled, which also swallows any islands within them.
    whole = shapely.union_all([shapely.Polygon(each.exterior) for each in shapely.get_parts(whole)])
    whole = (whole.convex_hull if convex else whole).simplify(size.max() / block * DETAIL)
    return [
        np.minimum(shapely.get_coordinates(island.exterior)[:-1] * block / size, 1)
        for island in shapely.get_parts(whole)
    ]


def _run_ends(solid: Rows, block: int) -> tuple[Rows, ...]:
    """The rows and columns, counted in blocks, where runs of solid blocks start and stop."""
    for axis in (0, 1):
        solid = np.logical_or.reduceat(solid, np.arange(0, solid.shape[axis], block), axis)
    return np.diff(solid, prepend=False, append=False).nonzero()
