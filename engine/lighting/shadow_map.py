"""One light's shadow map: how far it sees in each direction. The light is at the origin.

A texel holds nearness, which is 1 / distance. Along a straight edge that is a dot product with the
ray, so filling a run of texels needs no division and vectorises.

Directions are "diamond angles", which rise with the true angle from -2 to 2 and need no arctangent.
light.glsl reads the maps, and has the same two formulas.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ..jit import Array, Float32, kernel
from ..math.plane import clamp, cross, dot, left_of, length
from ..vector import Vec2
from .edges import Affine, Edge, ends_of

ALL_ROUND = 2.0  # the span of a map of every direction


class ShadowMap(NamedTuple):
    front: Array[Float32]  # the nearness of where each ray first enters a solid
    back: Array[Float32]  # and of where it first leaves one
    ray_x: Array[Float32]  # the unit vector through the middle of each texel
    ray_y: Array[Float32]
    span: float  # it covers the diamond angles from -span to span
    density: float  # texels to a unit of diamond angle
    reach: float  # nothing further off matters


@kernel
def diamond_angle(v: Vec2) -> float:
    rise = v.y / (abs(v.x) + abs(v.y))
    return rise if v.x >= 0 else (2 if v.y >= 0 else -2) - rise


@kernel
def aim_rays(shadows: ShadowMap) -> None:
    for texel in range(len(shadows.front)):
        angle = (texel + 0.5) / shadows.density - shadows.span
        x, y = 1 - abs(angle), math.copysign(min(abs(angle), 2 - abs(angle)), angle)
        size = math.sqrt(x * x + y * y)
        shadows.ray_x[texel], shadows.ray_y[texel] = x / size, y / size


@kernel
def bury(shadows: ShadowMap) -> None:
    """Every ray is in a solid from the start."""
    for texel in range(len(shadows.front)):
        shadows.front[texel] = 1e6


@kernel
def _texel_after(shadows: ShadowMap, direction: Vec2) -> int:
    place = (diamond_angle(direction) + shadows.span) * shadows.density + 0.5
    return int(clamp(place, 0.0, float(len(shadows.front))))


@kernel
def _texels_between(shadows: ShadowMap, right: Vec2, left: Vec2) -> tuple[int, int, int]:
    """Anticlockwise by under half a turn: a first texel, an end, and where a second run ends.

    The second starts at texel 0, and is empty unless the arc crosses the map's seam.
    """
    first, end = _texel_after(shadows, right), _texel_after(shadows, left)
    if right.y >= 0 > left.y:
        return first, len(shadows.front), end
    return first, end, 0


@kernel
def _fill_line(
    shadows: ShadowMap, nearness: Array[Float32], first: int, end: int, slope: Vec2
) -> None:
    run, ray_x, ray_y = nearness[first:end], shadows.ray_x[first:], shadows.ray_y[first:]
    x: Any = np.float32(slope.x)
    y: Any = np.float32(slope.y)
    for i in range(len(run)):
        run[i] = max(run[i], ray_x[i] * x + ray_y[i] * y)


@kernel
def add_edges(shadows: ShadowMap, edges: Array[Edge], frame: Affine) -> None:
    reach = shadows.reach
    for edge in edges:
        right, left = ends_of(edge, frame)
        low, high = min(right.x, left.x), max(right.x, left.x)
        bottom, top = min(right.y, left.y), max(right.y, left.y)
        if max(max(low, -high), max(bottom, -top)) > reach:
            continue
        along = left - right
        area = cross(right, along)  # negative if the edge faces the light
        if area == 0:
            continue
        nearness = shadows.back
        if area < 0:
            nearness, right, left = shadows.front, left, right
        first, end, wrapped = _texels_between(shadows, right, left)
        slope = left_of(along) * (-1 / area)
        _fill_line(shadows, nearness, first, end, slope)
        if wrapped:
            _fill_line(shadows, nearness, 0, wrapped, slope)


@kernel
def _texels_under(shadows: ShadowMap, center: Vec2, radius: float) -> tuple[int, int, int]:
    """Those between the tangents of a disc, which the light must be outside."""
    ahead = center * math.sqrt(dot(center, center) - radius * radius)
    aside = left_of(center) * radius
    return _texels_between(shadows, ahead - aside, ahead + aside)


@kernel
def _fill_disc(shadows: ShadowMap, first: int, end: int, center: Vec2, radius: float) -> None:
    front, back = shadows.front[first:end], shadows.back[first:]
    ray_x, ray_y = shadows.ray_x[first:], shadows.ray_y[first:]
    # The distances at which a ray enters and leaves multiply to the power of the point.
    per_power = 1 / (dot(center, center) - radius * radius)
    for i in range(len(front)):
        ray = Vec2(float(ray_x[i]), float(ray_y[i]))
        miss = cross(ray, center)
        leaves = dot(ray, center) + math.sqrt(max(radius * radius - miss * miss, 0.0))
        front[i] = max(front[i], leaves * per_power)
        back[i] = max(back[i], 1 / leaves)


@kernel
def add_disc(shadows: ShadowMap, center: Vec2, radius: float) -> None:
    """One that the light is inside casts nothing."""
    if dot(center, center) > radius * radius:
        first, end, wrapped = _texels_under(shadows, center, radius)
        _fill_disc(shadows, first, end, center, radius)
        if wrapped:
            _fill_disc(shadows, 0, wrapped, center, radius)


@kernel
def _all_nearer(nearness: Array[Float32], than: float) -> bool:
    for each in nearness:  # noqa: SIM110  (a kernel has no generators)
        if each < than:
            return False
    return True


@kernel
def is_hidden(shadows: ShadowMap, center: Vec2, radius: float, penetration: float) -> bool:
    """Whether a disc gets no light: it is out of reach, off the map or behind what is on it."""
    gap = length(center) - radius * (1 + 1e-9)
    if gap <= penetration or gap > shadows.reach:
        return gap > shadows.reach
    first, end, wrapped = _texels_under(shadows, center, radius)
    front, nearness = shadows.front, 1 / (gap - penetration)
    return _all_nearer(front[first:end], nearness) and _all_nearer(front[:wrapped], nearness)
