"""`step.move_projectiles` for worlds that hold more than square tiles.

Each entry adds to the one before, so that a world compiles only what it can meet.
"""

from typing import NamedTuple

from ..geometry.separation import Core
from ..grid.faces import NO_FACE_HIT, FaceHit, raycast_faces
from ..grid.view import GridView
from ..jit import Array, entry, kernel
from ..limits import MAX_COORDINATE, MAX_SPEED
from ..math.plane import dot, limited
from .step import (
    SHAPE,
    Hit,
    ProjectileColumns,
    Segment,
    StepCursor,
    begin_segment,
    count_segment,
    finish_segment,
    is_alive,
    may_hit,
    next_projectile,
    raycast_square_grids,
    reflect,
    resolve_tile_hit,
    segment_end,
)
from .targets import (
    NO_IMPACT,
    ShapeImpact,
    Targets,
    first_shape_impact,
    share_impulse,
    surface_velocity,
)


class GridSet(NamedTuple):
    square: Array[GridView]
    shaped: Array[GridView]  # the grids with shaped or one-way tiles
    scratch: Core


@kernel
def _raycast_shaped_grids(
    grid_set: GridSet, columns: ProjectileColumns, cursor: StepCursor, segment: Segment
) -> tuple[int, FaceHit]:
    """The shaped grid that ends the segment before the square ones do, or -1; and where."""
    slot, found, best = columns.slots[cursor.current], -1, NO_FACE_HIT
    pose = columns.poses[slot]
    end = segment_end(pose, columns.motions[slot], cursor)
    for index in range(len(grid_set.shaped)):
        grid, until = grid_set.shaped[index], min(segment.crossing.time, best.time)
        if may_hit(columns, slot, grid):
            face = raycast_faces(grid, pose.position, end, min(until, 1.0), grid_set.scratch)
            if face.time < until:
                found, best = index, face
    return found, best


@kernel
def _finish_on_tiles(
    grid_set: GridSet,
    columns: ProjectileColumns,
    cursor: StepCursor,
    segment: Segment,
    first: tuple[int, FaceHit],
    hits: Array[Hit],
) -> None:
    index, face = first
    if index < 0:
        finish_segment(grid_set.square, columns, cursor, segment, hits)
    else:
        resolve_tile_hit(grid_set.shaped[index], columns, cursor, face, hits)


@kernel
def _resolve_shape_hit(
    targets: Targets, columns: ProjectileColumns, cursor: StepCursor, impact: ShapeImpact, hit: Hit
) -> None:
    """Bounce as off a wall that moves with the surface, then share that with a body."""
    slot, normal = columns.slots[cursor.current], impact.normal
    motion, projectile = columns.motions[slot], columns.projectiles[slot]
    hit.entity, hit.target = columns.entities[cursor.current], columns.owners[impact.slot]
    hit.axis, hit.broke, hit.velocity = SHAPE, False, motion.linear
    hit.point, hit.normal, projectile.last_struck = impact.point + impact.lag, normal, hit.target
    columns.poses[slot].position = limited(hit.point + normal * impact.radius, MAX_COORDINATE)
    cursor.remaining *= 1.0 - impact.time
    wall_velocity = surface_velocity(
        targets, columns, columns.motions[impact.slot], impact.slot, impact.point, normal
    )
    if dot(motion.linear - wall_velocity, normal) < 0:
        motion.linear -= wall_velocity
        is_hit = reflect(motion, projectile, normal, cursor)
        change = dot(motion.linear + wall_velocity - hit.velocity, normal)
        if is_hit:
            change = share_impulse(targets, columns, impact, projectile.mass, change)
            hit.impulse = projectile.mass * change
            cursor.hit_count += 1
        motion.linear = limited(hit.velocity + normal * change, MAX_SPEED)
    count_segment(motion, cursor, impact.time)


@kernel
def _finish_anywhere(
    grid_set: GridSet,
    targets: Targets,
    columns: ProjectileColumns,
    cursor: StepCursor,
    segment: Segment,
    hits: Array[Hit],
) -> None:
    first, impact = _raycast_shaped_grids(grid_set, columns, cursor, segment), NO_IMPACT
    until = min(segment.crossing.time, first[1].time)
    if columns.projectiles[columns.slots[cursor.current]].hits_shapes:
        impact = first_shape_impact(targets, columns, cursor, min(until, 1.0))
    if impact.time < until and impact.time <= 1:
        _resolve_shape_hit(targets, columns, cursor, impact, hits[cursor.hit_count])
    else:
        _finish_on_tiles(grid_set, columns, cursor, segment, first, hits)


@entry
def move_over_shaped_tiles(
    grid_set: GridSet,
    columns: ProjectileColumns,
    state: Array[StepCursor],
    hits: Array[Hit],
    hit_limit: int,
) -> bool:
    cursor = state[0]
    while begin_segment(columns, cursor, hit_limit):
        segment = raycast_square_grids(grid_set.square, columns, cursor)
        first = _raycast_shaped_grids(grid_set, columns, cursor, segment)
        _finish_on_tiles(grid_set, columns, cursor, segment, first, hits)
    return cursor.current < len(columns.slots)


@entry
def move_among_shapes(
    grid_set: GridSet,
    targets: Targets,
    columns: ProjectileColumns,
    state: Array[StepCursor],
    hits: Array[Hit],
    hit_limit: int,
) -> bool:
    cursor = state[0]
    while begin_segment(columns, cursor, hit_limit):
        segment = raycast_square_grids(grid_set.square, columns, cursor)
        _finish_anywhere(grid_set, targets, columns, cursor, segment, hits)
    return cursor.current < len(columns.slots)


@entry
def end_segment_among_shapes(
    grid_set: GridSet,
    targets: Targets,
    columns: ProjectileColumns,
    state: Array[StepCursor],
    segment: Segment,
    hits: Array[Hit],
) -> None:
    """End the coming segment where the `is_solid` hook has decided, unless a shape comes first."""
    if is_alive(columns, state[0].current):
        _finish_anywhere(grid_set, targets, columns, state[0], segment, hits)
    else:
        next_projectile(state[0])
