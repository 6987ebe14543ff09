"""Which placed shapes intersect."""

import numpy as np

from ..errors import LimitError
from ..jit import Array, Buffer, Int32, Record, Rows, dtype_of, entry, kernel, prefetch
from ..jit.simd import lowest_bit
from ..limits import MAX_PAIRS
from ..math.radix_sort import DIGITS, Ranked, in_order
from ..vector import Vec2
from .bvh import EMPTY, Node, Tree, box_in, find_twigs, first_twig, lanes_meeting, padded, union
from .filters import may_meet
from .separation import TOUCHING, gap_between
from .store import Part, Shapes, ShapeStore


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


class Neighbours(Record):
    """Two parts whose boxes meet."""

    a: Int32
    b: Int32


_QUEUE = 192  # neighbours: few enough for their vertices to stay in the cache until tested
_EVERY_LEAF = 0x0101010101010101  # times one twig's lanes: those for every leaf of the other
_NOT_AFTER = sum(((2 << lane) - 1) << 8 * lane for lane in range(8)) - (1 << 64)  # j <= i

NO_PAIRS: Rows = np.zeros(0, dtype_of(Pair))


@kernel
def _overlap(shapes: Shapes, a: Part, b: Part, pair: Pair) -> bool:
    """Whether two parts intersect. If so, `pair` says how."""
    radii = a.radius + b.radius
    core_a, core_b = shapes.placed[a.first : a.end], shapes.placed[b.first : b.end]
    gap = gap_between(core_a, core_b, radii + TOUCHING, 0.0)
    pair.slot_a, pair.slot_b = a.slot, b.slot
    pair.a, pair.b = shapes.colliders[a.slot].entity, shapes.colliders[b.slot].entity
    pair.key, pair.grid, pair.sensed = pair.a << 32 | pair.b, 0, 0
    pair.depth, pair.normal = max(radii - gap.distance, 0.0), gap.normal
    return gap.distance <= radii + TOUCHING


@kernel
def _sift(shapes: Shapes, queue: Array[Neighbours]) -> Array[Neighbours]:
    """Keep those that may meet, the lower id first, and start to fetch their vertices.

    Neighbours lie far apart in memory. With no branch to mispredict, the CPU awaits many at once.
    """
    count = 0
    for each in queue:
        a, b = shapes.parts[each.a], shapes.parts[each.b]
        of_a, of_b = shapes.colliders[a.slot], shapes.colliders[b.slot]
        for vertex in range(0, 8, 2):  # two to a cache line
            prefetch(shapes.placed, min(a.first + vertex, a.end - 1))
            prefetch(shapes.placed, min(b.first + vertex, b.end - 1))
        swap = (each.b - each.a) * (of_b.entity < of_a.entity)
        queue[count].a, queue[count].b = each.a + swap, each.b - swap
        count += (a.slot != b.slot) & may_meet(of_a, of_b)
    return queue[:count]


@kernel
def _test(shapes: Shapes, queue: Array[Neighbours], pairs: Array[Pair], count: int) -> int:
    """Add those that intersect to the `count` pairs so far. -1: no more room."""
    for each in _sift(shapes, queue):
        if count == len(pairs):
            return -1
        count += _overlap(shapes, shapes.parts[each.a], shapes.parts[each.b], pairs[count])
    return count


@kernel
def _mark_leaves(shapes: Shapes, broad: Tree, asking: Array[bool], asked: Array[int]) -> None:
    """By twig, a bit for each leaf of a slot that is asking."""
    for twig in range(len(asked)):
        lanes = 0
        for lane in range(8):
            item = broad.items[8 * twig + lane]
            lanes |= (item >= 0 and asking[shapes.parts[item].slot]) << lane
        asked[twig] = lanes


