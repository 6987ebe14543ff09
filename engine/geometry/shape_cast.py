"""One convex piece of the world against one piece of a probe: how far, or how soon.

A cast shape must be able to slide along a floor and over its joins, so it hits only what it would
sink into. A ray or a line has no width to be stopped by, and would slip down the join between
two flush shapes, so it hits whatever it touches.
"""

import math
from typing import NamedTuple

from ..jit import kernel
from ..math.plane import UNTURNED, ZERO, dot, length
from ..vector import Vec2
from .separation import TOUCHING, Core, Gap
from .time_of_impact import Path, first_impact, gap_at

_ROUNDING = 2e-15  # about ten float64 steps, as a fraction of the largest coordinate
_CLEAR = 1000  # tolerances: this far along, it is plain which side of a surface a ray is on
_MOST_ROUNDS = 32  # a round at least halves the way to the deepest point


class Piece(NamedTuple):
    core: Core
    radius: float


class Reading(NamedTuple):
    rank: float  # a distance, or a fraction of the way: infinite for a miss
    point: Vec2  # on the target
    normal: Vec2  # out of the target


@kernel
def tolerance_at(place: Vec2, shift: Vec2) -> float:
    """Gaps smaller than this cannot be told from none."""
    return max(TOUCHING, _ROUNDING * (length(place) + length(shift)))


@kernel
def steady(start: Vec2, shift: Vec2) -> Path:
    return Path(start, shift, 0.0, UNTURNED, 0.0, ZERO, 0.0)


@kernel
def _gap(target: Piece, probe: Piece, path: Path, time: float, placed: Core) -> Gap:
    """Interpolation the outlines rather than the cores."""
    gap = gap_at(target.core, steady(ZERO, ZERO), probe.core, path, time, math.inf, 0.0, placed)
    distance = gap.distance - (target.radius + probe.radius)
    return Gap(distance, gap.normal, gap.point + gap.normal * target.radius, -1, False)


@kernel
def _sinks_in(
    target: Piece, probe: Piece, path: Path, time: float, tolerance: float, placed: Core
) -> bool:
    """Whether a probe that touches at `time` would go deeper, by Newton's method."""
    for _ in range(_MOST_ROUNDS):
        gap = _gap(target, probe, path, time, placed)
        if gap.distance < -3 * tolerance:
            break
        closing = -dot(path.shift, gap.normal)
        if closing <= tolerance:
            return False
        time += (gap.distance + 4 * tolerance) / closing
    return True


@kernel
def _leaves(target: Piece, probe: Piece, path: Path, tolerance: float, placed: Core) -> bool:
    """Whether a thin probe that starts out touching moves away."""
    time = _CLEAR * tolerance / max(length(path.shift), tolerance)
    return dot(path.shift, _gap(target, probe, path, time, placed).normal) > tolerance


@kernel
def distance_to(target: Piece, probe: Piece, path: Path, placed: Core) -> Reading:
    """From the start of `path`. `placed` is scratch space, as long as the probe's core."""
    gap = _gap(target, probe, path, 0.0, placed)
    return Reading(gap.distance, gap.point, gap.normal)


@kernel
def time_to(target: Piece, probe: Piece, path: Path, placed: Core) -> Reading:
    """A probe that starts inside hits at once, at its own deepest point."""
    distance, point, normal = distance_to(target, probe, path, placed)
    tolerance = max(
        tolerance_at(target.core[0].point, path.shift), tolerance_at(placed[0].point, path.shift)
    )
    if distance < -2 * tolerance:
        return Reading(0.0, point + normal * distance, normal)
    time, touching = 0.0, distance <= 2 * tolerance
    if not touching:
        radii, still = target.radius + probe.radius, steady(ZERO, ZERO)
        impact = first_impact(target.core, still, probe.core, path, radii, tolerance, placed)
        time, normal = impact.time, impact.normal
        point = impact.point + normal * target.radius
    if probe.radius == 0 and len(probe.core) <= 2:
        hits = not (touching and _leaves(target, probe, path, tolerance, placed))
    else:
        hits = time <= 1 and _sinks_in(target, probe, path, time, tolerance, placed)
    return Reading(time if hits else math.inf, point, normal)
