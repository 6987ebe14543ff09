"""The last guard against tunnelling, for motion that the start of the step could not foresee.

A body that was struck or spun in mid-step is swept along the way it really went. If that takes it
deep into something that it must not pass through, it stops there, and keeps its velocity for the
contact that the next step will find.
"""

import math

from ..geometry.patch import middle_of
from ..geometry.plane import clamp, dot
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
    obstacle_path: Path,
    part: Part,
    path: Path,
    depth: float,
    scratch: Core,
) -> Impact:
    """When a part gets `depth` into an obstacle, or if it is already, when its middle nears it."""
    wall, core = local[obstacle.first : obstacle.end], local[part.first : part.end]
    distance, placed = obstacle.radius + part.radius - depth, scratch[1 : len(core) + 1]
    impact = first_impact(wall, obstacle_path, core, path, distance, depth / 8, placed)
    if impact.time > 0:
        return impact
    middle, placed = scratch[:1], scratch[1:2]
    middle[0].point = middle_of(core)
    gap = gap_at(wall, obstacle_path, middle, path, 0.0, math.inf, 0.0, placed)
    # Never more than half of the way that is left, so that step after step it stays on its side.
    room = clamp(gap.distance - obstacle.radius, 0.0, depth) / 2
    return first_impact(wall, obstacle_path, middle, path, obstacle.radius + room, room / 4, placed)


@entry
def hold_back(
    progress: Array[Progress],
    bodies: Array[Body],
    shapes: Shapes,
    tree: Tree,
    slots: Array[int],
    unmeeting: Array[int],
    scratch: Array[Vertex],
) -> None:
    for slot in slots:
        body = bodies[slot]
        own, depth = progress[body.row], body.thickness / 2
        if (
            spread(own.shift) + abs(own.turn) * body.reach <= depth
            or body.kind != DYNAMIC
            or body.sensor
        ):
            continue
        collider, path = shapes.colliders[slot], path_of(body, own.shift, own.turn)
        time, carried = 1.0, own.shift * 0.0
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
                if 0 < impact.time < time:
                    time = impact.time
                    carried = (
                        impact.normal * max(dot(theirs.shift, impact.normal), 0.0) * (1 - time)
                    )
        own.shift, own.turn = own.shift * time + carried, own.turn * time
