"""Every tolerance of the physics, in metres, and what goes wrong if it changes.

The method and most of the figures are those of Erin Catto's soft-step solver ("Solver2D", 2024,
and Box2D v3).
"""

import math
from typing import NamedTuple

from ..jit import kernel
from ..vector import Vec2

GRAVITY = 10.0  # m/s^2, unless a game says otherwise
SLOP = 0.005  # m. Too small to see, large enough to be above rounding noise.
NEAR = 4 * SLOP  # Contacts start this far out. Less, and resting ones flicker; more snags corners.
MARGIN = 0.1  # m. Room around a body in the broad phase. Less refits more; more makes idle pairs.
RECYCLE = 10 * SLOP  # How far a contact is reused. Without reuse, tall stacks sway and fall.
SAG = 3 * SLOP  # A contact that gives this much under its load grows stiffer,
STIFFENING = 3.0  # by this factor. Much more, and a heavy body on light ones rings and falls.
PUSH_SPEED = 3.0  # m/s. Overlap is undone no faster, so that nothing is flung.
BOUNCE_SPEED = 1.0  # m/s. Slower impacts do not bounce, or nothing bouncy would ever rest.
SLEEP_SPEED = 0.05  # m/s
SLEEP_TIME = 0.5  # s
CONTACT_HERTZ = 31.0  # Stiffer contacts sink less and jitter more.
CONTACT_DAMPING = 10.0
JOINT_HERTZ = 60.0
JOINT_DAMPING = 2.0


class Softness(NamedTuple):
    """A constraint that acts as a damped spring, whatever the masses."""

    bias_rate: float  # 1/s: speed asked for per unit of error
    mass_scale: float
    impulse_scale: float  # how much of the impulse so far leaks away


RIGID = Softness(0.0, 1.0, 0.0)


@kernel
def softness(hertz: float, damping_ratio: float, h: float) -> Softness:
    """Implicit Euler on `x'' + 2 zeta omega x' + omega^2 x = 0`, solved for the impulse."""
    omega = 2 * math.pi * hertz
    lead = 2 * damping_ratio + h * omega
    stiffness = h * omega * lead
    return Softness(omega / lead, stiffness / (1 + stiffness), 1 / (1 + stiffness))


class Tuning(NamedTuple):
    """The figures above, in one world's units and step."""

    dt: float
    h: float  # the length of a sub-step
    gravity: Vec2
    metre: float
    slop: float
    near: float
    margin: float
    recycle: float
    sag: float
    push_speed: float
    bounce_speed: float
    sleep_speed: float
    contact_hertz: float
    joint_hertz: float


def tuning_for(dt: float, substeps: int, gravity: Vec2, metre: float) -> Tuning:
    h = dt / substeps
    return Tuning(
        dt=dt,
        h=h,
        gravity=gravity,
        metre=metre,
        slop=SLOP * metre,
        near=NEAR * metre,
        margin=MARGIN * metre,
        recycle=RECYCLE * metre,
        sag=SAG * metre,
        push_speed=PUSH_SPEED * metre,
        bounce_speed=BOUNCE_SPEED * metre,
        sleep_speed=SLEEP_SPEED * metre,
        contact_hertz=min(CONTACT_HERTZ, 0.13 / h),  # a spring needs several sub-steps a period
        joint_hertz=min(JOINT_HERTZ, 0.25 / h),
    )
