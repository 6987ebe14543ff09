"""The last guard against tunnelling, for motion that the start of the step could not foresee.

A body that was struck or spun in mid-step is swept along the way it really went. If that takes it
deep into something that it must not pass through, it stops there, and keeps its velocity for the
contact that the next step will find.
"""

import math

from ..geometry.bvh import Box, Tree, padded, search
from ..geometry.clipping import middle_of
from ..geometry.filters import may_meet
from ..geometry.separation import Core, Vertex
from ..geometry.shape_cast import Piece
from ..geometry.store import Shapes
from ..geometry.time_of_impact import Impact, Path, first_impact, gap_at
from ..grid.pieces import cells_under, kind_at, load_piece, walls_in
from ..grid.view import Cell, GridView
from ..jit import Array, entry, kernel
from ..math.plane import ZERO, dot, length
from .bodies import DYNAMIC, Body
from .integration import Progress
from .manifolds import SCRATCH, joined, path_of
from .pairs import part_box, spread, swept
from .tiles import in_the_way


@kernel
def _deep_impact(
    wall: Piece, their_path: Path, own: Piece, path: Path, depth: float, scratch: Core
) -> Impact:
    """When a part gets `depth` further into an obstacle, or its middle gets close to it."""
    core, radii = own.core, wall.radius + own.radius
    placed, middle = scratch[1 : len(core) + 1], scratch[:1]
    swing = abs(path.turn) * path.reach + abs(their_path.turn) * their_path.reach
    out_of_reach = radii + max(length(path.shift - their_path.shift) + swing - depth / 2, 0.0)
    start = gap_at(wall.core, their_path, core, path, 0.0, out_of_reach, 0.0, placed).distance
    if start > out_of_reach:
        return Impact(math.inf, ZERO, ZERO)
    distance = min(start, radii) - depth
    impact = first_impact(wall.core, their_path, core, path, distance, depth / 8, placed)
    if start >= radii:
        return impact
    middle[0].point = middle_of(core)
    start = gap_at(wall.core, their_path, middle, path, 0.0, math.inf, 0.0, placed[:1]).distance
    if start <= wall.radius:
        return impact  # it was put there
    closest = wall.radius + depth / 2
    if start <= closest + depth / 8:  # as close as it may get: it can only slide or leave
        closest = start - depth / 4 if start > wall.radius + depth / 3 else start
    inner = first_impact(wall.core, their_path, middle, path, closest, depth / 16, placed[:1])
    if inner.time == 0 and dot(path.shift - their_path.shift, inner.normal) >= 0:
        return impact
    return inner if inner.time < impact.time else impact


@kernel
def _first_tile(
    grid: GridView, frame: Path, own: Piece, box: Box, path: Path, depth: float, scratch: Core
) -> float:
    time, walled = 1.0, walls_in(grid, path.center)
    cells = cells_under(grid, swept(box, path.shift, path.turn, path.reach), walled)
    for x in range(cells.left, cells.right):
        for y in range(cells.bottom, cells.top):
            kind = kind_at(grid, Cell(x, y), walled)
            if kind.one_way or not in_the_way(
                grid, Cell(x, y), walled, padded(box, path.reach), path.shift
            ):
                continue
            for piece in range(kind.piece_count):
                count = load_piece(grid, Cell(x, y), kind, piece, scratch[SCRATCH:])
                wall = Piece(scratch[SCRATCH : SCRATCH + count], 0.0)
                time = min(time, _deep_impact(wall, frame, own, path, depth, scratch).time)
    return time


@kernel
def _blocks(other: Body, body: Body) -> bool:
    """Only a contact knows whether a body is on its way through a one-way surface."""
    return not other.one_way and (other.kind != DYNAMIC or (body.bullet and not other.bullet))


@entry
def hold_back(
    progress: Array[Progress],
    bodies: Array[Body],
    shapes: Shapes,
    tree: Tree,
    grids: Array[GridView],
    slots: Array[int],
    unmeeting: Array[int],
    scratch: Array[Vertex],
    stride: float,
) -> None:
    """Also eases bodies out of overlaps, by at most `stride`, as that too must not tunnel."""
    for slot in slots:
        body, collider = bodies[slot], shapes.colliders[slot]
        went, depth = progress[body.row], body.thickness / 2
        body.eased = spread(body.ease) > 0
        body.last_ease = body.ease * min(stride / length(body.ease), 1.0) if body.eased else ZERO
        went.shift += body.last_ease
        at_risk = body.sunk or spread(went.shift) + abs(went.turn) * body.reach > depth
        body.ease, body.sunk = ZERO, False
        if not at_risk or body.kind != DYNAMIC or body.sensor or body.one_way:
            continue
        path, time, carried = path_of(body, went.shift, went.turn), 1.0, ZERO
        for part in shapes.parts[collider.first_part : collider.first_part + collider.part_count]:
            own, box = (
                Piece(shapes.local[part.first : part.end], part.radius),
                part_box(shapes, part, body),
            )
            for found in tree.found[: search(tree, swept(box, went.shift, went.turn, body.reach))]:
                obstacle = shapes.parts[found]
                other, filtered = bodies[obstacle.slot], shapes.colliders[obstacle.slot]
                if (
                    not _blocks(other, body)
                    or not may_meet(collider, filtered)
                    or joined(unmeeting, slot, obstacle.slot)
                ):
                    continue
                theirs = path_of(other, progress[other.row].shift, progress[other.row].turn)
                wall = Piece(shapes.local[obstacle.first : obstacle.end], obstacle.radius)
                impact = _deep_impact(wall, theirs, own, path, depth, scratch)
                push = (
                    impact.normal
                    * max(dot(theirs.shift, impact.normal), 0.0)
                    * (1 - min(impact.time, 1.0))
                )
                if (impact.time, push.x, push.y) < (
                    time,
                    carried.x,
                    carried.y,
                ):  # in any order alike
                    time, carried = impact.time, push
            for grid in grids:
                if may_meet(grid, collider):
                    met = _first_tile(
                        grid, path_of(bodies[grid.slot], ZERO, 0.0), own, box, path, depth, scratch
                    )
                    time, carried = (met, ZERO) if met < time else (time, carried)
        went.shift, went.turn = went.shift * time + carried, went.turn * time
