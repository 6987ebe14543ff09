"""The time of impact of two moving shapes, by conservative advancement.

Each iteration measures the separation, and advances time by as much as cannot close it (Brian
Mirtich, "Impulse-based Dynamic Simulation of Rigid Body Systems", 1996). Without rotation, that is
Newton's method on a convex function, and ends in a few iterations.
"""

import math
from typing import NamedTuple

from ..jit import kernel
from ..math.plane import NO_ROTATION, dot, rotate, rotation_of, unrotate
from ..vector import Vec2
from .separation import Core, CoreSeparation, place, separation_of

_MAX_ITERATIONS = 64  # only a thin shape spinning close by needs more; it then counts as a hit


class Sweep(NamedTuple):
    """A motion at constant linear and angular velocity, from time 0 to time 1."""

    center: Vec2
    shift: Vec2
    angle: float
    rotation: Vec2  # of `angle`
    turn: float
    local_center: Vec2  # the point of the shape that is at `center`, and that it turns about
    reach: float  # from there to the furthest vertex


class TimeOfImpact(NamedTuple):
    time: float  # infinite if there is none
    normal: Vec2  # from a towards b, in the world
    point: Vec2  # on a's core, in a's frame


@kernel
def _rotation_at(sweep: Sweep, time: float) -> Vec2:
    turn = sweep.turn * time
    return sweep.rotation if turn == 0 else rotation_of(sweep.angle + turn)


@kernel
def separation_at(
    a: Core,
    sweep_a: Sweep,
    b: Core,
    sweep_b: Sweep,
    time: float,
    limit: float,
    bias: float,
    placed: Core,
) -> CoreSeparation:
    """`separation_of` at one moment, in a's frame. Leaves b in `placed`, as a sees it."""
    frame = _rotation_at(sweep_a, time)
    rotation = unrotate(frame, _rotation_at(sweep_b, time))
    between = sweep_b.center - sweep_a.center + (sweep_b.shift - sweep_a.shift) * time
    center = unrotate(frame, between) + sweep_a.local_center
    place(b, rotation, center - rotate(rotation, sweep_b.local_center), placed)
    return separation_of(a, placed, limit, bias)


@kernel
def time_of_impact(
    a: Core,
    sweep_a: Sweep,
    b: Core,
    sweep_b: Sweep,
    distance: float,
    tolerance: float,
    placed: Core,
) -> TimeOfImpact:
    """When the cores first come within `distance`, which may be negative."""
    angular_bound = abs(sweep_a.turn) * sweep_a.reach + abs(sweep_b.turn) * sweep_b.reach
    time, iterations, normal = 0.0, 0, NO_ROTATION
    while True:
        separation = separation_at(a, sweep_a, b, sweep_b, time, math.inf, 0.0, placed)
        # Cores that touch have no sure normal.
        if iterations == 0 or abs(separation.distance) > tolerance:
            normal = rotate(_rotation_at(sweep_a, time), separation.normal)
        iterations += 1
        if separation.distance <= distance + tolerance or iterations == _MAX_ITERATIONS:
            return TimeOfImpact(time, normal, separation.point)
        closing = angular_bound - dot(sweep_b.shift - sweep_a.shift, normal)
        if closing * (1 - time) < separation.distance - distance - tolerance:
            return TimeOfImpact(math.inf, normal, separation.point)
        time = min(time + (separation.distance - distance) / closing, 1.0)
