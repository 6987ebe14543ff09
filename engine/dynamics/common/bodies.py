"""What the physics keeps for each body, and how a game's edits reach it."""

import math
from typing import NamedTuple

from ...geometry.store import Collider, Shapes
from ...jit import Array, Int32, Record, entry, kernel
from ...limits import MAX_INERTIA, MAX_MASS, MIN_INERTIA, MIN_MASS
from ...math.plane import ZERO, Motion, Pose, clamp, dot, length, rotate, rotation_of, stretch
from ...vector import Vec2
from .tuning import Tuning

DYNAMIC, STATIC, KINEMATIC = 0, 1, 2
UNCHANGED, MOVED, REPLACED = 0, 1, 2  # what an edit means for a body's contacts


class Settings(Record):
    """The layout of the RigidBody component."""

    kind: int
    density: float
    mass_override: float
    friction: float
    restitution: float
    rolling_resistance: float
    surface_speed: float
    linear_damping: float
    angular_damping: float
    gravity_scale: float
    force: Vec2
    torque: float
    fixed_rotation: bool
    bullet: bool
    one_way: bool
    asleep: bool  # written by the physics


class Body(Record):
    """By slot. What every contact reads each step comes first, to share cache lines."""

    center: Vec2  # of mass
    rotation: Vec2
    reach: float  # the bounding radius: from the centre to the furthest vertex
    travel: float  # the motion bound: the most that any point will move this step, unhindered
    row: Int32  # in the solver; 0 unless awake
    kind: Int32
    awake: bool
    bullet: bool
    one_way: bool
    sensor: bool
    several: bool  # compound: it has more than one part
    eased: bool  # it had a position correction in the last step
    sunk: bool  # deep in a static or kinematic body
    grid: Int32  # if it stands for a tile grid: which
    edit: Int32
    entity: int  # 0: the slot has no body
    angle: float
    local_center: Vec2
    shift: Vec2  # this and `turn`: the translation and rotation predicted for this step
    turn: float
    ease: Vec2  # the position correction for overlaps that its contacts began with
    last_ease: Vec2  # the position correction applied in the last step
    inverse_mass: float
    inverse_inertia: float
    extent: float  # `reach` with the radius
    thickness: float  # the inradius: from the middle of the thickest part to its nearest edge
    grip: float  # the square root of friction
    restitution: float
    rolling_resistance: float
    surface_speed: float
    scale: Vec2
    fitted_center: Vec2  # this and the next: its pose when its fat boxes were last computed
    fitted_rotation: Vec2
    leeway: float  # the boxes' margin: how far it may move from there and keep them
    first_leaf: Int32  # its parts in the broad phase
    leaf_count: Int32
    still_time: float
    island: Int32  # while asleep: the slot of one body of its island
    wakes: bool  # on that body: the island is to wake


class Columns(NamedTuple):
    """The components that bodies are read from and written to."""

    poses: Array[Pose]
    motions: Array[Motion]
    settings: Array[Settings]


@kernel
def mass_and_inertia(
    area: float, second_moments: Vec2, scale: Vec2, density: float, mass_override: float
) -> tuple[float, float]:
    """From a shape's moments before scaling. `density` is per square unit."""
    mass = mass_override if mass_override > 0 else density * area * abs(scale.x * scale.y)
    mass = clamp(mass, MIN_MASS, MAX_MASS)
    inertia = mass * dot(stretch(scale, scale), second_moments) / area
    return mass, clamp(inertia, MIN_INERTIA, MAX_INERTIA)


@kernel
def mass_of(collider: Collider, settings: Settings, metre: float) -> tuple[float, float]:
    """The mass and the moment of inertia."""
    density = settings.density / (metre * metre)
    return mass_and_inertia(
        collider.area, collider.second_moments, collider.scale, density, settings.mass_override
    )


@kernel
def wake(bodies: Array[Body], slot: int) -> bool:
    """Flag a body's island to wake. True if it was asleep, so that `update_awake_set` is due."""
    body = bodies[slot]
    body.still_time = 0.0
    if body.awake or body.kind != DYNAMIC or body.entity == 0:
        return False
    bodies[body.island].wakes = True
    return True


