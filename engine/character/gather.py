"""The first stage of a step: make each character's CharacterCollider. It moves nothing."""

from typing import NamedTuple

from ..geometry.bvh import Box, around
from ..geometry.filters import may_meet
from ..geometry.separation import Core, bounds, furthest, place
from ..jit import Array, address_of, entry, kernel
from ..limits import MAX_POINTS
from ..math.plane import UNTURNED, ZERO, Pose, dot, left_of, length, rotate, rotation_of
from ..vector import Vec2
from .collider import ROUNDING, SLACK, CharacterCollider, Obstacle
from .obstacles import CharacterScene, gather_bodies, gather_tiles, vertices_used
from .state import CharacterRow, Setting, fill_defaults, take_off_speed


class CharacterColumns(NamedTuple):
    """Who is in the world."""

    slots: Array[int]  # of the characters
    walkers: Array[CharacterRow]  # this and `entities` are by slot
    entities: Array[int]
    placed: Array[int]  # the slots with a Transform, in id order


@kernel
def _slot_of(roll: CharacterColumns, entity: int) -> int:
    """-1 if the entity is gone."""
    low, high = 0, len(roll.placed)
    while low < high:
        middle = (low + high) >> 1
        if roll.entities[roll.placed[middle]] < entity:
            low = middle + 1
        else:
            high = middle
    found = low < len(roll.placed) and roll.entities[roll.placed[low]] == entity
    return roll.placed[low] if found else -1


@kernel
def _ride(poses: Array[Pose], roll: CharacterColumns, walker: CharacterRow, dt: float) -> Vec2:
    """How far the ground underfoot has moved since the last step, whoever moved it."""
    slot = _slot_of(roll, walker.ground)
    if slot < 0:
        return ZERO
    pose = poses[slot]
    foothold = pose.position + rotate(rotation_of(pose.angle), walker.anchor)
    return foothold - walker.foothold + walker.belt * dt


@kernel
def _round_off(core: Core, radius: float, least: float) -> float:
    """Give a sharp outline corners of radius `least`, at the same size. Returns its radius."""
    if radius >= least or len(core) < 3:
        return radius
    before = core[len(core) - 1].normal
    for vertex in core:
        mitre = (before + vertex.normal) / max(1 + dot(before, vertex.normal), 1e-3)
        vertex.point -= mitre * (least - radius)
        before = vertex.normal
    return least


@kernel
def _measure(
    figure: CharacterCollider, walker: CharacterRow, core: Core, radius: float, setting: Setting
) -> None:
    up = setting.up
    figure.up, figure.right = up, left_of(up) if up.y < 0 else -left_of(up)
    figure.gravity, figure.slack = setting.gravity * walker.gravity_scale, SLACK * setting.metre
    figure.corners, figure.radius = len(core), _round_off(core, radius, ROUNDING * setting.metre)
    box = bounds(core, figure.radius + figure.slack, UNTURNED, ZERO)
    figure.low, figure.high = Vec2(box.left, box.bottom), Vec2(box.right, box.top)
    figure.feet = dot(core[furthest(core, -up)].point, up) - figure.radius
    figure.level = rotation_of(walker.max_slope).x - 1e-6  # so that 45 degrees allows 45
    figure.step_height, figure.ground, figure.forced = walker.step_height, walker.ground, False
    figure.dropping = walker.drop_asked or walker.drop_left > setting.dt


@kernel
def _within_reach(
    figure: CharacterCollider, walker: CharacterRow, at: Vec2, velocity: Vec2, dt: float
) -> Box:
    """Holds the figure wherever this step can take it."""
    speed = length(velocity) + length(walker.carried) + abs(walker.run) + abs(walker.run_y)
    speed += take_off_speed(walker, figure.gravity) + figure.gravity * (1 + walker.fall_scale) * dt
    travel = length(figure.carry) + 2 * (walker.step_height + speed * dt / figure.level)
    size = length(figure.high - figure.low)  # half to hold it, and one to leave overlaps
    return around(at + (figure.low + figure.high) / 2, travel + 1.5 * size)


@entry
def gather(
    level: CharacterScene,
    roll: CharacterColumns,
    setting: Setting,
    figures: Array[CharacterCollider],
    obstacles: Array[Obstacle],
    vertices: Core,
) -> int:
    """Returns how many figures were made: there was not room for the next."""
    shapes, columns = level.shapes, level.columns
    for done in range(len(figures)):
        figure, slot = figures[done], roll.slots[done]
        walker, own, pose = roll.walkers[slot], shapes.colliders[slot], columns.poses[slot]
        figure.obstacles_address = address_of(obstacles)
        figure.vertices_address = address_of(vertices)
        figure.slot, figure.obstacle_count = slot, 0
        if len(vertices) < 2 * MAX_POINTS:
            return done
        part = shapes.parts[own.first_part]
        core = vertices[: part.end - part.first]
        place(shapes.local[part.first : part.end], rotation_of(pose.angle), ZERO, core)
        fill_defaults(walker, setting.metre)
        _measure(figure, walker, core, part.radius, setting)
        figure.carry = _ride(columns.poses, roll, walker, setting.dt)
        box = _within_reach(figure, walker, pose.position, columns.motions[slot].linear, setting.dt)
        if not (own.sensor or gather_bodies(level, figure, box, obstacles, vertices)):
            return done
        for grid in level.grids:
            meets = may_meet(own, grid) and not own.sensor
            if meets and not gather_tiles(grid, figure, box, obstacles, vertices):
                return done
        vertices = vertices[vertices_used(figure, obstacles) :]
        obstacles = obstacles[figure.obstacle_count :]
    return len(figures)
