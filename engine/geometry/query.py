"""The one kernel behind every query: what a probe is near, or what it runs into.

A probe is any loose shape. A point is a probe of one vertex, and a ray is that probe moving.
"""

from typing import NamedTuple

from ..jit import Array, Record, entry, kernel
from ..math.plane import UNTURNED
from ..vector import Vec2
from .bvh import Tree, padded
from .bvh_traversal import Branch, Traversal, begin, next_item
from .query_shape import QueryShape
from .separation import Core, bounds
from .shape_cast import Piece, Reading, distance_to, steady, time_to, tolerance_at
from .store import Shapes


class QueryHit(Record):
    entity: int  # 0: nothing was found
    part: int  # which of the entity's parts, from 0
    rank: float  # the fraction of the way for a moving probe, and otherwise the distance
    point: Vec2  # on the entity
    normal: Vec2  # out of the entity
    tiled: bool  # the entity is a grid, and the rest say where
    cell_x: int
    cell_y: int
    tile: int


class QueryFilter(NamedTuple):
    """Which colliders a query sees."""

    mask: int
    sensors: bool
    ignored: Array[int]  # entities, in order


class Query(NamedTuple):
    probe: QueryShape
    query_filter: QueryFilter
    moving: bool
    limit: float  # the highest rank wanted; finite
    every: bool  # list each part found, in no order, rather than only the best


class Scene(NamedTuple):
    shapes: Shapes
    tree: Tree
    stack: Array[Branch]  # this and `placed` are scratch space
    placed: Core  # as long as the probe's


@kernel
def admits(query_filter: QueryFilter, entity: int, layer: int, sensor: bool) -> bool:
    if (layer & query_filter.mask) == 0 or (sensor and not query_filter.sensors):
        return False
    low, high = 0, len(query_filter.ignored)
    while low < high:
        middle = (low + high) >> 1
        if query_filter.ignored[middle] == entity:
            return False
        if query_filter.ignored[middle] < entity:
            low = middle + 1
        else:
            high = middle
    return True


@kernel
def _note(
    question: Query,
    entity: int,
    part: int,
    reading: Reading,
    found: Array[QueryHit],
    count: int,
) -> int:
    """Keep `reading` if it is wanted. Ties go to the lower entity, then the earlier part."""
    if reading.rank > question.limit:
        return count
    at = count if question.every else 0
    if at < len(found):
        kept = found[at]
        earlier = entity < kept.entity or (entity == kept.entity and part < kept.part)
        if at == count or reading.rank < kept.rank or (reading.rank == kept.rank and earlier):
            kept.entity, kept.part = entity, part
            kept.rank, kept.point, kept.normal = reading
    return at + 1


@kernel
def look(scene: Scene, question: Query, start: Vec2, shift: Vec2, found: Array[QueryHit]) -> int:
    """Ask with the probe moved by `start`. The count returned may be more than `found` holds."""
    shapes, path, count, limit = scene.shapes, steady(start, shift), 0, question.limit
    for own in question.probe.parts:
        piece = Piece(question.probe.placed[own.first : own.end], own.radius)
        placed = scene.placed[: len(piece.core)]
        box = bounds(piece.core, piece.radius, UNTURNED, start)
        slack = 4 * tolerance_at(start + piece.core[0].point, shift)
        course = Traversal(padded(box, slack), shift, question.moving)
        height = begin(scene.stack)
        while True:
            item, height = next_item(scene.tree, course, limit, scene.stack, height)
            if item < 0:
                break
            part = shapes.parts[item]
            collider = shapes.colliders[part.slot]
            if admits(question.query_filter, collider.entity, collider.layer, collider.sensor):
                target = Piece(shapes.placed[part.first : part.end], part.radius)
                if question.moving:
                    reading = time_to(target, piece, path, placed)
                else:
                    reading = distance_to(target, piece, path, placed)
                which = item - collider.first_part
                count = _note(question, collider.entity, which, reading, found, count)
                if count and not question.every:
                    limit = max(found[0].rank, 0.0)
    return count


@entry
def run_query(
    scene: Scene, question: Query, starts: Array[Vec2], ends: Array[Vec2], found: Array[QueryHit]
) -> int:
    """`look` for each start, filling `found` from that row on. Returns the summed count."""
    count = 0
    for row in range(len(starts)):
        count += look(scene, question, starts[row], ends[row] - starts[row], found[row:])
    return count
