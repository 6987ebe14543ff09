"""Through the tree nearest branch first, so that an early find rules the far branches out.

A box's rank is when a moving box first meets it, or how far it is from a still one. Nothing
inside a box can rank lower than the box does.
"""

import math
from typing import NamedTuple

from ..jit import Array, Record, kernel
from ..jit.simd import lowest_bit
from ..math.plane import length
from ..vector import Vec2
from .bvh import Box, Tree, box_of, lanes_meeting, padded, union

STACK_SIZE = 8 * 11  # eight children a level; an Int32 cannot number the leaves of a deeper tree


class Branch(Record):
    child: int
    rank: float


class Traversal(NamedTuple):
    box: Box
    shift: Vec2
    moving: bool


@kernel
def _overlap_times(low: float, high: float, speed: float) -> tuple[float, float]:
    """When a point that leaves 0 at `speed` enters and leaves a range."""
    if speed == 0:
        return (0.0, 1.0) if low <= 0 <= high else (math.inf, 0.0)
    return min(low / speed, high / speed), max(low / speed, high / speed)


@kernel
def rank_of(course: Traversal, box: Box) -> float:
    own = course.box
    left, right = box.left - own.right, box.right - own.left
    bottom, top = box.bottom - own.top, box.top - own.bottom
    if not course.moving:
        return length(Vec2(max(max(left, -right), 0.0), max(max(bottom, -top), 0.0)))
    enter_x, leave_x = _overlap_times(left, right, course.shift.x)
    enter_y, leave_y = _overlap_times(bottom, top, course.shift.y)
    enter = max(max(enter_x, enter_y), 0.0)
    return enter if enter <= min(leave_x, leave_y) else math.inf


@kernel
def _region(course: Traversal, limit: float) -> Box:
    """Around everything that ranks no higher than `limit`."""
    box = course.box
    if course.moving:
        x, y = course.shift.x * limit, course.shift.y * limit
        return union(box, Box(box.left + x, box.bottom + y, box.right + x, box.top + y))
    return padded(box, limit)


@kernel
def begin(stack: Array[Branch]) -> int:
    """Start at the root. Returns the height of the stack."""
    stack[0].child, stack[0].rank = 0, 0.0
    return 1


@kernel
def next_item(
    tree: Tree, course: Traversal, limit: float, stack: Array[Branch], height: int
) -> tuple[int, int]:
    """Another item whose box ranks within the finite `limit`, or -1; and the stack's new height."""
    while height > 0:
        height -= 1
        parent, floor = stack[height].child, height
        if stack[height].rank > limit:
            continue
        if parent >= len(tree.nodes):
            return int(tree.items[parent - len(tree.nodes)]), height
        lanes = lanes_meeting(tree.nodes[parent], _region(course, limit))
        while lanes:
            child = 8 * parent + 1 + lowest_bit(lanes)
            lanes &= lanes - 1
            rank, at = rank_of(course, box_of(tree.nodes, child)), height
            if rank <= limit:
                while at > floor and stack[at - 1].rank < rank:  # the lowest rank goes on top
                    stack[at] = stack[at - 1]
                    at -= 1
                stack[at].child, stack[at].rank = child, rank
                height += 1
    return -1, 0
