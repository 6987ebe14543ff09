"""The last guard against tunnelling, for motion that the start of the step could not foresee.

A body that was struck or spun in mid-step is swept along the way it really went. If that takes it
deep into something that it must not pass through, it stops there, and keeps its velocity for the
contact that the next step will find.
"""

import math

from ..geometry.patch import middle_of
from ..geometry.plane import ZERO, dot, length
from ..geometry.separation import Core, Vertex
from ..geometry.store import Part, Shapes, may_meet
from ..geometry.sweep import Impact, Path, first_impact, gap_at
from ..geometry.tree import Tree, search
from ..jit import Array, entry, kernel
from .bodies import DYNAMIC, Body
from .integration import Progress
from .manifolds import joined, path_of
from .pairs import part_box, spread, swept


@kernel
def _deep_impact(
    local: Core,
    obstacle: Part,
    their_path: Path,
    part: Part,
    path: Path,
    depth: float,
    scratch: Core,
) -> Impact:
    """When a part gets `depth` further into an obstacle, or its middle gets close to it."""
    wall, core = local[obstacle.first : obstacle.end], local[part.first : part.end]
    placed, middle = scratch[1 : len(core) + 1], scratch[:1]
    start = gap_at(wall, their_path, core, path, 0.0, math.inf, 0.0, placed).distance
    distance = min(start, obstacle.radius + part.radius) - depth
    impact = first_impact(wall, their_path, core, path, distance, depth / 8, placed)
    if start >= obstacle.radius + part.radius:
        return impact
    middle[0].point = middle_of(core)
    start = gap_at(wall, their_path, middle, path, 0.0, math.inf, 0.0, placed[:1]).distance
    if start <= obstacle.radius:
        return impact  # it was put there
    closest = obstacle.radius + depth / 2
    if start <= closest + depth / 8:  # as close as it may get: it can only slide or leave
        closest = start - depth / 4 if start > obstacle.radius + depth / 3 else start
    inner = first_impact(wall, their_path, middle, path, closest, depth / 16, placed[:1])
    if inner.time == 0 and dot(path.shift - their_path.shift, inner.normal) >= 0:
        return impact
    return inner if inner.time < impact.time else impact


@entry
def hold_back(
    progress: Array[Progress],
    bodies: Array[Body],
    shapes: Shapes,
    tree: Tree,
    slots: Array[int],
    unmeeting: Array[int],
    scratch: Array[Vertex],
    stride: float,
) -> None:
    """Also eases bodies out of overlaps, by at most `stride`, as that too must not tunnel."""
    for slot in slots:
        body = bodies[slot]
        own, depth = progress[body.row], body.thickness / 2
        if spread(body.ease) > 0:
            own.shift += body.ease * min(stride / length(body.ease), 1.0)
            body.ease = ZERO
        if (
            spread(own.shift) + abs(own.turn) * body.reach <= depth
            or body.kind != DYNAMIC
            or body.sensor
        ):
            continue
        collider, path = shapes.colliders[slot], path_of(body, own.shift, own.turn)
        time, carried = 1.0, ZERO
        for index in range(collider.first_part, collider.first_part + collider.part_count):
            part = shapes.parts[index]
            way = swept(part_box(shapes, part, body), own.shift, own.turn, body.reach)
            for found in tree.found[: search(tree, way)]:
                obstacle = shapes.parts[found]
                other = bodies[obstacle.slot]
                if other.kind == DYNAMIC and (other.bullet or not body.bullet):
                    continue
                if other.one_way or body.one_way:
                    continue  # only a contact knows whether the body is on its way through
                if not may_meet(collider, shapes.colliders[obstacle.slot]) or joined(
                    unmeeting, slot, obstacle.slot
                ):
                    continue
                theirs = progress[other.row]
                their_path = path_of(other, theirs.shift, theirs.turn)
                impact = _deep_impact(
                    shapes.local, obstacle, their_path, part, path, depth, scratch
                )
                if impact.time < time:
                    time = impact.time
                    carried = (
                        impact.normal * max(dot(theirs.shift, impact.normal), 0.0) * (1 - time)
                    )
        own.shift, own.turn = own.shift * time + carried, own.turn * time
