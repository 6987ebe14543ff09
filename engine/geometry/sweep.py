"""When two moving shapes first come within a distance, by conservative advancement.

Each round measures the gap, and moves time on by as much as cannot close it (Brian Mirtich,
"Impulse-based Dynamic Simulation of Rigid Body Systems", 1996). Without turning, that is Newton's
method on a convex function, and ends in a few rounds.
"""

import math
from typing import NamedTuple

from ..jit import kernel
from ..vector import Vec2
from .plane import dot, rotate, rotation_of, unrotate
from .separation import Core, Gap, gap_between, place

_MOST_ROUNDS = 64  # only a thin shape spinning close by needs more; it then counts as a hit


class Path(NamedTuple):
    """A steady motion, from time 0 to time 1."""

    center: Vec2
    shift: Vec2
    angle: float
    turn: float
    local_center: Vec2  # the point of the shape that is at `center`, and that it turns about
    reach: float  # from there to the furthest vertex


class Impact(NamedTuple):
    time: float  # infinite if there is none
    gap: Gap  # between the cores at that time, in a's frame


@kernel
def first_impact(
    a: Core, path_a: Path, b: Core, path_b: Path, distance: float, tolerance: float, placed: Core
) -> Impact:
    """When the cores are first `distance` apart. Leaves b in `placed`, as a sees it."""
    swing = abs(path_a.turn) * path_a.reach + abs(path_b.turn) * path_b.reach
    shift = path_b.shift - path_a.shift
    time, rounds = 0.0, 0
    while True:
        frame = rotation_of(path_a.angle + path_a.turn * time)
        rotation = unrotate(frame, rotation_of(path_b.angle + path_b.turn * time))
        center = unrotate(frame, path_b.center - path_a.center + shift * time) + path_a.local_center
        offset = center - rotate(rotation, path_b.local_center)
        place(b, rotation, offset, placed)
        gap = gap_between(a, placed, math.inf, 0.0)
        rounds += 1
        if gap.distance <= distance + tolerance or rounds == _MOST_ROUNDS:
            return Impact(time, gap)
        closing = swing - dot(shift, rotate(frame, gap.normal))
        if closing * (1 - time) < gap.distance - distance - tolerance:
            return Impact(math.inf, gap)
        time = min(time + (gap.distance - distance) / closing, 1.0)
