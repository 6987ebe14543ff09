"""The awake bodies as the solver holds them: compact float32 rows, relative to the step's start.

Row 0 stands for every body that does not move.
"""

from typing import NamedTuple

from ..jit import Array, Float32, Record, Vec32, entry, kernel
from ..limits import MAX_ANGLE, MAX_COORDINATE, MAX_SPEED
from ..math.plane import UNTURNED, ZERO, length, rotate, rotation_of
from ..vector import Vec2
from .bodies import DYNAMIC, Body, Columns
from .pairs import spread
from .tuning import SLEEP_TIME, Tuning

_SMALL_TURN = 0.1  # radians; up to here, two terms of each series are exact to float32


class Speed(Record):
    linear: Vec32
    angular: Float32
    unused: Float32


class Drift(Record):
    """The motion so far this step."""

    shift: Vec32
    rotation: Vec32


class Inertia(Record):
    inverse_mass: Float32
    inverse_inertia: Float32
    kick: Vec32  # what gravity and forces add to the velocity in one sub-step


class Progress(Record):
    """What only integration reads."""

    shift: Vec2
    turn: float
    spin_kick: float
    linear_drag: float  # the fraction of the velocity that one sub-step keeps
    angular_drag: float
    runaway: bool


class Awake(NamedTuple):
    speeds: Array[Speed]
    drifts: Array[Drift]
    inertias: Array[Inertia]
    progress: Array[Progress]


@kernel
def _within(v: Vec2, limit: float) -> bool:
    return abs(v.x) <= limit and abs(v.y) <= limit  # false for NaN


@entry
def begin(
    awake: Awake, bodies: Array[Body], columns: Columns, slots: Array[int], tuning: Tuning
) -> None:
    """Fill the rows from the components, and use up the forces."""
    h = tuning.h
    awake.speeds[0].linear, awake.speeds[0].angular = ZERO, 0.0
    awake.drifts[0].rotation = UNTURNED
    for slot in slots:
        body, motion, settings = bodies[slot], columns.motions[slot], columns.settings[slot]
        speed, drift = awake.speeds[body.row], awake.drifts[body.row]
        inertia, progress = awake.inertias[body.row], awake.progress[body.row]
        dynamic = body.kind == DYNAMIC
        kick = (
            tuning.gravity * (settings.gravity_scale * dynamic) + settings.force * body.inverse_mass
        ) * h
        spin_kick = settings.torque * body.inverse_inertia * h
        progress.runaway = not (_within(kick, MAX_SPEED) and abs(spin_kick) <= MAX_SPEED)
        inertia.kick, progress.spin_kick = (ZERO, 0.0) if progress.runaway else (kick, spin_kick)
        inertia.inverse_mass, inertia.inverse_inertia = body.inverse_mass, body.inverse_inertia
        speed.linear = motion.linear
        speed.angular = 0.0 if dynamic and settings.fixed_rotation else motion.angular
        drift.shift, drift.rotation, progress.shift, progress.turn = ZERO, UNTURNED, ZERO, 0.0
        progress.linear_drag = 1 / (1 + h * settings.linear_damping * dynamic)
        progress.angular_drag = 1 / (1 + h * settings.angular_damping * dynamic)
        settings.force, settings.torque = ZERO, 0.0


@kernel
def accelerate(awake: Awake) -> None:
    for row in range(1, len(awake.speeds)):
        speed, progress = awake.speeds[row], awake.progress[row]
        speed.linear = speed.linear * progress.linear_drag + awake.inertias[row].kick
        speed.angular = speed.angular * progress.angular_drag + progress.spin_kick


@kernel
def advance(awake: Awake, h: float) -> None:
    spinning = False
    for row in range(1, len(awake.speeds)):
        speed, drift, progress = awake.speeds[row], awake.drifts[row], awake.progress[row]
        shift, turn = progress.shift + speed.linear * h, progress.turn + speed.angular * h
        square = turn * turn
        progress.shift, progress.turn, drift.shift = shift, turn, shift
        drift.rotation = Vec2(1 - square * (0.5 - square * (1 / 24)), turn * (1 - square * (1 / 6)))
        spinning |= abs(turn) > _SMALL_TURN
    for row in range(1, len(awake.speeds) if spinning else 1):
        if abs(awake.progress[row].turn) > _SMALL_TURN:
            awake.drifts[row].rotation = rotation_of(awake.progress[row].turn)


@entry
def finish(
    awake: Awake, bodies: Array[Body], columns: Columns, slots: Array[int], tuning: Tuning
) -> tuple[bool, int]:
    """Write the step's result to the components.

    Says whether any body is ready to sleep, and the slot of one that went past the limits (or
    -1). Such a body is left where it was, and stopped.
    """
    sleepy, runaway, half_rate = False, -1, 0.5 / tuning.dt
    for slot in slots:
        body, pose, motion = bodies[slot], columns.poses[slot], columns.motions[slot]
        speed, progress = awake.speeds[body.row], awake.progress[body.row]
        angle = body.angle + progress.turn
        rotation = rotation_of(angle)
        position = body.center + progress.shift - rotate(rotation, body.local_center)
        placed = _within(position, MAX_COORDINATE) and abs(angle) <= MAX_ANGLE
        paced = _within(speed.linear, MAX_SPEED) and abs(speed.angular) <= MAX_SPEED
        if progress.runaway or not (placed and paced):
            motion.linear, motion.angular, runaway = ZERO, 0.0, slot
            continue
        pose.position, pose.angle = position, angle
        # From the position, so that the components alone say exactly where the body is.
        body.center = position + rotate(rotation, body.local_center)
        body.rotation, body.angle = rotation, angle
        if body.kind == DYNAMIC:
            motion.linear, motion.angular = speed.linear, speed.angular
            moving = length(motion.linear) + abs(motion.angular) * body.extent
            # A body being pushed out of another moves, though it has no velocity.
            pushed = (spread(progress.shift) + abs(progress.turn) * body.extent) * half_rate
            still = max(moving, pushed) < tuning.sleep_speed
            body.still_time = body.still_time + tuning.dt if still else 0.0
            sleepy |= body.still_time >= SLEEP_TIME
    return sleepy, runaway
