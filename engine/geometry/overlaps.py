"""Which placed shapes intersect."""

import numpy as np

from ..errors import LimitError
from ..jit import Array, Buffer, Int32, Record, Rows, dtype_of, entry
from ..limits import MAX_PAIRS
from ..vector import Vec2
from .separation import TOUCHING, gap_between
from .store import Shapes, ShapeStore, may_meet
from .tree import Tree, box_of, padded, search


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


@entry
def find_pairs(
    shapes: Shapes, broad: Tree, slots: Array[int], asking: Array[bool], pairs: Array[Pair]
) -> int:
    """List the intersecting parts that involve `slots`, which `asking` marks. -1: no more room."""
    count = 0
    for slot in slots:
        collider = shapes.colliders[slot]
        for index in range(collider.first_part, collider.first_part + collider.part_count):
            box = padded(box_of(broad.nodes, int(broad.leaves[index])), TOUCHING)
            for found in broad.found[: search(broad, box)]:
                a, b = shapes.parts[index], shapes.parts[found]
                if asking[b.slot] and b.slot <= slot:
                    continue  # itself, or seen from the other side
                if not may_meet(collider, shapes.colliders[b.slot]):
                    continue
                if shapes.colliders[b.slot].entity < collider.entity:
                    a, b = b, a
                radii = a.radius + b.radius
                core_a, core_b = shapes.placed[a.first : a.end], shapes.placed[b.first : b.end]
                gap = gap_between(core_a, core_b, radii + TOUCHING, 0.0)
                if gap.distance > radii + TOUCHING:
                    continue
                if count == len(pairs):
                    return -1
                pair = pairs[count]
                pair.slot_a, pair.slot_b = a.slot, b.slot
                pair.a, pair.b = shapes.colliders[a.slot].entity, shapes.colliders[b.slot].entity
                pair.key = pair.a << 32 | pair.b
                pair.depth, pair.normal = max(radii - gap.distance, 0.0), gap.normal
                pair.grid = pair.sensed = 0
                count += 1
    return count


def updated_pairs(store: ShapeStore, known: Rows, slots: Rows, scratch: Buffer) -> Rows:
    """`known` with every pair that involves `slots` found afresh: in id order, one row a pair."""
    asking = np.zeros(len(store.colliders), bool)
    asking[slots] = True
    while (count := find_pairs(store.shapes, store.broad.tree, slots, asking, scratch.rows)) < 0:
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
