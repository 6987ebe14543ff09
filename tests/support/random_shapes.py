"""Seeded shapes and transforms, and the same shapes as shapely sees them."""

import math

import shapely
from shapely import affinity

from carom import ConvexShape, Transform


def polygon(rng, most=8):
    angles = sorted(rng.uniform(0, math.tau, rng.integers(3, most + 1)))
    points = [(math.cos(angle), 0.7 * math.sin(angle)) for angle in angles]
    return ConvexShape(points[:: rng.choice([-1, 1])])


def any_shape(rng):
    radius = rng.uniform(0.1, 0.6)
    match rng.integers(5):
        case 0:
            return ConvexShape.circle(radius, rng.uniform(-0.3, 0.3, 2))
        case 1:
            return ConvexShape.capsule(rng.uniform(-1, 1, 2), rng.uniform(-1, 1, 2), radius)
        case 2:
            return ConvexShape(polygon(rng).points, radius / 2)
    return polygon(rng)


def transform(rng, spread, even=False):
    scale = rng.uniform(0.4, 1.6, 2)
    if even:
        scale[1] = scale[0]
    position = rng.uniform(-spread, spread, 2)
    return Transform(position, rng.uniform(-7, 7), scale * rng.choice([-1, 1], 2))


def outline(shape, transform):
    """Round parts are within 0.00002 of their radius."""
    pieces = [shapely.MultiPoint(part.points).convex_hull for part in shape.parts]
    whole = shapely.union_all(
        [
            piece.buffer(part.radius, quad_segs=128) if part.radius else piece
            for piece, part in zip(pieces, shape.parts, strict=True)
        ]
    )
    whole = affinity.scale(whole, *transform.scale, origin=(0, 0))
    whole = affinity.rotate(whole, transform.angle, origin=(0, 0), use_radians=True)
    return affinity.translate(whole, *transform.position)
