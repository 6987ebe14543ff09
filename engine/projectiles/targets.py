"""Shapes and bodies as a projectile meets them.

The projectile is cast as a tiny circle. So it slides over the join of two flush shapes, cannot
slip down it, and stays on its own side of a chain.
"""

import math
from typing import NamedTuple

from ..dynamics.bodies import DYNAMIC, STATIC, Settings, mass_of
from ..geometry.bvh import around
from ..geometry.bvh_traversal import Traversal, begin, next_item
from ..geometry.query import Scene
from ..geometry.separation import Core
from ..geometry.shape_cast import Piece, Reading, distance_to, steady, time_to, tolerance_at
from ..geometry.store import Part
from ..grid.faces import LEAN
from ..jit import Array, kernel
from ..limits import MAX_SPEED
from ..math.plane import (
    ZERO,
    Motion,
    clamp,
    cross,
    dot,
    left_of,
    length,
    limited,
    rotate,
    rotation_of,
    stretch,
)
from ..vector import Vec2
from .step import Progress, ProjectileColumns, leg_end, may_hit

_RADIUS = 1e-6  # metres
_SKIN = 0.01  # metres; a body may jostle this far over a projectile and still hold it up


class Targets(NamedTuple):
    scene: Scene
    origin: Core  # one vertex, at (0, 0)
    has_body: Array[bool]  # this and the next two go by slot
    settings: Array[Settings]
    drifts: Array[Motion]  # the motions before any projectile changed them
    metre: float


class Blow(NamedTuple):
    time: float  # infinite if there is none
    slot: int
    point: Vec2  # on the shape, where that is now
    normal: Vec2
    lag: Vec2  # from there to where that point was at `time`
    radius: float


NO_BLOW = Blow(math.inf, 0, ZERO, ZERO, ZERO, 0.0)


@kernel
def _arm(targets: Targets, swarm: ProjectileColumns, slot: int, point: Vec2) -> Vec2:
    """To `point` from what the shape turns about."""
    pose, centroid = swarm.poses[slot], targets.scene.shapes.colliders[slot].centroid
    center = stretch(centroid, pose.scale) if targets.has_body[slot] else ZERO
    return point - pose.position - rotate(rotation_of(pose.angle), center)


@kernel
def surface_velocity(
    targets: Targets, swarm: ProjectileColumns, motion: Motion, slot: int, point: Vec2, normal: Vec2
) -> Vec2:
    """Leaving out any spin along the surface, which a point without friction cannot feel."""
    is_static = targets.has_body[slot] and targets.settings[slot].kind == STATIC
    if is_static or not swarm.has_motion[slot]:
        return ZERO
    return motion.linear + normal * (
        motion.angular * cross(_arm(targets, swarm, slot, point), normal)
    )


@kernel
def _gap(targets: Targets, part: Part, point: Vec2, radius: float) -> Reading:
    target = Piece(targets.scene.shapes.placed[part.first : part.end], part.radius)
    probe, path = Piece(targets.origin, radius), steady(point, ZERO)
    return distance_to(target, probe, path, targets.scene.placed)


@kernel
def _holds(targets: Targets, slot: int, point: Vec2, skin: float) -> bool:
    """Whether a point is well inside any part of a shape."""
    shapes = targets.scene.shapes
    collider = shapes.colliders[slot]
    for part in shapes.parts[collider.first_part : collider.first_part + collider.part_count]:
        if part.linked:
            break
        if _gap(targets, part, point, 0.0).rank < -skin:
            return True
    return False


@kernel
def _lets_through(targets: Targets, swarm: ProjectileColumns, slot: int, normal: Vec2) -> bool:
    if not (targets.has_body[slot] and targets.settings[slot].one_way):
        return False
    return dot(normal, left_of(rotation_of(swarm.poses[slot].angle))) <= LEAN


@kernel
def _meet(
    targets: Targets, swarm: ProjectileColumns, progress: Progress, item: int, radius: float
) -> Blow:
    """The leg is followed as the part sees it, or one that came on would swallow projectiles."""
    part = targets.scene.shapes.parts[item]
    own, slot = swarm.slots[progress.current], part.slot + 0  # widened, to match NO_BLOW
    start, end = swarm.poses[own].position, leg_end(swarm.poses[own], swarm.motions[own], progress)
    again = swarm.shots[own].last_struck == swarm.owners[slot]
    motion = swarm.motions[slot] if again else targets.drifts[slot]
    _, nearest, normal = _gap(targets, part, start, radius)
    stride = surface_velocity(targets, swarm, motion, slot, nearest, normal) * progress.dt
    carry, skin = stride * progress.left, _SKIN * targets.metre + length(stride) * again
    target = Piece(targets.scene.shapes.placed[part.first : part.end], part.radius)
    path = steady(start + carry, end - start - carry)
    time, point, normal = time_to(target, Piece(targets.origin, radius), path, targets.scene.placed)
    if time == 0:
        _, point, normal = _gap(targets, part, path.center, radius)
    if time > 1 or -dot(path.shift, normal) <= tolerance_at(start, path.shift):
        return NO_BLOW
    if _lets_through(targets, swarm, slot, normal) or _holds(targets, slot, path.center, skin):
        return NO_BLOW
    return Blow(time, slot, point, normal, carry * (time - 1), radius)


@kernel
def first_blow(
    targets: Targets, swarm: ProjectileColumns, progress: Progress, until: float
) -> Blow:
    """The first shape on the current projectile's leg. Ties go to the lower entity."""
    scene, own, best = targets.scene, swarm.slots[progress.current], NO_BLOW
    start = swarm.poses[own].position
    shift = leg_end(swarm.poses[own], swarm.motions[own], progress) - start
    radius = max(_RADIUS * targets.metre, 100 * tolerance_at(start, shift))
    course, height = (
        Traversal(around(start, _SKIN * targets.metre + radius), shift, True),
        begin(scene.stack),
    )
    while True:
        item, height = next_item(scene.tree, course, until, scene.stack, height)
        if item < 0:
            return best
        part = scene.shapes.parts[item]
        collider = scene.shapes.colliders[part.slot]
        if collider.sensor or swarm.has_shot[part.slot]:
            continue
        if may_hit(swarm, own, collider):
            blow = _meet(targets, swarm, progress, item, radius)
            if (blow.time, collider.entity) < (best.time, swarm.owners[best.slot]):
                best, until = blow, min(until, blow.time)


@kernel
def push(
    targets: Targets, swarm: ProjectileColumns, blow: Blow, mass: float, change: float
) -> float:
    """Give a body its part of a `change` in parting speed, and return the projectile's part."""
    slot = blow.slot
    settings, collider = targets.settings[slot], targets.scene.shapes.colliders[slot]
    if not (mass and targets.has_body[slot] and swarm.has_motion[slot]):
        return change
    if settings.kind != DYNAMIC or collider.area == 0:
        return change
    body_mass, inertia = mass_of(collider, settings, targets.metre)
    lever = cross(_arm(targets, swarm, slot, blow.point), blow.normal)
    turning = 0.0 if settings.fixed_rotation else lever / inertia
    impulse, motion = change / (1 / mass + 1 / body_mass + lever * turning), swarm.motions[slot]
    motion.linear = limited(motion.linear - blow.normal * (impulse / body_mass), MAX_SPEED)
    motion.angular = clamp(motion.angular - impulse * turning, -MAX_SPEED, MAX_SPEED)
    return impulse / mass
