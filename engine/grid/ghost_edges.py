"""Makes many tiles answer a query as one shape, with no normal off a ghost edge between two.

A query cannot drop such a hit, as the solver does: in an inside corner there is no other. So its
normal is corrected to that of an exposed face, and a real hit on a neighbour is preferred.
"""

import math
from typing import NamedTuple

from ..geometry.separation import Core, next_vertex, support
from ..geometry.shape_cast import DistanceResult, Piece
from ..jit import kernel
from ..math.plane import clamp, dot, left_of, length
from ..vector import Vec2
from .pieces import is_ghost, solid_at
from .view import GridView

REAL, CORRECTED, GHOST = 0, 1, 2  # the quality of a hit's normal, best first

_ASIDE = 1e-3  # cells; how far along a face to look for empty space
_ABOVE = 1e-6  # cells; and how far off it
_PARALLEL = 1 - 1e-12  # a cosine


class TilePiece(NamedTuple):
    """One piece of a cell, in the grid's rigid frame."""

    core: Core
    bordered: bool
    one_way: bool


@kernel
def cell_width(grid: GridView) -> float:
    return min(abs(grid.cell_size.x), abs(grid.cell_size.y))


@kernel
def is_exposed(grid: GridView, tile: TilePiece, edge: int, first: Vec2, last: Vec2) -> bool:
    """Whether no other tile covers an edge, at one end or the other of `first` to `last`."""
    core, size = tile.core, cell_width(grid)
    start, normal = core[edge].point, core[edge].normal
    span, tangent = length(core[next_vertex(core, edge)].point - start), left_of(normal)
    aside, above = min(_ASIDE * size, span / 2), start + normal * (_ABOVE * size)
    for along in (dot(first - start, tangent) - aside, dot(last - start, tangent) + aside):
        point = above + tangent * clamp(along, aside, span - aside)
        if not solid_at(grid, point, tile.bordered, tile.one_way):
            return True
    return False


@kernel
def _is_exposed_to(grid: GridView, tile: TilePiece, edge: int, probe: Core) -> bool:
    tangent = left_of(tile.core[edge].normal)
    first, last = probe[support(probe, -tangent)].point, probe[support(probe, tangent)].point
    return is_exposed(grid, tile, edge, first, last)


@kernel
def _is_real(grid: GridView, tile: TilePiece, probe: Core, normal: Vec2) -> bool:
    for edge in range(len(tile.core)):
        if dot(tile.core[edge].normal, normal) > _PARALLEL:
            return _is_exposed_to(grid, tile, edge, probe)
    corner = tile.core[support(tile.core, normal)].point
    return not is_ghost(grid, corner, normal, tile.bordered, tile.one_way)


@kernel
def _nearest_exposed_face(
    grid: GridView, tile: TilePiece, probe: Piece, direction: Vec2, tolerance: float
) -> DistanceResult:
    """The shallowest way out. Of two that are equal, the one that faces `direction` more."""
    best = DistanceResult(-math.inf, direction, direction)
    for edge in range(len(tile.core)):
        normal = tile.core[edge].normal
        deepest = probe.core[support(probe.core, -normal)].point
        height = dot(deepest - tile.core[edge].point, normal)
        lead = height - probe.radius - best.distance
        faces_more = dot(normal - best.normal, direction) < 0
        better = lead > tolerance or (lead >= -tolerance and faces_more)
        if better and _is_exposed_to(grid, tile, edge, probe.core):
            best = DistanceResult(height - probe.radius, deepest - normal * height, normal)
    return best


@kernel
def correct_ghost_normal(
    grid: GridView,
    tile: TilePiece,
    probe: Piece,
    result: DistanceResult,
    direction: Vec2,
    tolerance: float,
) -> tuple[int, DistanceResult]:
    """The quality of the `result` between a piece and a probe, and the result to report."""
    if _is_real(grid, tile, probe.core, result.normal):
        return REAL, result
    # Cores that are apart are nearer to a neighbour.
    if result.distance + probe.radius <= tolerance:
        face = _nearest_exposed_face(grid, tile, probe, direction, tolerance)
        if face.distance >= result.distance - tolerance:
            return REAL, face
        if face.distance > -math.inf and result.distance < -tolerance:
            return CORRECTED, face
    return GHOST, result


@kernel
def is_preferred(quality: int, distance: float, other_quality: int, other_distance: float) -> bool:
    """Of two pieces hit at once: the deepest real hit, or failing that the shortest way out."""
    if quality != other_quality:
        return quality < other_quality
    return distance > other_distance if quality == CORRECTED else distance < other_distance
