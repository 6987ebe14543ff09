"""What characters do to dynamic bodies: they change their velocities, for the physics to use."""

from ..dynamics.bodies import DYNAMIC, Columns, mass_of
from ..geometry.store import Collider
from ..jit import Array, entry, kernel
from ..math.plane import cross, dot, length, rotate, stretch
from ..vector import Vec2
from .cast import UPRIGHT, gap_to
from .collider import CharacterCollider, Obstacle, obstacle_at
from .state import CharacterRow, Setting

_EASE = 0.2  # the part of an overlap that a body is sent out of in one step


@kernel
def _fended_off(
    figure: CharacterCollider,
    obstacle: Obstacle,
    at: Vec2,
    velocity: Vec2,
    gravity: Vec2,
    dt: float,
) -> Vec2:
    """A body's velocity, less what would take it into the figure in its next step."""
    gap = gap_to(figure, obstacle, at)
    closing = dot(velocity, gap.normal)
    if dot(gap.normal, figure.up) < -UPRIGHT:  # it is overhead
        closing += max(dot(gravity, gap.normal), 0.0) * dt
    allowed = max(gap.rank + figure.slack, gap.rank * _EASE) / dt
    if gap.rank < 0:  # what pushed the figure into it will push again
        allowed += min(dot(figure.pushed, gap.normal), 0.0) / dt
    return velocity - gap.normal * max(closing - allowed, 0.0)


@entry
def push_bodies(
    figures: Array[CharacterCollider],
    walkers: Array[CharacterRow],
    columns: Columns,
    colliders: Array[Collider],
    setting: Setting,
    touched: Array[bool],
) -> None:
    """Push, weigh on and fend off bodies, and flag the slots of those that it changes."""
    for figure in figures:
        walker, at, dt = walkers[figure.slot], columns.poses[figure.slot].position, setting.dt
        for index in range(figure.obstacle_count):
            body = obstacle_at(figure, index)
            if body.kind != DYNAMIC:
                continue
            collider, settings = colliders[body.slot], columns.settings[body.slot]
            mass, inertia = mass_of(collider, settings, setting.metre)
            motion, wanted = columns.motions[body.slot], length(body.shove)
            velocity = motion.linear
            if wanted > 0:
                share = min(walker.push_force * dt / (mass * wanted), 1.0)
                velocity, walker.lean = velocity + body.shove * share, walker.lean * share
            if index == figure.underfoot:
                # No more than the body's own weight: a lighter one would be driven into the floor.
                impulse = figure.up * (-figure.gravity * dt * min(walker.mass, mass))
                center = rotate(body.rotation, stretch(collider.centroid, collider.scale))
                velocity += impulse / mass
                if not settings.fixed_rotation:
                    arm = walker.foothold - body.origin - center
                    motion.angular += cross(arm, impulse) / inertia
            elif body.entity != walker.ground and not body.one_way:
                gravity = setting.body_gravity * settings.gravity_scale
                velocity = _fended_off(figure, body, at, velocity, gravity, dt)
            touched[body.slot] |= velocity.x != motion.linear.x or velocity.y != motion.linear.y
            motion.linear = velocity
