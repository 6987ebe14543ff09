"""The broad phase: a bounding-box tree with eight children a node, all tested at once.

The tree is complete, so it needs no pointers: lane `k` of node `n` bounds child `8n + k + 1`,
and the children past the last node are the leaves. A moved leaf only widens its ancestors and a
new one goes on the end; once that has worn the tree out, it is sorted again by median splits.
"""

import math
from typing import NamedTuple

import numpy as np

from ..jit import (
    Array,
    Buffer,
    Float32,
    Int32,
    Record,
    Rows,
    dtype_of,
    entry,
    inlined_kernel,
    kernel,
)
from ..jit.lanes import bits, load, lowest_bit
from ..jit.records import Eight
from ..vector import Vec2

_ROUNDING = 2.4e-7  # two float32 steps, as a fraction: boxes are rounded outwards by this
_WORN_OUT = 1.25  # how much the nodes' perimeters may grow before sorting again pays


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


EMPTY = Box(math.inf, math.inf, -math.inf, -math.inf)


class Node(Record):
    left: Eight[Float32]
    bottom: Eight[Float32]
    right: Eight[Float32]
    top: Eight[Float32]


class Leaf(Record):
    """A leaf while the tree is being sorted."""

    left: Float32
    bottom: Float32
    right: Float32
    top: Float32
    key: Float32
    item: Int32


class Tree(NamedTuple):
    nodes: Array[Node]
    items: Array[Int32]  # by leaf: what it bounds, or -1
    leaves: Array[Int32]  # by item: its leaf's child number, or 0
    found: Array[Int32]  # where a search leaves its items


@kernel
def union(a: Box, b: Box) -> Box:
    return Box(
        min(a.left, b.left), min(a.bottom, b.bottom), max(a.right, b.right), max(a.top, b.top)
    )


@kernel
def around(center: Vec2, reach: float) -> Box:
    return Box(center.x - reach, center.y - reach, center.x + reach, center.y + reach)


@kernel
def padded(box: Box, margin: float) -> Box:
    return Box(box.left - margin, box.bottom - margin, box.right + margin, box.top + margin)


@kernel
def meet(a: Box, b: Box) -> bool:
    return (a.left <= b.right) & (b.left <= a.right) & (a.bottom <= b.top) & (b.bottom <= a.top)


@kernel
def box_of(nodes: Array[Node], child: int) -> Box:
    node, lane = nodes[(child - 1) >> 3], (child - 1) & 7
    left, bottom, right, top = node.left[lane], node.bottom[lane], node.right[lane], node.top[lane]
    return Box(np.float64(left), np.float64(bottom), np.float64(right), np.float64(top))


@kernel
def _set_box(nodes: Array[Node], child: int, box: Box) -> None:
    node, lane = nodes[(child - 1) >> 3], (child - 1) & 7
    node.left[lane], node.bottom[lane], node.right[lane], node.top[lane] = box


@kernel
def move(nodes: Array[Node], leaf: int, box: Box) -> None:
    """Give a leaf a new box."""
    size = max(max(-box.left, box.right), max(-box.bottom, box.top))
    box = padded(box, size * _ROUNDING)
    _set_box(nodes, leaf, box)
    parent = (leaf - 1) >> 3
    while parent > 0:
        held = box_of(nodes, parent)
        box = union(box, held)
        if box == held:
            break
        _set_box(nodes, parent, box)
        parent = (parent - 1) >> 3


@inlined_kernel
def lanes_meeting(node: Node, box: Box) -> int:
    """A bit for each child of `node` that `box` meets."""
    beside = (load(node.left) <= box.right) & (load(node.right) >= box.left)
    level = (load(node.bottom) <= box.top) & (load(node.top) >= box.bottom)
    return bits(beside & level)


@kernel
def first_twig(tree: Tree) -> int:
    """Twigs are the nodes whose children are leaves. They come last."""
    return (len(tree.nodes) - 1) >> 3


