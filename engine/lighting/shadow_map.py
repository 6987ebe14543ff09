"""One light's shadow map: how far it sees in each direction. The light is at the origin.

A texel holds nearness, which is 1 / distance. Along a straight edge that is a dot product with the
ray, so eight texels are filled at once with no division.

Directions are "diamond angles", which rise with the true angle from -2 to 2 and need no arctangent.
A place is the same, counted in texels. light.glsl reads the maps, and has the same formulas.
"""

import math
from typing import NamedTuple

import numpy as np

from ..jit import Array, Record, inlined_kernel, kernel
from ..jit.language.records import WIDTH, Wide
from ..jit.language.simd import bits, in_lane, load, lowest_bit, select, square_root
from ..math.plane import ZERO, clamp, cross, dot, left_of, length
from ..vector import Vec2
from .edges import Affine, Edges, invert

ALL_ROUND = 2.0  # the span of a map of every direction


class Texels(Record):
    nearness: Wide[float]


class Rays(Record):
    """Through the middles of eight texels."""

    place: Wide[float]
    direction: Wide[Vec2]


class ShadowMap(NamedTuple):
    blocks: Array[Texels]  # where each ray first enters a solid; then where it first leaves one
    rays: Array[Rays]  # half as many
    span: float  # it covers the diamond angles from -span to span
    density: float  # texels to a unit of diamond angle
    reach: float  # nothing further off matters


@kernel
def texel_count(shadows: ShadowMap) -> int:
    return len(shadows.rays) * WIDTH


@kernel
def aim_rays(shadows: ShadowMap) -> None:
    for rays in shadows.rays:
        angle = rays.place / shadows.density - shadows.span
        x = 1 - max(angle, -angle)
        direction = Vec2(x, max(min(angle, 2 - angle), -2 - angle))
        rays.direction = direction / square_root(dot(direction, direction))


@kernel
def fill(blocks: Array[Texels], distance: float) -> None:
    for block in blocks:
        block.nearness = 1 / distance


@inlined_kernel
def _place_of(shadows: ShadowMap, v: Vec2) -> float:
    """In lanes. What is off the map is at one end of it."""
    rise = v.y / (max(v.x, -v.x) + max(v.y, -v.y))
    angle = select(v.x >= 0, rise, select(v.y >= 0, 2.0, -2.0) - rise)
    return min(max((angle + shadows.span) * shadows.density, 0.0), texel_count(shadows))


@inlined_kernel
def _fill_block(block: Texels, rays: Rays, first: float, last: float, slope: Vec2) -> None:
    covered = (rays.place >= first) & (rays.place < last)
    block.nearness = max(select(covered, dot(rays.direction, slope), 0.0), block.nearness)


@inlined_kernel
def _fill_line(
    blocks: Array[Texels], rays: Array[Rays], first: float, last: float, slope: Vec2
) -> None:
    """The texels whose middles are from place `first` up to `last`: so edges meet with no gap.

    Most edges fit two blocks, and a wrongly guessed branch costs more than a wasted block does.
    """
    index = int(first) >> 3
    while True:
        index = min(index, len(rays) - 2)
        _fill_block(blocks[index], rays[index], first, last, slope)
        _fill_block(blocks[index + 1], rays[index + 1], first, last, slope)
        index += 2
        if index * WIDTH >= last:
            return