@kernel
def _meetings(own: Node, other: Node) -> int:
    """Bit `8 * i + j`: whether leaf `i` of one twig meets leaf `j` of another."""
    meetings = 0
    for lane in range(8):
        meetings |= lanes_meeting(other, padded(box_in(own, lane), TOUCHING)) << 8 * lane
    return meetings


@kernel
def _wanted(own: int, other: int, asked: Array[int]) -> int:
    """Which of two twigs' `_meetings` are this side's to test. If both ask, the earlier does."""
    askers = 0
    for lane in range(8):
        askers |= (asked[own] >> lane & 1) * 0xFF << 8 * lane
    earlier = -1 if other < own else _NOT_AFTER if other == own else 0
    return askers & ~(asked[other] * _EVERY_LEAF & earlier)


@entry
def find_pairs(
    shapes: Shapes,
    broad: Tree,
    asking: Array[bool],
    asked: Array[int],
    queue: Array[Neighbours],
    known: Array[Pair],
    pairs: Array[Pair],
) -> int:
    """List `known`, with the pairs of the slots that `asking` marks found afresh. -1: no more room.

    `asked` has a row for each twig in use. A twig's leaves lie together, and share one descent.
    """
    count = waiting = 0
    for pair in known:
        pairs[count] = pair
        count += not (asking[pair.slot_a] | asking[pair.slot_b])
    _mark_leaves(shapes, broad, asking, asked)
    first = first_twig(broad)
    for own in range(len(asked)):
        if not asked[own]:
            continue
        twig, whole = broad.nodes[first + own], EMPTY
        for lane in range(8):
            whole = union(whole, box_in(twig, lane))
        for node in find_twigs(broad, padded(whole, TOUCHING)):
            other = node - first
            meetings = _meetings(twig, broad.nodes[node]) & _wanted(own, other, asked)
            while meetings:
                bit, each = lowest_bit(meetings), queue[waiting]
                each.a, each.b = (
                    broad.items[8 * own + (bit >> 3)],
                    broad.items[8 * other + (bit & 7)],
                )
                waiting += 1
                meetings &= meetings - 1
            if waiting + 64 > len(queue):
                count, waiting = _test(shapes, queue[:waiting], pairs, count), 0
                if count < 0:
                    return -1
    return _test(shapes, queue[:waiting], pairs, count)


@kernel
def _precedence(pair: Pair) -> tuple[float, float, float]:
    return -pair.depth, pair.normal.y, pair.normal.x


@entry
def sort_pairs(
    found: Array[Pair], ranked: Array[Ranked], starts: Array[int], pairs: Array[Pair]
) -> int:
    """Copy `found` in id order, one row a pair of entities: its deepest parts speak for it."""
    for row in range(len(found)):
        ranked[row].key, ranked[row].row = found[row].key, row
    count = 0
    for each in in_order(ranked[: len(found)], ranked[len(found) :], starts):
        if count == 0 or each.key != pairs[count - 1].key:
            pairs[count] = found[each.row]
            count += 1
        elif _precedence(found[each.row]) < _precedence(pairs[count - 1]):
            pairs[count - 1] = found[each.row]
    return count


KERNELS = (find_pairs, sort_pairs)


def updated_pairs(store: ShapeStore, known: Rows, slots: Rows, scratch: Buffer) -> Rows:
    """`known` with every pair that involves `slots` found afresh: in id order, one row a pair."""
    asking = np.zeros(len(store.colliders), bool)
    asking[slots] = True
    asked, queue = (
        np.empty((store.broad.used + 7) // 8, int),
        np.empty(_QUEUE, dtype_of(Neighbours)),
    )
    arguments = store.shapes, store.broad.tree, asking, asked, queue, known
    while (count := find_pairs(*arguments, scratch.reserve(len(known)))) < 0:
        make_room(scratch)
    ranked, pairs = np.empty(2 * count, dtype_of(Ranked)), np.empty(count, dtype_of(Pair))
    return pairs[: sort_pairs(scratch.rows[:count], ranked, np.empty(DIGITS, int), pairs)]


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
