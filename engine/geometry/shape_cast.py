"""Distance and shape cast, between one convex piece of the world and one piece of a probe.

A cast shape must be able to slide along a floor and over its joins, so it hits only what it would
sink into. A ray or a line has no width to be stopped by, and would slip down the join between
two flush shapes, so it hits whatever it touches.
"""

import math
from typing import NamedTuple

from ..jit import kernel
from ..math.plane import NO_ROTATION, ZERO, dot, length
from ..vector import Vec2
from .separation import TOUCHING, Core
from .time_of_impact import Sweep, separation_at, time_of_impact

_ROUNDING = 2e-15  # about ten float64 steps, as a fraction of the largest coordinate
_CLEAR = 1000  # tolerances: this far along, it is plain which side of a surface a ray is on
_MAX_ITERATIONS = 32  # each at least halves the way to the deepest point


class Piece(NamedTuple):
    core: Core
    radius: float


class DistanceResult(NamedTuple):
    distance: float  # negative when they overlap
    point: Vec2  # on the target
    normal: Vec2  # out of the target


class CastResult(NamedTuple):
    fraction: float  # of the way; infinite for a miss
    point: Vec2  # on the target
    normal: Vec2  # out of the target


@kernel
def tolerance_at(position: Vec2, shift: Vec2) -> float:
    """Gaps smaller than this cannot be told from none."""
    return max(TOUCHING, _ROUNDING * (length(position) + length(shift)))


@kernel
def linear_sweep(start: Vec2, shift: Vec2) -> Sweep:
    return Sweep(start, shift, 0.0, NO_ROTATION, 0.0, ZERO, 0.0)


@kernel
def _distance_at(
    target: Piece, probe: Piece, sweep: Sweep, time: float, placed: Core
) -> DistanceResult:
    """Between the outlines rather than the cores."""
    at_rest = linear_sweep(ZERO, ZERO)
    cores = separation_at(target.core, at_rest, probe.core, sweep, time, math.inf, 0.0, placed)
    distance = cores.distance - (target.radius + probe.radius)
    return DistanceResult(distance, cores.point + cores.normal * target.radius, cores.normal)


@kernel
def _penetrates(
    target: Piece, probe: Piece, sweep: Sweep, time: float, tolerance: float, placed: Core
) -> bool:
    """Whether a probe that touches at `time` would go deeper, by Newton's method."""
    for _ in range(_MAX_ITERATIONS):
        result = _distance_at(target, probe, sweep, time, placed)
        if result.distance < -3 * tolerance:
            break
        closing = -dot(sweep.shift, result.normal)
        if closing <= tolerance:
            return False
        time += (result.distance + 4 * tolerance) / closing
    return True


@kernel
def _leaves(target: Piece, probe: Piece, sweep: Sweep, tolerance: float, placed: Core) -> bool:
    """Whether a thin probe that starts out touching moves away."""
    time = _CLEAR * tolerance / max(length(sweep.shift), tolerance)
    return dot(sweep.shift, _distance_at(target, probe, sweep, time, placed).normal) > tolerance


@kernel
def shape_distance(target: Piece, probe: Piece, sweep: Sweep, placed: Core) -> DistanceResult:
    """From the start of `sweep`. `placed` is scratch space, as long as the probe's core."""
    return _distance_at(target, probe, sweep, 0.0, placed)


@kernel
def shape_cast(target: Piece, probe: Piece, sweep: Sweep, placed: Core) -> CastResult:
    """A probe that starts inside hits at once, at its own deepest point."""
    distance, point, normal = shape_distance(target, probe, sweep, placed)
    tolerance = max(
        tolerance_at(target.core[0].point, sweep.shift), tolerance_at(placed[0].point, sweep.shift)
    )
    if distance < -2 * tolerance:
        return CastResult(0.0, point + normal * distance, normal)
    time, touching = 0.0, distance <= 2 * tolerance
    if not touching:
        radii, still = target.radius + probe.radius, linear_sweep(ZERO, ZERO)
        impact = time_of_impact(target.core, still, probe.core, sweep, radii, tolerance, placed)
        time, normal = impact.time, impact.normal
        point = impact.point + normal * target.radius
    if probe.radius == 0 and len(probe.core) <= 2:
        hits = not (touching and _leaves(target, probe, sweep, tolerance, placed))
    else:
        hits = time <= 1 and _penetrates(target, probe, sweep, time, tolerance, placed)
    return CastResult(time if hits else math.inf, point, normal)
