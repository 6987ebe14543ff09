"""The one kernel behind every query: what a probe is near, or what it runs into.

A probe is any loose shape. A point is a probe of one vertex, and a ray is that probe moving.
"""

import math
from typing import NamedTuple

from ..jit import Array, Record, entry, kernel
from ..vector import Vec2
from .descent import Branch, Course, begin, next_item
from .loose import Loose
from .plane import UNTURNED, ZERO, dot
from .separation import TOUCHING, Core, bounds
from .store import Collider, Shapes
from .sweep import Path, first_impact, gap_at
from .tree import Tree, padded

_ROUNDING = 2e-15  # about ten float64 steps, as a fraction of the largest coordinate


class Finding(Record):
    entity: int  # 0: nothing was found
    part: int  # which of the entity's parts, from 0
    rank: float  # the fraction of the way for a moving probe, and otherwise the distance
    point: Vec2  # on the entity
    normal: Vec2  # out of the entity


class Sieve(NamedTuple):
    """Which colliders a query sees."""

    mask: int
    sensors: bool
    ignored: Array[int]  # entities, in order


class Question(NamedTuple):
    probe: Loose
    sieve: Sieve
    moving: bool
    limit: float  # the highest rank wanted; finite
    every: bool  # list each part found, in no order, rather than only the best


class Scene(NamedTuple):
    shapes: Shapes
    tree: Tree
    stack: Array[Branch]  # this and `placed` are scratch space
    placed: Core  # as long as the probe's


class Reading(NamedTuple):
    rank: float  # infinite for a miss
    point: Vec2
    normal: Vec2


@kernel
def _admits(sieve: Sieve, collider: Collider) -> bool:
    if (collider.layer & sieve.mask) == 0 or (collider.sensor and not sieve.sensors):
        return False
    low, high = 0, len(sieve.ignored)
    while low < high:
        middle = (low + high) >> 1
        if sieve.ignored[middle] == collider.entity:
            return False
        if sieve.ignored[middle] < collider.entity:
            low = middle + 1
        else:
            high = middle
    return True


@kernel
def _steady(start: Vec2, shift: Vec2) -> Path:
    return Path(start, shift, 0.0, UNTURNED, 0.0, ZERO, 0.0)


@kernel
def _size(v: Vec2) -> float:
    return max(abs(v.x), abs(v.y))


@kernel
def measure(
    target: Core,
    target_radius: float,
    core: Core,
    radius: float,
    path: Path,
    moving: bool,
    placed: Core,
) -> Reading:
    """One convex piece of the world against one of the probe. `placed` is as long as `core`."""
    still, radii = _steady(ZERO, ZERO), target_radius + radius
    gap = gap_at(target, still, core, path, 0.0, math.inf, 0.0, placed)
    distance, normal = gap.distance - radii, gap.normal
    surface = gap.point + normal * target_radius
    if not moving:
        return Reading(distance, surface, normal)
    extent = _size(target[0].point) + _size(placed[0].point) + _size(path.shift) + radii
    tolerance = max(TOUCHING, _ROUNDING * extent)
    if distance < -2 * tolerance:
        return Reading(0.0, surface + normal * distance, normal)
    if distance <= 2 * tolerance:  # it may leave a surface or slide along it, but not go in
        sideless = radii == 0 and len(target) + len(core) <= 3  # a point on a line
        enters = dot(path.shift, normal) < -tolerance and not sideless
        return Reading(0.0 if enters else math.inf, surface, normal)
    impact = first_impact(target, still, core, path, radii, tolerance, placed)
    return Reading(impact.time, impact.point + impact.normal * target_radius, impact.normal)


@kernel
def _note(
    question: Question,
    entity: int,
    part: int,
    reading: Reading,
    found: Array[Finding],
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
def look(scene: Scene, question: Question, start: Vec2, shift: Vec2, found: Array[Finding]) -> int:
    """Ask with the probe moved by `start`. The count returned may be more than `found` holds."""
    shapes, path, count, limit = scene.shapes, _steady(start, shift), 0, question.limit
    for own in question.probe.parts:
        core = question.probe.placed[own.first : own.end]
        placed = scene.placed[: len(core)]
        box = bounds(core, own.radius, UNTURNED, start)
        slack = 4 * max(TOUCHING, _ROUNDING * (_size(start + core[0].point) + _size(shift)))
        course = Course(padded(box, slack), shift, question.moving)
        height = begin(scene.stack)
        while True:
            item, height = next_item(scene.tree, course, limit, scene.stack, height)
            if item < 0:
                break
            part = shapes.parts[item]
            collider = shapes.colliders[part.slot]
            if _admits(question.sieve, collider):
                target = shapes.placed[part.first : part.end]
                reading = measure(
                    target, part.radius, core, own.radius, path, question.moving, placed
                )
                which = item - collider.first_part
                count = _note(question, collider.entity, which, reading, found, count)
                if count and not question.every:
                    limit = max(found[0].rank, 0.0)
    return count


@entry
def ask(
    scene: Scene, question: Question, starts: Array[Vec2], ends: Array[Vec2], found: Array[Finding]
) -> int:
    """`look` for each start, filling `found` from that row on. Returns the summed count."""
    count = 0
    for row in range(len(starts)):
        count += look(scene, question, starts[row], ends[row] - starts[row], found[row:])
    return count
