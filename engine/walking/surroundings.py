"""The convex pieces near a character, gathered once a step from bodies and tile grids alike."""

from typing import NamedTuple

from ..dynamics.bodies import STATIC, Columns
from ..geometry.plane import UNTURNED, ZERO, left_of, rotation_of
from ..geometry.separation import Core, bounds, place
from ..geometry.store import Collider, Shapes, may_meet
from ..geometry.tree import Box, Tree, search
from ..grid.pieces import cells_under, kind_at, load_piece, walls_in
from ..grid.view import Cell, GridView
from ..jit import Array, Record, kernel
from ..limits import MAX_POINTS
from ..vector import Vec2


class Obstacle(Record):
    entity: int
    slot: int
    first: int  # its vertices, which are in the world
    end: int
    radius: float
    low: Vec2  # this and `high`: the corners of its box
    high: Vec2
    top: Vec2  # the side that a one-way piece is solid from; ZERO for any other piece
    velocity: Vec2
    surface_speed: float
    kind: int  # as a body's; tiles are static


class Level(NamedTuple):
    """Everything that a character can meet."""

    shapes: Shapes
    tree: Tree
    grids: Array[GridView]
    columns: Columns
    is_body: Array[bool]  # by slot


@kernel
def _add(obstacles: Array[Obstacle], at: int, vertices: Core, count: int, radius: float) -> None:
    """Describe the `count` vertices that follow those of the obstacle before."""
    obstacle = obstacles[at]
    obstacle.first = obstacles[at - 1].end if at else 0
    obstacle.end, obstacle.radius = obstacle.first + count, radius
    box = bounds(vertices[obstacle.first : obstacle.end], radius, UNTURNED, ZERO)
    obstacle.low, obstacle.high = Vec2(box.left, box.bottom), Vec2(box.right, box.top)


@kernel
def _sort_parts(shapes: Shapes, found: Array[int]) -> None:
    """By entity, then part: the tree's own order must not decide a tie."""
    for end in range(1, len(found)):
        item, at = found[end], end
        entity = shapes.colliders[shapes.parts[item].slot].entity
        while at:
            before = shapes.colliders[shapes.parts[found[at - 1]].slot].entity
            if before < entity or (before == entity and found[at - 1] < item):
                break
            found[at] = found[at - 1]
            at -= 1
        found[at] = item


@kernel
def _meets_grid(own: Collider, grid: GridView) -> bool:
    if own.group != 0 and own.group == grid.group:
        return False
    return (own.layer & grid.mask) != 0 and (grid.layer & own.mask) != 0


@kernel
def gather(level: Level, slot: int, box: Box, obstacles: Array[Obstacle], vertices: Core) -> int:
    """List what may block the entity in `slot` within `box`. -1: there is not room for it all."""
    shapes, columns, count, used = level.shapes, level.columns, 0, 0
    own = shapes.colliders[slot]
    if own.sensor:
        return 0
    found = level.tree.found[: search(level.tree, box)]
    _sort_parts(shapes, found)
    for item in found:
        part = shapes.parts[item]
        other = shapes.colliders[part.slot]
        if not level.is_body[part.slot] or other.sensor or not may_meet(own, other):
            continue
        if count == len(obstacles) or used + MAX_POINTS > len(vertices):
            return -1
        place(shapes.placed[part.first : part.end], UNTURNED, ZERO, vertices[used:])
        _add(obstacles, count, vertices, int(part.end - part.first), part.radius)
        obstacle, settings = obstacles[count], columns.settings[part.slot]
        obstacle.entity, obstacle.slot, obstacle.kind = other.entity, part.slot, settings.kind
        top = left_of(rotation_of(columns.poses[part.slot].angle))
        obstacle.top = top if settings.one_way else ZERO
        obstacle.velocity = ZERO if settings.kind == STATIC else columns.motions[part.slot].linear
        obstacle.surface_speed = settings.surface_speed
        count, used = count + 1, obstacle.end
    for grid in level.grids:
        if not _meets_grid(own, grid):
            continue
        walled = walls_in(grid, columns.poses[slot].position)
        cells = cells_under(grid, box, walled)
        for x in range(cells.left, cells.right):
            for y in range(cells.bottom, cells.top):
                kind = kind_at(grid, Cell(x, y), walled)
                for piece in range(0 if kind.sensor else kind.piece_count):
                    if count == len(obstacles) or used + MAX_POINTS > len(vertices):
                        return -1
                    size = load_piece(grid, Cell(x, y), kind, piece, vertices[used:])
                    core = vertices[used : used + size]
                    place(core, grid.rotation, grid.origin, core)
                    _add(obstacles, count, vertices, size, 0.0)
                    obstacle = obstacles[count]
                    obstacle.entity, obstacle.slot, obstacle.kind = grid.entity, grid.slot, STATIC
                    obstacle.top = left_of(grid.rotation) if kind.one_way else ZERO
                    obstacle.velocity, obstacle.surface_speed = ZERO, 0.0
                    count, used = count + 1, obstacle.end
    return count
