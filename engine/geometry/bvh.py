"""A bounding volume hierarchy (BVH) of axis-aligned boxes: eight children a node, tested at once.

The tree is complete, so it needs no pointers: lane `k` of node `n` bounds child `8n + k + 1`,
and the children past the last node are the leaves.
"""

import math
from typing import NamedTuple

import numpy as np

from ..jit import Array, Float32, Int32, Record, inlined_kernel, kernel
from ..jit.language.records import Eight
from ..jit.language.simd import bits, load, lowest_bit
from ..vector import Vec2

_ROUNDING = 2.4e-7  # two float32 steps, as a fraction: boxes are rounded outwards by this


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
def boxes_overlap(a: Box, b: Box) -> bool:
    return (a.left <= b.right) & (b.left <= a.right) & (a.bottom <= b.top) & (b.bottom <= a.top)


@kernel
def box_in(node: Node, lane: int) -> Box:
    left, bottom, right, top = node.left[lane], node.bottom[lane], node.right[lane], node.top[lane]
    return Box(np.float64(left), np.float64(bottom), np.float64(right), np.float64(top))


@kernel
def box_of(nodes: Array[Node], child: int) -> Box:
    return box_in(nodes[(child - 1) >> 3], (child - 1) & 7)


@kernel
def set_box(nodes: Array[Node], child: int, box: Box) -> None:
    node, lane = nodes[(child - 1) >> 3], (child - 1) & 7
    node.left[lane], node.bottom[lane], node.right[lane], node.top[lane] = box


@kernel
def rounded_out(box: Box) -> Box:
    """Still around `box` once it is stored as float32."""
    return padded(box, max(max(-box.left, box.right), max(-box.bottom, box.top)) * _ROUNDING)


@kernel
def move(nodes: Array[Node], leaf: int, box: Box) -> None:
    """Give a leaf a new box, and enlarge its ancestors to hold it."""
    box = rounded_out(box)
    set_box(nodes, leaf, box)
    parent = (leaf - 1) >> 3
    while parent > 0:
        old = box_of(nodes, parent)
        box = union(box, old)
        if box == old:
            break
        set_box(nodes, parent, box)
        parent = (parent - 1) >> 3


@inlined_kernel
def overlap_mask(node: Node, box: Box) -> int:
    """A bit for each child of `node` that `box` overlaps."""
    in_x = (load(node.left) <= box.right) & (load(node.right) >= box.left)
    in_y = (load(node.bottom) <= box.top) & (load(node.top) >= box.bottom)
    return bits(in_x & in_y)


@kernel
def first_leaf_parent(tree: Tree) -> int:
    """The first of the nodes whose children are leaves. They come last."""
    return (len(tree.nodes) - 1) >> 3


@kernel
def find_leaf_parents(tree: Tree, box: Box) -> Array[Int32]:
    """The leaf parents that overlap `box`. They are kept past the items in `tree.found`."""
    nodes, queue, end = tree.nodes, tree.found[len(tree.items) :], first_leaf_parent(tree)
    queue[0] = 0
    head, tail = 0, 1
    while head < tail and queue[head] < end:  # breadth first, so leaf parents come last
        node = queue[head]
        lanes = overlap_mask(nodes[node], box)
        while lanes:
            queue[tail] = 8 * node + 1 + lowest_bit(lanes)
            tail += 1
            lanes &= lanes - 1
        head += 1
    return queue[head:tail]


@kernel
def search(tree: Tree, box: Box) -> int:
    """Put the items whose boxes overlap `box` in `tree.found`, and say how many there are."""
    count = 0
    for parent in find_leaf_parents(tree, box):
        lanes, items = overlap_mask(tree.nodes[parent], box), 8 * parent + 1 - len(tree.nodes)
        while lanes:
            tree.found[count] = tree.items[items + lowest_bit(lanes)]
            count += 1
            lanes &= lanes - 1
    return count
