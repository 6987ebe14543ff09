"""Splits a simple polygon into few convex parts.

shapely triangulates it. Then every diagonal that no corner needs is removed, longest first, as in
Hertel and Mehlhorn, "Fast triangulation of simple polygons" (1983).
"""

import numpy as np

from ..errors import ShapeError
from ..limits import MAX_POINTS
from ..math.plane import cross, length
from ..vector import Vec2
from .outline import SAME, convex_hull, corners, distinct, edges, size_of, twice_area

# Wobbles below this fraction of an outline's size are noise, as from float32, and are smoothed.
# Each one that was kept would cost a part.
STRAIGHT = 1e-6


def convex_parts(points: list[Vec2]) -> list[list[Vec2]]:
    """The parts, anticlockwise; none if there is no area. Neighbours share whole edges."""
    if len(convex_hull(points)) < 3:
        return []
    size = size_of(points)
    indices = distinct(points, SAME * size, closed=True)
    _refuse_crossings(points, indices)
    return _merged(_triangles([points[index] for index in indices], STRAIGHT * size), SAME * size)


def _refuse_crossings(points: list[Vec2], indices: list[int]) -> None:
    import shapely  # slow to import, and most games never need it

    ring = np.array([points[index] for index in indices])
    if shapely.linearrings(ring).is_simple:
        return
    lines = shapely.linestrings(np.stack((ring, np.roll(ring, -1, axis=0)), axis=1))
    tree, count = shapely.STRtree(lines), len(lines)

    def named(edge: int) -> str:
        start, end = indices[edge], indices[(edge + 1) % count]
        a, b = points[start], points[end]
        return f"the edge from point {start} ({a.x:g}, {a.y:g}) to point {end} ({b.x:g}, {b.y:g})"

    for edge, line in enumerate(lines):
        for other in sorted(tree.query(line, "intersects").tolist()):
            next_to = other - edge in (1, count - 1)
            if other > edge and not (next_to and line.touches(lines[other])):
                raise ShapeError(
                    f"The outline crosses or touches itself: {named(edge)} meets {named(other)}. "
                    "List the points in order around the shape, and keep the edges apart."
                )


def _triangles(points: list[Vec2], tolerance: float) -> list[list[Vec2]]:
    """A constrained Delaunay triangulation, which has as few slivers as any."""
    import shapely

    exact = shapely.Polygon(points)
    fewer = [Vec2(x, y) for x, y in exact.simplify(tolerance / 2).exterior.coords]
    # Douglas and Peucker's method may keep a point in the middle of a straight edge.
    fewer = [fewer[index] for index in corners(fewer, tolerance / 2)]
    smooth = shapely.Polygon(fewer) if len(fewer) > 2 else exact
    mesh = shapely.constrained_delaunay_triangles(smooth if smooth.is_valid else exact)
    rings = shapely.get_coordinates(mesh).reshape(-1, 4, 2)[:, :3].tolist()
    triangles = [[Vec2(x, y) for x, y in ring] for ring in rings]
    return [each if area > 0 else each[::-1] for each in triangles if (area := twice_area(each))]


def _merged(triangles: list[list[Vec2]], tolerance: float) -> list[list[Vec2]]:
    """Join neighbours for as long as the result is convex and within MAX_POINTS."""
    parts = dict(enumerate(triangles))
    owners = {edge: index for index, part in parts.items() for edge in edges(part)}

    def turns_left(before: Vec2, corner: Vec2, after: Vec2) -> bool:
        return cross(corner - before, after - corner) > tolerance * length(after - before)

    diagonals = [(a, b) for a, b in owners if a < b and (b, a) in owners]
    for a, b in sorted(diagonals, key=lambda ends: (-length(ends[1] - ends[0]), ends)):
        larger, smaller = sorted((owners[a, b], owners[b, a]), key=lambda at: -len(parts[at]))
        left, right = _starting_at(parts[owners[a, b]], b), _starting_at(parts[owners[b, a]], a)
        if (
            len(left) + len(right) - 2 <= MAX_POINTS
            and turns_left(left[-2], a, right[1])
            and turns_left(right[-2], b, left[1])
        ):
            parts[larger] = left[:-1] + right[:-1]
            owners.update(dict.fromkeys(edges(parts.pop(smaller)), larger))
    # In an order of our own, so that results do not depend on the order of shapely's triangles.
    return sorted(_starting_at(part, min(part)) for part in parts.values())


def _starting_at(part: list[Vec2], corner: Vec2) -> list[Vec2]:
    at = part.index(corner)
    return part[at:] + part[:at]
