"""One step of every character: ride, come clear, steer, slide, find the ground, shove."""

from typing import NamedTuple

from ..dynamics.bodies import DYNAMIC
from ..geometry.plane import (
    UNTURNED,
    ZERO,
    clamp,
    dot,
    left_of,
    length,
    rotate,
    rotation_of,
    unrotate,
)
from ..geometry.separation import Core, bounds, furthest, place
from ..geometry.tree import padded
from ..jit import Array, entry, kernel
from ..limits import MAX_COORDINATE, MAX_SPEED
from ..vector import Vec2
from .casting import ROUNDING, SLACK, Figure, Stop
from .shoving import fend_off, push, weigh_on
from .sliding import (
    NOBODY,
    along,
    come_clear,
    find_ground,
    glide,
    nothing,
    over,
    steepness,
    stride,
)
from .state import (
    Setting,
    Walker,
    after_falling,
    after_jumping,
    fill_defaults,
    steered,
    take_off_speed,
)
from .surroundings import Level, Obstacle, gather


class Scratch(NamedTuple):
    obstacles: Array[Obstacle]
    vertices: Core
    core: Core
    placed: Core
    touched: Array[bool]  # by slot: the bodies whose velocities were changed


class Roll(NamedTuple):
    """Who is in the world."""

    walkers: Array[Walker]  # this and `entities` are by slot
    entities: Array[int]
    placed: Array[int]  # the slots with a Transform, in id order


@kernel
def _slot_of(roll: Roll, entity: int) -> int:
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
def _ride(level: Level, roll: Roll, walker: Walker, dt: float) -> Vec2:
    """How far the ground underfoot has moved since the last step, whoever moved it."""
    slot = _slot_of(roll, walker.ground)
    if slot < 0:
        return ZERO
    pose = level.columns.poses[slot]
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
def _stand(level: Level, figure: Figure, walker: Walker, stop: Stop) -> None:
    obstacle = figure.obstacles[stop.index]
    pose = level.columns.poses[obstacle.slot]
    rotation = rotation_of(pose.angle)
    walker.ground, walker.ground_normal = obstacle.entity, stop.normal
    walker.anchor = unrotate(rotation, stop.point - pose.position)
    walker.foothold = pose.position + rotate(rotation, walker.anchor)
    walker.belt = left_of(stop.normal) * -obstacle.surface_speed


@kernel
def _stopped(
    level: Level,
    figure: Figure,
    walker: Walker,
    stop: Stop,
    velocity: Vec2,
    setting: Setting,
    touched: Array[bool],
) -> Vec2:
    """What is left of `velocity` after meeting a surface. A body there is pushed."""
    if stop.index < 0:
        return velocity
    obstacle, giving = figure.obstacles[stop.index], 0.0
    if obstacle.kind == DYNAMIC:
        giving = min(dot(obstacle.velocity, stop.normal), 0.0)
        push(level, obstacle.slot, stop.normal, velocity, walker.push_force, setting)
        touched[obstacle.slot] = True
    return velocity - stop.normal * min(dot(velocity, stop.normal) - giving, 0.0)


@kernel
def _side(figure: Figure, wall: Stop) -> int:
    leftward = dot(wall.normal, left_of(figure.up))
    return int(leftward > 0.5) - int(leftward < -0.5)


@kernel
def _bounded(v: Vec2, limit: float) -> Vec2:
    return Vec2(clamp(v.x, -limit, limit), clamp(v.y, -limit, limit))


