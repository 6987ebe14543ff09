"""Projectiles through one step. A step is a run of straight legs, each ended by a hit.

`fly` stops whenever it needs Python (a hook, or room for more hits), and `Progress` lets it go on
from there. Every leg reads the columns afresh, so a hook may change anything in between.
"""

import math
from typing import NamedTuple

from ..geometry.filters import UNFILTERED, Filtered, may_meet
from ..grid.dda import Crossing, Ray, X, contact, first_cell, misses, ray_between, walk
from ..grid.faces import Face
from ..grid.view import Cell, GridView, clear_tile, contains, tile_at
from ..jit import Array, Record, entry, inlined_kernel, kernel
from ..limits import MAX_ANGLE, MAX_COORDINATE, MAX_SPEED
from ..math.plane import Motion, Pose, clamp, dot, length, limited
from ..vector import Vec2

MAX_BOUNCES = 100_000  # of one projectile in one step; it then waits for the next
MAX_HITS = 1 << 21  # of all projectiles in one step
SHAPE = -1  # in place of the axis of a hit that is not on a tile
_MAX_STALLS = 64  # bounces in a row that get nowhere; the projectile is then wedged, and stops
_AT_HOME, _PASSING = 2.0, 3.0  # ranks of legs with no hit: after any time of one
_NEGLIGIBLE = 1e-12  # of a speed or of a step


class ProjectileRow(Record):
    bounce: float
    gravity_scale: float
    mass: float
    breaks_tiles: bool
    hits_shapes: bool
    last_struck: int  # the entity of the last shape that it touched
    # A point on a line touches several cells. With no nudge away from the wall, only this tells
    # which side of it the projectile is on: the last grid that it met, and its cell there.
    home_grid: int
    home_x: int
    home_y: int


class Filtering(Record):
    """The layout of the CollisionFilter component."""

    layer: int
    mask: int
    group: int


class ProjectileColumns(NamedTuple):
    """The projectiles as the step began, and the world's columns, by slot, as they are now."""

    slots: Array[int]
    entities: Array[int]
    owners: Array[int]
    has_pose: Array[bool]
    has_motion: Array[bool]
    has_shot: Array[bool]
    has_filter: Array[bool]
    poses: Array[Pose]
    motions: Array[Motion]
    shots: Array[ProjectileRow]
    filters: Array[Filtering]


class Progress(Record):
    dt: float
    gravity: Vec2
    current: int  # index into the swarm
    left: float  # of the current projectile's step, from 1 to 0
    legs: int
    stalls: int
    hit_count: int


class Hit(Record):
    entity: int
    target: int  # the entity of a grid or a shape
    cell_x: int
    cell_y: int
    tile: int
    axis: int
    point: Vec2
    normal: Vec2
    velocity: Vec2
    impulse: float
    broke: bool


class Segment(NamedTuple):
    """How a leg ends in one grid: blocked at `crossing` if its time is 1 or less."""

    grid: int  # index of the view; -1 if no grid is near
    ray: Ray
    crossing: Crossing


NO_SEGMENT = Segment(-1, Ray(Vec2(), Vec2()), Crossing(math.inf, X, Cell(0, 0), Cell(0, 0)))


@kernel
def next_projectile(progress: Progress) -> None:
    progress.current += 1
    progress.left, progress.legs, progress.stalls = 1.0, 0, 0


@kernel
def still_flying(swarm: ProjectileColumns, index: int) -> bool:
    slot = swarm.slots[index]
    complete = swarm.has_pose[slot] & swarm.has_motion[slot] & swarm.has_shot[slot]
    return complete & (swarm.owners[slot] == swarm.entities[index])


@kernel
def _launch(pose: Pose, motion: Motion, shot: ProjectileRow, progress: Progress) -> None:
    kick = progress.gravity * (shot.gravity_scale * progress.dt)
    motion.linear = limited(motion.linear + kick, MAX_SPEED)
    pose.angle = clamp(pose.angle + motion.angular * progress.dt, -MAX_ANGLE, MAX_ANGLE)


@kernel
def leg_end(pose: Pose, motion: Motion, progress: Progress) -> Vec2:
    return pose.position + motion.linear * (progress.left * progress.dt)


@kernel
def _starting_cell(grid: GridView, ray: Ray, shot: ProjectileRow) -> Cell:
    x, y = shot.home_x, shot.home_y
    touches = x <= ray.start.x <= x + 1 and y <= ray.start.y <= y + 1
    known = shot.home_grid == grid.entity and -1 <= x <= grid.width and -1 <= y <= grid.height
    return Cell(x, y) if known and touches else first_cell(grid, ray)


@kernel
def rank(time: float, is_home: bool) -> float:
    """The lowest decides a leg. With no hit, the home grid stays so while it is near."""
    return time if time <= 1.0 else _AT_HOME if is_home else _PASSING


@inlined_kernel
def may_hit(swarm: ProjectileColumns, slot: int, other: Filtered) -> bool:
    """Whether the projectile in `slot` meets a grid or a shape."""
    return (
        may_meet(swarm.filters[slot], other)
        if swarm.has_filter[slot]
        else may_meet(UNFILTERED, other)
    )


@inlined_kernel
def first_blocked(grids: Array[GridView], swarm: ProjectileColumns, progress: Progress) -> Segment:
    slot, best, lowest = swarm.slots[progress.current], NO_SEGMENT, math.inf
    pose, shot = swarm.poses[slot], swarm.shots[slot]
    start, end = pose.position, leg_end(pose, swarm.motions[slot], progress)
    for index in range(len(grids)):
        grid = grids[index]
        ray = ray_between(grid, start, end)
        if not misses(grid, ray) and may_hit(swarm, slot, grid):
            crossing = walk(grid, ray, _starting_cell(grid, ray, shot), min(lowest, 1.0))
            place = rank(crossing.time, grid.entity == shot.home_grid)
            if place < lowest:
                best, lowest = Segment(index, ray, crossing), place
    return best