@kernel
def add_edges(shadows: ShadowMap, groups: Array[Edges], frame: Affine) -> None:
    """Eight edges are measured at once, and then filled in one by one."""
    light, count = invert(frame, ZERO), len(shadows.rays)
    coarse = Vec2(np.float64(np.float32(light.x)), np.float64(np.float32(light.y)))
    fine = light - coarse  # taken off in two parts, so that what is near the light is exact
    x_axis, y_axis = frame.x_axis, frame.y_axis
    winding = math.copysign(1.0, cross(x_axis, y_axis))
    for group in groups:
        a = Vec2(load(group.start_x), load(group.start_y))
        b = Vec2(load(group.end_x), load(group.end_y))
        a, b, run = a - coarse - fine, b - coarse - fine, b - a
        a, b = x_axis * a.x + y_axis * a.y, x_axis * b.x + y_axis * b.y
        along = x_axis * run.x + y_axis * run.y
        nearest = a + along * min(max(-dot(a, along) / dot(along, along), 0.0), 1.0)
        area = cross(a, along)
        forward, backward = area > 0, area < 0  # as the light sees it, anticlockwise or not
        lanes = bits((forward | backward) & (dot(nearest, nearest) < shadows.reach**2))
        if not lanes:
            continue
        at_a, at_b = _place_of(shadows, a), _place_of(shadows, b)
        firsts, lasts = select(forward, at_a, at_b), select(forward, at_b, at_a)
        wraps = bits((select(forward, a.y, b.y) >= 0) & (select(forward, b.y, a.y) < 0))
        leaves, slopes = bits(area * winding > 0), left_of(along) * (-1 / area)
        lanes &= bits(firsts < lasts) | wraps
        while lanes:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            blocks = shadows.blocks[count * (leaves >> lane & 1) :]
            first, last = in_lane(firsts, lane), in_lane(lasts, lane)
            slope = Vec2(in_lane(slopes.x, lane), in_lane(slopes.y, lane))
            if wraps >> lane & 1:
                _fill_line(blocks, shadows.rays, first, float(texel_count(shadows)), slope)
                first = 0.0
            _fill_line(blocks, shadows.rays, first, last, slope)


@kernel
def diamond_angle(v: Vec2) -> float:
    rise = v.y / (abs(v.x) + abs(v.y))
    return rise if v.x >= 0 else math.copysign(2.0, v.y) - rise


@kernel
def _blocks_under(shadows: ShadowMap, center: Vec2, radius: float) -> tuple[int, int]:
    """Those between the tangents of a disc that the light is outside: the first, and how many.

    They may run on past the map's seam, and start again from 0.
    """
    ahead = center * math.sqrt(dot(center, center) - radius * radius)
    aside, texels = left_of(center) * radius, float(texel_count(shadows))
    right, left = diamond_angle(ahead - aside), diamond_angle(ahead + aside)
    first = clamp((right + shadows.span) * shadows.density, 0.0, texels)
    last = clamp((left + shadows.span) * shadows.density, 0.0, texels) + texels * (left < right - 1)
    return int(first) >> 3, (int(last) >> 3) + 1 - (int(first) >> 3) if first < last else 0


@kernel
def add_disc(shadows: ShadowMap, center: Vec2, radius: float) -> None:
    """One that the light is inside casts nothing."""
    power = dot(center, center) - radius * radius  # a ray's distances in and out multiply to this
    if not 0 < power < shadows.reach * (shadows.reach + 2 * radius):
        return
    count, (first, covered) = len(shadows.rays), _blocks_under(shadows, center, radius)
    for index in range(first, first + covered):
        at = index & count - 1
        front, back = shadows.blocks[at], shadows.blocks[count + at]
        ray = shadows.rays[at].direction
        miss, ahead = cross(ray, center), dot(ray, center)
        chord = radius * radius - miss * miss  # the square of its half
        hits, leaves = (chord > 0) & (ahead > 0), ahead + square_root(chord)
        front.nearness = max(select(hits, leaves * (1 / power), 0.0), front.nearness)
        back.nearness = max(select(hits, 1 / leaves, 0.0), back.nearness)


@kernel
def is_hidden(shadows: ShadowMap, center: Vec2, radius: float, penetration: float) -> bool:
    """Whether a disc gets no light: it is out of reach, off the map or behind what is on it."""
    gap = length(center) - radius * (1 + 1e-9)
    if gap <= penetration or gap > shadows.reach:
        return gap > shadows.reach
    first, covered = _blocks_under(shadows, center, radius)
    nearness = 1 / (gap - penetration)
    for index in range(first, first + covered):
        if bits(shadows.blocks[index & len(shadows.rays) - 1].nearness < nearness):
            return False
    return True