@kernel
def find_twigs(tree: Tree, box: Box) -> Array[Int32]:
    """The twigs that meet `box`. They are kept past the items in `tree.found`."""
    nodes, queue, end = tree.nodes, tree.found[len(tree.items) :], first_twig(tree)
    queue[0] = 0
    head, tail = 0, 1
    while head < tail and queue[head] < end:  # breadth first, so the twigs come last
        node = queue[head]
        lanes = lanes_meeting(nodes[node], box)
        while lanes:
            queue[tail] = 8 * node + 1 + lowest_bit(lanes)
            tail += 1
            lanes &= lanes - 1
        head += 1
    return queue[head:tail]


@kernel
def search_twigs(tree: Tree, twigs: Array[Int32], box: Box) -> int:
    """`search`, given the twigs that meet a larger box. Neighbours can share those."""
    count = 0
    for twig in twigs:
        lanes, items = lanes_meeting(tree.nodes[twig], box), 8 * twig + 1 - len(tree.nodes)
        while lanes:
            tree.found[count] = tree.items[items + lowest_bit(lanes)]
            count += 1
            lanes &= lanes - 1
    return count


@kernel
def search(tree: Tree, box: Box) -> int:
    """Put the items whose boxes meet `box` in `tree.found`, and say how many there are."""
    return search_twigs(tree, find_twigs(tree, box), box)


@entry
def _assign(tree: Tree, first_item: int, count: int, first_place: int) -> None:
    """Give consecutive items consecutive leaves, or with a place of -1 take theirs away."""
    for offset in range(count):
        item = first_item + offset
        if first_place >= 0:
            tree.items[first_place + offset] = item
            tree.leaves[item] = len(tree.nodes) + first_place + offset
        else:
            _set_box(tree.nodes, int(tree.leaves[item]), EMPTY)
            tree.items[tree.leaves[item] - len(tree.nodes)] = -1
            tree.leaves[item] = 0


@entry
def _refit(nodes: Array[Node], used: int) -> float:
    """Shrink every node around its children. Returns their summed half perimeters."""
    cost = 0.0
    first, last = len(nodes), len(nodes) + used - 1
    while first > 1:
        first, last = (first - 1) >> 3, (last - 1) >> 3
        for parent in range(first, last + 1):
            box = EMPTY
            for lane in range(8):
                box = union(box, box_of(nodes, 8 * parent + 1 + lane))
            _set_box(nodes, parent, box)
            cost += max(box.right - box.left + box.top - box.bottom, 0.0)
    return cost


@kernel
def _box_in(leaf: Leaf) -> Box:
    return Box(
        np.float64(leaf.left), np.float64(leaf.bottom), np.float64(leaf.right), np.float64(leaf.top)
    )


@kernel
def _choose_axis(leaves: Array[Leaf]) -> None:
    """Set each leaf's key to its centre along the axis where the centres spread furthest."""
    spread = EMPTY
    for leaf in leaves:
        spread = union(spread, around(Vec2(leaf.left + leaf.right, leaf.bottom + leaf.top), 0.0))
    wide = spread.right - spread.left > spread.top - spread.bottom
    for leaf in leaves:
        leaf.key = leaf.left + leaf.right if wide else leaf.bottom + leaf.top


@kernel
def _split(leaves: Array[Leaf], count: int, spare: Array[Leaf]) -> None:
    """Bring the `count` leaves with the lowest keys to the front (Hoare's quickselect)."""
    low, high = 0, len(leaves) - 1
    while low < high:
        pivot = leaves[(low + high) >> 1].key
        i, j = low, high
        while i <= j:
            while leaves[i].key < pivot:
                i += 1
            while leaves[j].key > pivot:
                j -= 1
            if i <= j:
                spare[0] = leaves[i]
                leaves[i] = leaves[j]
                leaves[j] = spare[0]
                i, j = i + 1, j - 1
        if j < count:
            low = i
        if count < i:
            high = j


