"""Which placed shapes intersect."""

import numpy as np

from ..errors import LimitError
from ..jit import Array, Buffer, Int32, Record, Rows, dtype_of, entry, kernel
from ..limits import MAX_PAIRS
from ..vector import Vec2
from .filters import may_meet
from .separation import TOUCHING, gap_between
from .store import Part, Shapes, ShapeStore
from .tree import EMPTY, Box, Tree, box_of, find_twigs, padded, search_twigs, union


class Pair(Record):
    key: int  # both ids, for sorting and comparing
    a: int  # the lower id
    b: int
    slot_a: int
    slot_b: int
    depth: float
    normal: Vec2
    grid: int  # whichever of the two is a tile grid, or 0; the rest say where
    cell_x: Int32
    cell_y: Int32
    sensed: Int32  # the tile there, if that is a sensor


NO_PAIRS: Rows = np.zeros(0, dtype_of(Pair))


@kernel
def _overlap(shapes: Shapes, a: Part, b: Part, pair: Pair) -> bool:
    """Whether two parts intersect. If so, `pair` says how."""
    of_a, of_b = shapes.colliders[a.slot], shapes.colliders[b.slot]
    if not may_meet(of_a, of_b):
        return False
    if of_b.entity < of_a.entity:
        a, b, of_a, of_b = b, a, of_b, of_a
    radii = a.radius + b.radius
    core_a, core_b = shapes.placed[a.first : a.end], shapes.placed[b.first : b.end]
    gap = gap_between(core_a, core_b, radii + TOUCHING, 0.0)
    pair.slot_a, pair.slot_b, pair.a, pair.b = a.slot, b.slot, of_a.entity, of_b.entity
    pair.key, pair.grid, pair.sensed = pair.a << 32 | pair.b, 0, 0
    pair.depth, pair.normal = max(radii - gap.distance, 0.0), gap.normal
    return gap.distance <= radii + TOUCHING


@kernel
def _asked_box(shapes: Shapes, broad: Tree, asking: Array[bool], place: int) -> Box:
    item = broad.items[place]
    if item < 0 or not asking[shapes.parts[item].slot]:
        return EMPTY
    return padded(box_of(broad.nodes, len(broad.nodes) + place), TOUCHING)


@entry
def find_pairs(
    shapes: Shapes, broad: Tree, used: int, asking: Array[bool], pairs: Array[Pair]
) -> int:
    """List the intersecting parts that involve a slot which `asking` marks. -1: no more room.

    The tree's `used` leaves go eight at a time, as those lie together and can share one descent.
    """
    count = 0
    for first in range(0, used, 8):
        whole = EMPTY
        for place in range(first, first + 8):
            whole = union(whole, _asked_box(shapes, broad, asking, place))
        if whole == EMPTY:
            continue
        twigs = find_twigs(broad, whole)
        for place in range(first, first + 8):
            box = _asked_box(shapes, broad, asking, place)
            for found in broad.found[: 0 if box == EMPTY else search_twigs(broad, twigs, box)]:
                a, b = shapes.parts[broad.items[place]], shapes.parts[found]
                if asking[b.slot] and b.slot <= a.slot:
                    continue  # itself, or seen from the other side
                if count == len(pairs):
                    return -1
                count += _overlap(shapes, a, b, pairs[count])
    return count


def updated_pairs(store: ShapeStore, known: Rows, slots: Rows, scratch: Buffer) -> Rows:
    """`known` with every pair that involves `slots` found afresh: in id order, one row a pair."""
    asking = np.zeros(len(store.colliders), bool)
    asking[slots] = True
    arguments = store.shapes, store.broad.tree, store.broad.used, asking
    while (count := find_pairs(*arguments, scratch.rows)) < 0:
        make_room(scratch)
    kept = (~(asking[known["slot_a"]] | asking[known["slot_b"]])).nonzero()[0]
    pairs = scratch.reserve(count + len(kept))[: count + len(kept)]
    pairs[count:] = known.take(kept)
    order = pairs["key"].argsort()
    keys = pairs["key"][order]
    if (keys[1:] == keys[:-1]).any():  # compound shapes: the deepest parts speak for the whole
        order = np.lexsort((*pairs["normal"].T, -pairs["depth"], pairs["key"]))
        order = order[np.r_[True, keys[1:] != keys[:-1]]]
    return pairs.take(order)


def make_room(pairs: Buffer) -> None:
    """Grow a list of pairs that has filled up, unless that is past the limit."""
    check_pair_count(len(pairs.rows) + 1)
    pairs.reserve(min(4 * len(pairs.rows), MAX_PAIRS))


def check_pair_count(count: int) -> None:
    if count > MAX_PAIRS:
        raise LimitError(
            f"More than {MAX_PAIRS:,} pairs of shapes overlap, or nearly do. Spread the shapes "
            "out, or keep them apart with a CollisionFilter."
        )