@entry
def walk(level: Level, roll: Roll, slots: Array[int], setting: Setting, scratch: Scratch) -> int:
    """Step the characters in `slots`. Returns how many: the next one needs more scratch space."""
    dt, up, slack, touched = setting.dt, setting.up, SLACK * setting.metre, scratch.touched
    for done in range(len(slots)):
        slot = slots[done]
        walker, collider = roll.walkers[slot], level.shapes.colliders[slot]
        pose, motion = level.columns.poses[slot], level.columns.motions[slot]
        fill_defaults(walker, setting.metre)
        gravity, carry = setting.gravity * walker.gravity_scale, _ride(level, roll, walker, dt)
        part = level.shapes.parts[collider.first_part]
        core = scratch.core[: part.end - part.first]
        place(level.shapes.local[part.first : part.end], rotation_of(pose.angle), ZERO, core)
        radius = _round_off(core, part.radius, ROUNDING * setting.metre)
        box = bounds(core, radius + slack, UNTURNED, ZERO)
        low, high = Vec2(box.left, box.bottom), Vec2(box.right, box.top)
        flat = rotation_of(walker.max_slope).x - 1e-6
        speed = length(motion.linear) + length(walker.carried) + abs(walker.run) + abs(walker.run_y)
        speed += take_off_speed(walker, gravity) + gravity * (1 + walker.fall_scale) * dt
        reach = length(carry) + length(high - low) + 2 * (walker.step_height + speed * dt / flat)
        around = padded(bounds(core, radius, UNTURNED, pose.position), reach)
        count = gather(level, slot, around, scratch.obstacles, scratch.vertices)
        if count < 0:
            return done
        figure = Figure(
            core,
            radius,
            low,
            high,
            dot(core[furthest(core, -up)].point, up) - radius,
            up,
            flat,
            walker.step_height,
            slack,
            walker.drop_asked or walker.drop_left > dt,
            scratch.obstacles[:count],
            scratch.vertices,
            scratch.placed[: len(core)],
        )
        at, velocity = pose.position, motion.linear - walker.carried
        if carry.x != 0 or carry.y != 0:
            at = glide(figure, at, carry, walker.ground).at
        at, walker.crushed = come_clear(figure, at, motion.linear, walker.ground, dt)

        right, drift = -left_of(up), carry / dt if walker.ground else walker.carried
        if gravity > 0 and dot(velocity, up) > slack:
            walker.ground, walker.coyote_left = walker.ground * walker.jump_asked, 0.0
        own = steered(walker, unrotate(right, velocity), gravity == 0, dt)
        rise = after_jumping(walker, own.y, gravity, dt)
        grounded = walker.ground != 0 and gravity > 0 and not walker.jumped
        ground = nothing()
        if gravity == 0:
            velocity, drift = rotate(right, own), ZERO
            slide = glide(figure, at, velocity * dt, NOBODY)
            velocity = _stopped(level, figure, walker, slide.ceiling, velocity, setting, touched)
            velocity = _stopped(level, figure, walker, slide.wall, velocity, setting, touched)
            at = slide.at
        else:
            if grounded:
                shift, rise = over(figure, right * (own.x * dt), walker.ground_normal), 0.0
            else:
                if walker.ground:  # a rising lift adds to a jump; a sinking one takes nothing
                    rise += max(dot(drift, up), 0.0)
                before, rise = rise, after_falling(walker, rise, gravity, dt)
                drift = along(drift, up)
                shift = rotate(right, Vec2(own.x, (before + rise) / 2)) * dt
                if not walker.ground:
                    shift += drift * dt
            slide = stride(figure, at, shift, grounded)
            velocity, at = rotate(right, Vec2(own.x, rise)), slide.at
            left = _stopped(level, figure, walker, slide.ceiling, velocity, setting, touched)
            rise = max(dot(left, up), min(rise, 0.0))
            if slide.wall.index >= 0:
                facing = right * (1.0 if dot(slide.wall.normal, right) > 0 else -1.0)
                wall = Stop(0.0, slide.wall.index, ZERO, facing, False)
                left = _stopped(level, figure, walker, wall, left, setting, touched)
                if not grounded and dot(drift, facing) < 0:
                    drift = ZERO
            if grounded or rise <= 0:
                depth = 100 * slack
                if grounded or slide.landed:
                    depth += walker.step_height + 2 * abs(own.x) * dt * steepness(figure)
                ground = find_ground(figure, at, depth)
                if ground.footing and depth * ground.fraction > slack / 4:
                    at -= up * (depth * ground.fraction)
            if ground.footing:
                rise = 0.0
                if not grounded:
                    drift = ZERO
            elif grounded:
                rise, drift = dot(drift, up), along(drift, up)
            velocity = along(left, up) + up * rise
        walker.ground, walker.ground_normal, walker.belt = 0, ZERO, ZERO
        if ground.footing:
            _stand(level, figure, walker, ground)
            below = figure.obstacles[ground.index]
            if below.kind == DYNAMIC and walker.mass > 0:
                weigh_on(level, below.slot, ground, walker, setting)
                touched[below.slot] = True
        fend_off(level, figure, at, walker.ground, setting, touched)
        walker.wall, walker.carried = _side(figure, slide.wall), _bounded(drift, MAX_SPEED)
        pose.position = _bounded(at, MAX_COORDINATE)
        motion.linear = _bounded(velocity + drift, MAX_SPEED)
    return len(slots)