@entry
def _sort(old: Tree, used: int, new: Tree, leaves: Array[Leaf]) -> None:
    """Fill the leaves of the empty tree `new` from `old`, neighbours side by side."""
    count = 0
    for place in range(used):
        if old.items[place] >= 0:
            leaf = leaves[count]
            leaf.left, leaf.bottom, leaf.right, leaf.top = box_of(old.nodes, len(old.nodes) + place)
            leaf.item = old.items[place]
            count += 1
    span = len(new.items)
    while span > 8:
        for start in range(0, count - span // 2, span):
            group = leaves[start : min(start + span, count)]
            _choose_axis(group)
            _split(group, span // 2, leaves[count:])
        span //= 2
    for place in range(count):
        leaf, child = leaves[place], len(new.nodes) + place
        _set_box(new.nodes, child, _box_in(leaf))
        new.items[place], new.leaves[leaf.item] = leaf.item, child


@entry
def _exchange(tree: Tree, items: Array[int], boxes: Array[Leaf], fill: bool) -> None:
    """Read the boxes of `items`, or `fill` an empty tree with them."""
    for place in range(len(items)):
        item, leaf = items[place], boxes[place]
        if fill:
            tree.items[place], tree.leaves[item] = item, len(tree.nodes) + place
            _set_box(tree.nodes, len(tree.nodes) + place, _box_in(leaf))
        else:
            leaf.left, leaf.bottom, leaf.right, leaf.top = box_of(
                tree.nodes, int(tree.leaves[item])
            )


KERNELS = (_assign, _refit, _sort, _exchange)


class BroadPhase:
    """Owns a Tree. Add items, `move` their leaves in a kernel, call `tidy`, then `search`.

    The order of what a search finds depends on the tree's history. Sort it before it matters.
    """

    def __init__(self) -> None:
        self._leaves = Buffer(Int32)
        self.tree = _empty_tree(0, self._leaves.rows)
        self.used = self._count = 0
        self._wear = 0
        self._cost = 0.0

    def add(self, first_item: int, count: int) -> None:
        if first_item + count > len(self._leaves.rows):
            self.tree = self.tree._replace(leaves=self._leaves.reserve(first_item + count))
        if self.used + count > len(self.tree.items):
            self._rebuild(self._count + count)
        _assign(self.tree, first_item, count, self.used)
        self.used += count
        self._count += count
        self._wear += 8 * count  # an unsorted leaf does far more harm than a moved one

    def remove(self, first_item: int, count: int) -> None:
        _assign(self.tree, first_item, count, -1)
        self._count -= count
        self._wear += count

    def tidy(self, moved: int) -> None:
        """Call after moving leaves: refits or sorts the tree if it is due."""
        self._wear += moved
        if self._wear > self._count // 2 + 64:
            self._wear = 0
            if _refit(self.tree.nodes, self.used) > _WORN_OUT * self._cost:
                self._rebuild(self._count)

    def boxes(self, items: Rows) -> Rows:
        boxes = np.zeros(len(items), dtype_of(Leaf))
        _exchange(self.tree, items, boxes, False)
        return boxes

    def fill(self, items: Rows, boxes: Rows) -> None:
        """Hold exactly these items."""
        self.tree = _empty_tree(len(items), self._leaves.reserve(items.max(initial=0) + 1))
        _exchange(self.tree, items, boxes, True)
        self.used = self._count = len(items)
        self._rebuild(self._count)

    def _rebuild(self, room: int) -> None:
        old, self.tree = self.tree, _empty_tree(room + room // 4, self._leaves.rows)
        _sort(old, self.used, self.tree, np.empty(self._count + 1, dtype_of(Leaf)))
        self.used = self._count
        self._cost = _refit(self.tree.nodes, self.used)


def _empty_tree(room: int, leaves: Rows) -> Tree:
    capacity = 8
    while capacity < room:
        capacity *= 8
    nodes = np.empty((capacity - 1) // 7, dtype_of(Node))
    nodes.view(np.float32).reshape(-1, 32)[:] = np.repeat(EMPTY, 8)
    found = np.empty(len(nodes) + capacity, np.int32)
    return Tree(nodes, np.full(capacity, -1, np.int32), leaves, found)