@kernel
def _set_extents(body: Body, shapes: Shapes, collider: Collider) -> None:
    body.scale, body.several = collider.scale, collider.part_count > 1
    body.local_center = stretch(collider.centroid, collider.scale)
    body.reach = body.extent = body.thickness = 0.0
    for index in range(collider.first_part, collider.first_part + collider.part_count):
        part = shapes.parts[index]
        core = shapes.local[part.first : part.end]
        center, inradius = ZERO, math.inf
        for vertex in core:
            center += vertex.point / len(core)
            body.reach = max(body.reach, length(vertex.point - body.local_center))
        for vertex in core:
            inradius = min(inradius, dot(vertex.point - center, vertex.normal))
        body.extent = max(body.extent, body.reach + part.radius)
        body.thickness = max(body.thickness, abs(inradius) + part.radius)


@kernel
def _apply_settings(body: Body, settings: Settings, collider: Collider, tuning: Tuning) -> None:
    body.kind, body.sensor = settings.kind, collider.sensor
    body.bullet, body.one_way = settings.bullet, settings.one_way
    body.grip, body.restitution = math.sqrt(settings.friction), settings.restitution
    body.rolling_resistance = settings.rolling_resistance
    body.surface_speed = settings.surface_speed
    body.inverse_mass = body.inverse_inertia = 0.0
    if body.kind == DYNAMIC:
        mass, inertia = mass_of(collider, settings, tuning.metre)
        body.inverse_mass = 1 / mass
        body.inverse_inertia = 0.0 if settings.fixed_rotation else 1 / inertia


@kernel
def _material(body: Body) -> tuple[float, float, float, float, bool]:
    return body.grip, body.restitution, body.surface_speed, body.rolling_resistance, body.one_way


@kernel
def _differ(a: Vec2, b: Vec2) -> bool:
    return a.x != b.x or a.y != b.y


@entry
def apply_edits(
    bodies: Array[Body],
    columns: Columns,
    shapes: Shapes,
    slots: Array[int],
    exists: Array[bool],
    tuning: Tuning,
) -> tuple[bool, bool]:
    """Read the game's edits.

    Says whether `update_awake_set` is due, and whether `invalidate_contacts` is.
    """
    awake_set_stale = contacts_stale = False
    for slot in slots:
        body, collider = bodies[slot], shapes.colliders[slot]
        pose, settings = columns.poses[slot], columns.settings[slot]
        had_contacts = body.entity != 0
        awake_set_stale |= wake(bodies, slot)
        if not exists[slot] or settings.kind != body.kind:
            body.edit = REPLACED
        if body.edit == REPLACED:
            body.entity = collider.entity if exists[slot] else 0
            body.awake, body.row, body.travel, body.shift, body.turn = False, 0, 0.0, ZERO, 0.0
            awake_set_stale = True
        if exists[slot]:
            reshaped = body.edit == REPLACED or _differ(body.scale, collider.scale)
            if reshaped:
                _set_extents(body, shapes, collider)
            rotation = rotation_of(pose.angle)
            center = pose.position + rotate(rotation, body.local_center)
            moved = reshaped or _differ(center, body.center) or pose.angle != body.angle
            material = _material(body)
            body.center, body.rotation, body.angle = center, rotation, pose.angle
            _apply_settings(body, settings, collider, tuning)
            if moved or material != _material(body):
                body.edit, body.leeway = max(body.edit, MOVED), -1.0
            motion = columns.motions[slot]
            moving = _differ(motion.linear, ZERO) or motion.angular != 0
            awake = body.kind == DYNAMIC or (body.kind == KINEMATIC and moving)
            if awake != body.awake:
                awake_set_stale = True
                if body.kind == KINEMATIC:
                    body.edit = max(body.edit, MOVED)
            body.awake, settings.asleep = awake, not awake
            if not awake:  # the solver uses up the forces on the rest
                settings.force, settings.torque = ZERO, 0.0
        contacts_stale |= had_contacts and body.edit != UNCHANGED
    return awake_set_stale, contacts_stale
