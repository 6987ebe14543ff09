"""The convex pieces near a character, gathered once a step from bodies and tile grids alike."""

from typing import NamedTuple

from ..dynamics.bodies import STATIC, Columns
from ..geometry.bvh import Box, Tree, search
from ..geometry.filters import may_meet
from ..geometry.separation import Core, bounds, place
from ..geometry.store import Shapes
from ..grid.pieces import cells_under, kind_at, load_piece, walls_in
from ..grid.view import Cell, GridView
from ..jit import Array, kernel
from ..limits import MAX_POINTS
from ..math.plane import UNTURNED, ZERO, rotation_of
from ..vector import Vec2
from .collider import CharacterCollider, Obstacle


class CharacterScene(NamedTuple):
    """Everything that a character can meet."""

    shapes: Shapes
    tree: Tree
    grids: Array[GridView]
    columns: Columns
    is_body: Array[bool]  # by slot


@kernel
def vertices_used(figure: CharacterCollider, obstacles: Array[Obstacle]) -> int:
    count = figure.obstacle_count
    return obstacles[count - 1].end if count else 2 * figure.corners


@kernel
def _is_full(
    figure: CharacterCollider, obstacles: Array[Obstacle], vertices: Core, used: int
) -> bool:
    return figure.obstacle_count == len(obstacles) or used + MAX_POINTS > len(vertices)


@kernel
def _add(
    figure: CharacterCollider, obstacle: Obstacle, first: int, core: Core, radius: float
) -> None:
    box = bounds(core, radius, UNTURNED, ZERO)
    obstacle.first, obstacle.end, obstacle.radius = first, first + len(core), radius
    obstacle.low, obstacle.high = Vec2(box.left, box.bottom), Vec2(box.right, box.top)
    obstacle.velocity, obstacle.surface_speed, obstacle.shove = ZERO, 0.0, ZERO
    figure.obstacle_count += 1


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
def gather_bodies(
    level: CharacterScene,
    figure: CharacterCollider,
    box: Box,
    obstacles: Array[Obstacle],
    vertices: Core,
) -> bool:
    """Add the parts of bodies that meet `box`. False: there is not room for them all."""
    shapes, columns = level.shapes, level.columns
    found = level.tree.found[: search(level.tree, box)]
    _sort_parts(shapes, found)
    for item in found:
        part, used = shapes.parts[item], vertices_used(figure, obstacles)
        own, other = shapes.colliders[figure.slot], shapes.colliders[part.slot]
        if not level.is_body[part.slot] or other.sensor or not may_meet(own, other):
            continue
        if _is_full(figure, obstacles, vertices, used):
            return False
        obstacle = obstacles[figure.obstacle_count]
        core = vertices[used : used + part.end - part.first]
        pose, settings = columns.poses[part.slot], columns.settings[part.slot]
        place(shapes.placed[part.first : part.end], UNTURNED, ZERO, core)
        _add(figure, obstacle, used, core, part.radius)
        obstacle.entity, obstacle.slot, obstacle.kind = other.entity, part.slot, settings.kind
        obstacle.origin, obstacle.rotation = pose.position, rotation_of(pose.angle)
        obstacle.one_way, obstacle.surface_speed = settings.one_way, settings.surface_speed
        if settings.kind != STATIC:
            obstacle.velocity = columns.motions[part.slot].linear
    return True


@kernel
def gather_tiles(
    grid: GridView, figure: CharacterCollider, box: Box, obstacles: Array[Obstacle], vertices: Core
) -> bool:
    """Add the pieces of the tiles under `box`. False: there is not room for them all."""
    walled = walls_in(grid, Vec2(box.left + box.right, box.bottom + box.top) / 2)
    cells = cells_under(grid, box, walled)
    for x in range(cells.left, cells.right):
        for y in range(cells.bottom, cells.top):
            kind = kind_at(grid, Cell(x, y), walled)
            for piece in range(0 if kind.sensor else kind.piece_count):
                used = vertices_used(figure, obstacles)
                if _is_full(figure, obstacles, vertices, used):
                    return False
                size = load_piece(grid, Cell(x, y), kind, piece, vertices[used:])
                obstacle, core = obstacles[figure.obstacle_count], vertices[used : used + size]
                place(core, grid.rotation, grid.origin, core)
                _add(figure, obstacle, used, core, 0.0)
                obstacle.entity, obstacle.slot, obstacle.kind = grid.entity, grid.slot, STATIC
                obstacle.origin, obstacle.rotation = grid.origin, grid.rotation
                obstacle.one_way = kind.one_way
    return True
