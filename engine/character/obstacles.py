"""The convex pieces near a character, gathered once a step from bodies and tile grids alike."""

from typing import NamedTuple

from ..dynamics.common.bodies import STATIC, Columns
from ..geometry.bvh import Box, Tree, search
from ..geometry.filters import should_collide
from ..geometry.separation import Core, bounds, place
from ..geometry.store import Shapes
from ..grid.pieces import cells_under, is_inside_border, kind_at, load_piece
from ..grid.view import Cell, GridView
from ..jit import Array, kernel
from ..limits import MAX_POINTS
from ..math.plane import NO_ROTATION, ZERO, rotation_of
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
def vertices_used(collider: CharacterCollider, obstacles: Array[Obstacle]) -> int:
    count = collider.obstacle_count
    return obstacles[count - 1].end if count else 2 * collider.vertex_count


@kernel
def _is_full(
    collider: CharacterCollider, obstacles: Array[Obstacle], vertices: Core, used: int
) -> bool:
    return collider.obstacle_count == len(obstacles) or used + MAX_POINTS > len(vertices)


@kernel
def _add(
    collider: CharacterCollider, obstacle: Obstacle, first: int, core: Core, radius: float
) -> None:
    box = bounds(core, radius, NO_ROTATION, ZERO)
    obstacle.first, obstacle.end, obstacle.radius = first, first + len(core), radius
    obstacle.low, obstacle.high = Vec2(box.left, box.bottom), Vec2(box.right, box.top)
    obstacle.velocity, obstacle.surface_speed, obstacle.push_velocity = ZERO, 0.0, ZERO
    collider.obstacle_count += 1


@kernel
def _sort_parts(shapes: Shapes, found: Array[int]) -> None:
    """By entity, then part: the tree's own order must not decide a tie."""
    for end in range(1, len(found)):
        item, position = found[end], end
        entity = shapes.colliders[shapes.parts[item].slot].entity
        while position:
            before = shapes.colliders[shapes.parts[found[position - 1]].slot].entity
            if before < entity or (before == entity and found[position - 1] < item):
                break
            found[position] = found[position - 1]
            position -= 1
        found[position] = item


@kernel
def gather_bodies(
    scene: CharacterScene,
    collider: CharacterCollider,
    box: Box,
    obstacles: Array[Obstacle],
    vertices: Core,
) -> bool:
    """Add the parts of bodies that meet `box`. False: there is not room for them all."""
    shapes, columns = scene.shapes, scene.columns
    found = scene.tree.found[: search(scene.tree, box)]
    _sort_parts(shapes, found)
    for item in found:
        part, used = shapes.parts[item], vertices_used(collider, obstacles)
        own, other = shapes.colliders[collider.slot], shapes.colliders[part.slot]
        if not scene.is_body[part.slot] or other.sensor or not should_collide(own, other):
            continue
        if _is_full(collider, obstacles, vertices, used):
            return False
        obstacle = obstacles[collider.obstacle_count]
        core = vertices[used : used + part.end - part.first]
        pose, settings = columns.poses[part.slot], columns.settings[part.slot]
        place(shapes.placed[part.first : part.end], NO_ROTATION, ZERO, core)
        _add(collider, obstacle, used, core, part.radius)
        obstacle.entity, obstacle.slot, obstacle.kind = other.entity, part.slot, settings.kind
        obstacle.origin, obstacle.rotation = pose.position, rotation_of(pose.angle)
        obstacle.one_way, obstacle.surface_speed = settings.one_way, settings.surface_speed
        if settings.kind != STATIC:
            obstacle.velocity = columns.motions[part.slot].linear
    return True


@kernel
def gather_tiles(
    grid: GridView,
    collider: CharacterCollider,
    box: Box,
    obstacles: Array[Obstacle],
    vertices: Core,
) -> bool:
    """Add the pieces of the tiles under `box`. False: there is not room for them all."""
    bordered = is_inside_border(grid, Vec2(box.left + box.right, box.bottom + box.top) / 2)
    cells = cells_under(grid, box, bordered)
    for x in range(cells.left, cells.right):
        for y in range(cells.bottom, cells.top):
            kind = kind_at(grid, Cell(x, y), bordered)
            for piece in range(0 if kind.sensor else kind.piece_count):
                used = vertices_used(collider, obstacles)
                if _is_full(collider, obstacles, vertices, used):
                    return False
                size = load_piece(grid, Cell(x, y), kind, piece, vertices[used:])
                obstacle, core = obstacles[collider.obstacle_count], vertices[used : used + size]
                place(core, grid.rotation, grid.origin, core)
                _add(collider, obstacle, used, core, 0.0)
                obstacle.entity, obstacle.slot, obstacle.kind = grid.entity, grid.slot, STATIC
                obstacle.origin, obstacle.rotation = grid.origin, grid.rotation
                obstacle.one_way = kind.one_way
    return True