@kernel
def rebound(motion: Motion, shot: ProjectileRow, normal: Vec2, progress: Progress) -> bool:
    """Turn the velocity away from a wall. False if this is resting contact rather than a hit.

    Gravity is added once a step, so the stored velocity is that of the step's middle. Bouncing
    that would gain energy early in a step and lose it late, and a lively projectile would never
    settle. So the speed is carried to the moment of impact by `lag`, scaled, and carried back.
    """
    pressing = -dot(progress.gravity, normal) * shot.gravity_scale * progress.dt
    lag = pressing * (0.5 - progress.left)
    approach = -dot(motion.linear, normal)
    impact = approach + lag
    noise = _NEGLIGIBLE * length(motion.linear)
    is_hit = approach > noise and impact > pressing
    leaves = is_hit and shot.bounce * impact > max(pressing, 0.0)
    departure = max(shot.bounce * impact + lag, 0.0) if leaves else 0.0
    along_wall = motion.linear + normal * approach
    motion.linear = limited(along_wall + normal * departure, MAX_SPEED)
    return is_hit


@inlined_kernel
def count_leg(motion: Motion, progress: Progress, time: float) -> None:
    progress.legs += 1
    progress.stalls = progress.stalls + 1 if time < _NEGLIGIBLE else 0
    if progress.stalls == _MAX_STALLS:
        motion.linear = Vec2(0.0, 0.0)
    if progress.stalls == _MAX_STALLS or progress.legs == MAX_BOUNCES:
        next_projectile(progress)


@inlined_kernel
def hit_tile(
    grid: GridView, swarm: ProjectileColumns, progress: Progress, face: Face, hits: Array[Hit]
) -> None:
    slot, hit = swarm.slots[progress.current], hits[progress.hit_count]
    motion, shot = swarm.motions[slot], swarm.shots[slot]
    hit.entity, hit.velocity = swarm.entities[progress.current], motion.linear
    hit.point, hit.normal = face.point, face.normal
    swarm.poses[slot].position = limited(face.stop, MAX_COORDINATE)
    progress.left *= 1.0 - face.time
    if rebound(motion, shot, hit.normal, progress):
        hit.target, hit.axis, hit.tile = grid.entity, face.axis, tile_at(grid, face.cell)
        hit.cell_x, hit.cell_y = face.cell
        hit.broke = shot.breaks_tiles and contains(grid, face.cell)
        if hit.broke:
            clear_tile(grid, face.cell)
        progress.hit_count += 1
    count_leg(motion, progress, face.time)


@inlined_kernel
def finish_leg(
    grids: Array[GridView],
    swarm: ProjectileColumns,
    progress: Progress,
    leg: Segment,
    hits: Array[Hit],
) -> None:
    slot, crossing = swarm.slots[progress.current], leg.crossing
    pose, shot = swarm.poses[slot], swarm.shots[slot]
    shot.home_grid = grids[leg.grid].entity if leg.grid >= 0 else 0
    shot.home_x, shot.home_y = crossing.cell
    if crossing.time > 1.0:
        pose.position = limited(leg_end(pose, swarm.motions[slot], progress), MAX_COORDINATE)
        next_projectile(progress)
    else:
        point, normal = contact(grids[leg.grid], leg.ray, crossing)
        face = Face(crossing.time, crossing.ahead, crossing.axis, point, normal, point)
        hit_tile(grids[leg.grid], swarm, progress, face, hits)


@inlined_kernel
def next_leg(swarm: ProjectileColumns, progress: Progress, hit_limit: int) -> bool:
    """Make ready for a leg. False once all projectiles are done, or at `hit_limit` hits."""
    while progress.current < len(swarm.slots) and progress.hit_count < hit_limit:
        if still_flying(swarm, progress.current):
            if progress.legs == 0:
                slot = swarm.slots[progress.current]
                _launch(swarm.poses[slot], swarm.motions[slot], swarm.shots[slot], progress)
            return True
        next_projectile(progress)
    return False


@entry
def fly(
    grids: Array[GridView],
    swarm: ProjectileColumns,
    state: Array[Progress],
    hits: Array[Hit],
    hit_limit: int,
    judged: bool,
) -> bool:
    """Move projectiles until all are done (False) or Python is needed (True).

    That is at `hit_limit` hits and, if `judged`, before each leg: see `aim` and `land`.
    """
    progress = state[0]
    while next_leg(swarm, progress, hit_limit) and not judged:
        finish_leg(grids, swarm, progress, first_blocked(grids, swarm, progress), hits)
    return progress.current < len(swarm.slots)


@entry
def aim(
    grids: Array[GridView], index: int, swarm: ProjectileColumns, state: Array[Progress]
) -> tuple[bool, Ray, Cell]:
    """The coming leg in one grid: whether it passes by, its ray and its first cell."""
    grid, slot = grids[index], swarm.slots[state[0].current]
    pose = swarm.poses[slot]
    ray = ray_between(grid, pose.position, leg_end(pose, swarm.motions[slot], state[0]))
    passes = misses(grid, ray) or not may_hit(swarm, slot, grid)
    return passes, ray, _starting_cell(grid, ray, swarm.shots[slot])


@entry
def land(
    grids: Array[GridView],
    swarm: ProjectileColumns,
    state: Array[Progress],
    leg: Segment,
    hits: Array[Hit],
) -> None:
    """End the coming leg as Python has judged it."""
    if still_flying(swarm, state[0].current):
        finish_leg(grids, swarm, state[0], leg, hits)
    else:
        next_projectile(state[0])
