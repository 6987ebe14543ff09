"""Brings together quads that cannot share a call with those between them, where it will not show.

Two that touch no common cell of a coarse grid may be drawn in either order. So each goes in the
first batch that suits it and is no earlier than any which has drawn in its cells. The number of
batches then follows how deep things are piled, and not how many there are.
"""

from typing import NamedTuple

from ..jit import Array, entry, kernel
from ..math.plane import clamp, rotate, stretch, unrotate
from ..vector import Vec2
from .sprite_quads import SpriteQuad

CELLS = 128  # along each side of the view
_LINE = 4  # a quad's `kind`
_FRINGE = 2.0  # pixels beyond its bounds that a smooth edge may touch


class Pile(NamedTuple):
    """The last three have a row for each item, in drawing order."""

    quads: Array[SpriteQuad]  # of any kind: it reads only the fields that they share
    latest: Array[int]  # for each cell, the last batch to draw in it; zeros at first
    fits: Array[bool]  # for each need, whether it can go in each group. One at least will do
    rows: Array[int]  # in `quads`, or -1 for an item that may draw anywhere
    needs: Array[int]
    batches: Array[int]  # the result


@kernel
def _box_of(quad: SpriteQuad, density: float) -> tuple[Vec2, Vec2]:
    """Its middle, and how far it reaches from there along each axis."""
    low, high = Vec2(quad.low.x, quad.low.y), Vec2(quad.high.x, quad.high.y)
    middle, half = (low + high) * 0.5, (high - low) * 0.5
    if quad.kind == _LINE:
        fringe = _FRINGE + quad.slices * density  # its width
        return middle, Vec2(abs(half.x) + fringe, abs(half.y) + fringe)
    scale, turn = Vec2(quad.scale.x, quad.scale.y), Vec2(quad.rotation.x, quad.rotation.y)
    middle = Vec2(quad.origin.x, quad.origin.y) + rotate(turn, stretch(middle, scale))
    half = stretch(half, scale)
    a, b = rotate(turn, half), unrotate(turn, half)
    return middle, Vec2(max(abs(a.x), abs(b.x)) + _FRINGE, max(abs(a.y), abs(b.y)) + _FRINGE)


@kernel
def _cells_along(middle: float, reach: float, side: float) -> tuple[int, int]:
    """The first, and one past the last. A huge quad is only as precise as a float32."""
    reach += 1e-6 * (reach + abs(middle))
    low, high = (middle - reach) * CELLS / side, (middle + reach) * CELLS / side + 1
    return int(clamp(low, 0.0, float(CELLS))), int(clamp(high, 0.0, float(CELLS)))


@entry
def assign_batches(pile: Pile, group_count: int, view_size: Vec2, density: float) -> None:
    """Batch n is of group n modulo `group_count`."""
    floor = highest = 0
    for at in range(len(pile.rows)):
        batch, left, right, bottom, top = floor, 0, 0, 0, 0
        if pile.rows[at] < 0:
            batch = highest
        else:
            middle, reach = _box_of(pile.quads[pile.rows[at]], density)
            left, right = _cells_along(middle.x, reach.x, view_size.x)
            bottom, top = _cells_along(middle.y, reach.y, view_size.y)
        for y in range(bottom, top):
            for cell in range(y * CELLS + left, y * CELLS + right):
                batch = max(batch, pile.latest[cell])
        while not pile.fits[pile.needs[at] * group_count + batch % group_count]:
            batch += 1
        for y in range(bottom, top):
            for cell in range(y * CELLS + left, y * CELLS + right):
                pile.latest[cell] = batch
        pile.batches[at], highest = batch, max(highest, batch)
        if pile.rows[at] < 0:
            floor = batch
