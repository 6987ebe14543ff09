"""What a character does to dynamic bodies. It changes their velocities, for the physics to use."""

from ..dynamics.bodies import DYNAMIC, mass_and_inertia
from ..geometry.plane import cross, dot, rotate, rotation_of, stretch
from ..jit import Array, kernel
from ..vector import Vec2
from .casting import UPRIGHT, Figure, Stop, gap_to, is_one_way
from .state import Setting, Walker
from .surroundings import Level

_EASE = 0.2  # the part of an overlap that a body is sent out of in one step


@kernel
def _mass_of(level: Level, slot: int, metre: float) -> tuple[float, float]:
    collider, settings = level.shapes.colliders[slot], level.columns.settings[slot]
    density = settings.density / (metre * metre)
    return mass_and_inertia(
        collider.area, collider.spread, collider.scale, density, settings.mass_override
    )


@kernel
def push(
    level: Level, slot: int, normal: Vec2, velocity: Vec2, force: float, setting: Setting
) -> None:
    """Bring a body up to `velocity` against `normal`, as far as `force` can."""
    motion = level.columns.motions[slot]
    most = force * setting.dt / _mass_of(level, slot, setting.metre)[0]
    motion.linear -= normal * min(max(dot(motion.linear - velocity, normal), 0.0), most)


@kernel
def weigh_on(level: Level, slot: int, stop: Stop, walker: Walker, setting: Setting) -> None:
    """The weight is at most the body's own, as the physics cannot see what holds a light one up."""
    mass, inertia = _mass_of(level, slot, setting.metre)
    pose, motion = level.columns.poses[slot], level.columns.motions[slot]
    centroid = stretch(level.shapes.colliders[slot].centroid, pose.scale)
    arm = stop.point - pose.position - rotate(rotation_of(pose.angle), centroid)
    impulse = setting.up * (-setting.gravity * setting.dt * min(walker.mass, mass))
    motion.linear += impulse / mass
    if not level.columns.settings[slot].fixed_rotation:
        motion.angular += cross(arm, impulse) / inertia


@kernel
def fend_off(
    level: Level, figure: Figure, at: Vec2, ground: int, setting: Setting, touched: Array[bool]
) -> None:
    """Slow each body that would enter the figure in its next step, so that it stops short."""
    for obstacle in figure.obstacles:
        if obstacle.kind != DYNAMIC or obstacle.entity == ground or is_one_way(obstacle):
            continue
        gap, motion = gap_to(figure, obstacle, at), level.columns.motions[obstacle.slot]
        scale = level.columns.settings[obstacle.slot].gravity_scale
        fall = dot(setting.body_gravity, gap.normal) * scale * setting.dt
        overhead = dot(gap.normal, figure.up) < -UPRIGHT
        closing = dot(motion.linear, gap.normal) + max(fall, 0.0) * overhead
        allowed = max(gap.rank + figure.slack, gap.rank * _EASE) / setting.dt
        if closing > allowed:
            motion.linear -= gap.normal * (closing - allowed)
            touched[obstacle.slot] = True
