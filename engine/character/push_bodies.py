"""What characters do to dynamic bodies: they change their velocities, for the physics to use."""

from ..dynamics.common.bodies import DYNAMIC, Columns, mass_of
from ..geometry.store import Collider
from ..jit import Array, entry, kernel
from ..math.plane import cross, dot, length, rotate, stretch
from ..vector import Vec2
from .cast import WALL_TILT, distance_to
from .collider import CharacterCollider, Obstacle, obstacle_at
from .state import CharacterRow, StepContext

_BAUMGARTE = 0.2  # the part of an overlap that a body is sent out of in one step


@kernel
def _clip_body_velocity(
    collider: CharacterCollider,
    obstacle: Obstacle,
    at: Vec2,
    velocity: Vec2,
    gravity: Vec2,
    dt: float,
) -> Vec2:
    """A body's velocity, less what would take it into the character in its next step."""
    nearest = distance_to(collider, obstacle, at)
    closing = dot(velocity, nearest.normal)
    if dot(nearest.normal, collider.up) < -WALL_TILT:  # it is overhead
        closing += max(dot(gravity, nearest.normal), 0.0) * dt
    allowed = max(nearest.distance + collider.slack, nearest.distance * _BAUMGARTE) / dt
    if nearest.distance < 0:  # what pushed the character into it will push again
        allowed += min(dot(collider.depenetration, nearest.normal), 0.0) / dt
    return velocity - nearest.normal * max(closing - allowed, 0.0)


@entry
def push_bodies(
    colliders: Array[CharacterCollider],
    characters: Array[CharacterRow],
    columns: Columns,
    shapes: Array[Collider],
    context: StepContext,
    touched: Array[bool],
) -> None:
    """Push, weigh on and block bodies, and flag the slots of those that it changes."""
    for collider in colliders:
        character = characters[collider.slot]
        at, dt = columns.poses[collider.slot].position, context.dt
        for index in range(collider.obstacle_count):
            body = obstacle_at(collider, index)
            if body.kind != DYNAMIC:
                continue
            shape, settings = shapes[body.slot], columns.settings[body.slot]
            mass, inertia = mass_of(shape, settings, context.metre)
            motion, wanted = columns.motions[body.slot], length(body.push_velocity)
            velocity = motion.linear
            if wanted > 0:
                share = min(character.push_force * dt / (mass * wanted), 1.0)
                velocity += body.push_velocity * share
                character.lean *= share
            if index == collider.ground_obstacle:
                # No more than the body's own weight: a lighter one would be driven into the floor.
                impulse = collider.up * (-collider.gravity * dt * min(character.mass, mass))
                center = rotate(body.rotation, stretch(shape.centroid, shape.scale))
                velocity += impulse / mass
                if not settings.fixed_rotation:
                    arm = character.foothold - body.origin - center
                    motion.angular += cross(arm, impulse) / inertia
            elif body.entity != character.ground and not body.one_way:
                gravity = context.body_gravity * settings.gravity_scale
                velocity = _clip_body_velocity(collider, body, at, velocity, gravity, dt)
            touched[body.slot] |= velocity.x != motion.linear.x or velocity.y != motion.linear.y
            motion.linear = velocity
