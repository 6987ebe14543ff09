"""When two moving shapes first come within a distance, by conservative advancement.

Each round measures the gap, and moves time on by as much as cannot close it (Brian Mirtich,
"Impulse-based Dynamic Simulation of Rigid Body Systems", 1996). Without turning, that is Newton's
method on a convex function, and ends in a few rounds.
"""

import math
from typing import NamedTuple

from ..jit import kernel
from ..math.plane import UNTURNED, dot, rotate, rotation_of, unrotate
from ..vector import Vec2
from .separation import Core, Gap, gap_between, place

_MOST_ROUNDS = 64  # only a thin shape spinning close by needs more; it then counts as a hit


class Path(NamedTuple):
    """A steady motion, from time 0 to time 1."""

    center: Vec2
    shift: Vec2
    angle: float
    rotation: Vec2  # of `angle`
    turn: float
    local_center: Vec2  # the point of the shape that is at `center`, and that it turns about
    reach: float  # from there to the furthest vertex


class Impact(NamedTuple):
    time: float  # infinite if there is none
    normal: Vec2  # from a towards b, in the world
    point: Vec2  # on a's core, in a's frame


@kernel
def _rotation_at(path: Path, time: float) -> Vec2:
    return path.rotation if path.turn * time == 0 else rotation_of(path.angle + path.turn * time)


@kernel
def gap_at(
    a: Core,
    path_a: Path,
    b: Core,
    path_b: Path,
    time: float,
    limit: float,
    bias: float,
    placed: Core,
) -> Gap:
    """`gap_between` at one moment, in a's frame. Leaves b in `placed`, as a sees it."""
    frame = _rotation_at(path_a, time)
    rotation = unrotate(frame, _rotation_at(path_b, time))
    between = path_b.center - path_a.center + (path_b.shift - path_a.shift) * time
    center = unrotate(frame, between) + path_a.local_center
    place(b, rotation, center - rotate(rotation, path_b.local_center), placed)
    return gap_between(a, placed, limit, bias)


@kernel
def first_impact(
    a: Core, path_a: Path, b: Core, path_b: Path, distance: float, tolerance: float, placed: Core
) -> Impact:
    """When the cores first come within `distance`, which may be negative."""
    swing = abs(path_a.turn) * path_a.reach + abs(path_b.turn) * path_b.reach
    time, rounds, normal = 0.0, 0, UNTURNED
    while True:
        gap = gap_at(a, path_a, b, path_b, time, math.inf, 0.0, placed)
        if rounds == 0 or abs(gap.distance) > tolerance:  # cores that touch have no sure normal
            normal = rotate(_rotation_at(path_a, time), gap.normal)
        rounds += 1
        if gap.distance <= distance + tolerance or rounds == _MOST_ROUNDS:
            return Impact(time, normal, gap.point)
        closing = swing - dot(path_b.shift - path_a.shift, normal)
        if closing * (1 - time) < gap.distance - distance - tolerance:
            return Impact(math.inf, normal, gap.point)
        time = min(time + (gap.distance - distance) / closing, 1.0)
