"""`flight.fly` for worlds that hold more than square tiles.

Each entry adds to the one before, so that a world compiles only what it can meet.
"""

from typing import NamedTuple

from ..geometry.separation import Core
from ..grid.faces import NO_FACE, Face, first_face
from ..grid.view import GridView
from ..jit import Array, entry, kernel
from ..limits import MAX_COORDINATE, MAX_SPEED
from ..math.plane import dot, limited
from .step import (
    SHAPE,
    Hit,
    Progress,
    ProjectileColumns,
    Segment,
    count_leg,
    finish_leg,
    first_blocked,
    hit_tile,
    leg_end,
    may_hit,
    next_leg,
    next_projectile,
    rebound,
    still_flying,
)
from .targets import NO_BLOW, Blow, Targets, first_blow, push, surface_velocity


class GridSet(NamedTuple):
    square: Array[GridView]
    shaped: Array[GridView]  # the grids with shaped or one-way tiles
    scratch: Core


@kernel
def _first_face(
    grid_set: GridSet, swarm: ProjectileColumns, progress: Progress, leg: Segment
) -> tuple[int, Face]:
    """The shaped grid that ends the leg before the square ones do, or -1; and where."""
    slot, found, best = swarm.slots[progress.current], -1, NO_FACE
    pose = swarm.poses[slot]
    end = leg_end(pose, swarm.motions[slot], progress)
    for index in range(len(grid_set.shaped)):
        grid, until = grid_set.shaped[index], min(leg.crossing.time, best.time)
        if may_hit(swarm, slot, grid):
            face = first_face(grid, pose.position, end, min(until, 1.0), grid_set.scratch)
            if face.time < until:
                found, best = index, face
    return found, best


@kernel
def _finish_on_tiles(
    grid_set: GridSet,
    swarm: ProjectileColumns,
    progress: Progress,
    leg: Segment,
    first: tuple[int, Face],
    hits: Array[Hit],
) -> None:
    index, face = first
    if index < 0:
        finish_leg(grid_set.square, swarm, progress, leg, hits)
    else:
        hit_tile(grid_set.shaped[index], swarm, progress, face, hits)


@kernel
def _hit_shape(
    targets: Targets, swarm: ProjectileColumns, progress: Progress, blow: Blow, hit: Hit
) -> None:
    """Bounce as off a wall that moves with the surface, then share that with a body."""
    slot, normal = swarm.slots[progress.current], blow.normal
    motion, shot = swarm.motions[slot], swarm.shots[slot]
    hit.entity, hit.target = swarm.entities[progress.current], swarm.owners[blow.slot]
    hit.axis, hit.broke, hit.velocity = SHAPE, False, motion.linear
    hit.point, hit.normal, shot.last_struck = blow.point + blow.lag, normal, hit.target
    swarm.poses[slot].position = limited(hit.point + normal * blow.radius, MAX_COORDINATE)
    progress.left *= 1.0 - blow.time
    wall = surface_velocity(targets, swarm, swarm.motions[blow.slot], blow.slot, blow.point, normal)
    if dot(motion.linear - wall, normal) < 0:
        motion.linear -= wall
        is_hit = rebound(motion, shot, normal, progress)
        change = dot(motion.linear + wall - hit.velocity, normal)
        if is_hit:
            change = push(targets, swarm, blow, shot.mass, change)
            hit.impulse = shot.mass * change
            progress.hit_count += 1
        motion.linear = limited(hit.velocity + normal * change, MAX_SPEED)
    count_leg(motion, progress, blow.time)


@kernel
def _finish_anywhere(
    grid_set: GridSet,
    targets: Targets,
    swarm: ProjectileColumns,
    progress: Progress,
    leg: Segment,
    hits: Array[Hit],
) -> None:
    first, blow = _first_face(grid_set, swarm, progress, leg), NO_BLOW
    until = min(leg.crossing.time, first[1].time)
    if swarm.shots[swarm.slots[progress.current]].hits_shapes:
        blow = first_blow(targets, swarm, progress, min(until, 1.0))
    if blow.time < until and blow.time <= 1:
        _hit_shape(targets, swarm, progress, blow, hits[progress.hit_count])
    else:
        _finish_on_tiles(grid_set, swarm, progress, leg, first, hits)


@entry
def fly_over_shaped_tiles(
    grid_set: GridSet,
    swarm: ProjectileColumns,
    state: Array[Progress],
    hits: Array[Hit],
    hit_limit: int,
) -> bool:
    progress = state[0]
    while next_leg(swarm, progress, hit_limit):
        leg = first_blocked(grid_set.square, swarm, progress)
        first = _first_face(grid_set, swarm, progress, leg)
        _finish_on_tiles(grid_set, swarm, progress, leg, first, hits)
    return progress.current < len(swarm.slots)


@entry
def fly_among_shapes(
    grid_set: GridSet,
    targets: Targets,
    swarm: ProjectileColumns,
    state: Array[Progress],
    hits: Array[Hit],
    hit_limit: int,
) -> bool:
    progress = state[0]
    while next_leg(swarm, progress, hit_limit):
        leg = first_blocked(grid_set.square, swarm, progress)
        _finish_anywhere(grid_set, targets, swarm, progress, leg, hits)
    return progress.current < len(swarm.slots)


@entry
def land_among_shapes(
    grid_set: GridSet,
    targets: Targets,
    swarm: ProjectileColumns,
    state: Array[Progress],
    leg: Segment,
    hits: Array[Hit],
) -> None:
    """End the coming leg as Python has judged it, unless a shape comes first."""
    if still_flying(swarm, state[0].current):
        _finish_anywhere(grid_set, targets, swarm, state[0], leg, hits)
    else:
        next_projectile(state[0])
