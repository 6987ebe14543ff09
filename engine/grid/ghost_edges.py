"""Makes many tiles answer as one shape, with no normal that comes off a seam between two.

A query cannot drop such an answer, as the solver does: in an inside corner there is no other.
So it is turned to a face that is open to the air, and a true answer from a neighbour is preferred.
"""

import math
from typing import NamedTuple

from ..geometry.separation import Core, following, furthest
from ..geometry.shape_cast import Piece, Reading
from ..jit import kernel
from ..math.plane import clamp, dot, left_of, length
from ..vector import Vec2
from .pieces import is_ghost, solid_at
from .view import GridView

TRUE, TURNED, BURIED = 0, 1, 2  # how far an answer can be trusted, best first

_ASIDE = 1e-3  # cells; how far along a face to look for open air
_ABOVE = 1e-6  # cells; and how far off it
_PARALLEL = 1 - 1e-12  # a cosine


class Tile(NamedTuple):
    """One piece of a cell, in the grid's rigid frame."""

    core: Core
    walled: bool
    one_way: bool


@kernel
def cell_width(grid: GridView) -> float:
    return min(abs(grid.cell_size.x), abs(grid.cell_size.y))


@kernel
def is_open(grid: GridView, tile: Tile, edge: int, first: Vec2, last: Vec2) -> bool:
    """Whether an edge is uncovered at either end of the stretch from `first` to `last`."""
    core, size = tile.core, cell_width(grid)
    start, normal = core[edge].point, core[edge].normal
    span, tangent = length(core[following(core, edge)].point - start), left_of(normal)
    aside, above = min(_ASIDE * size, span / 2), start + normal * (_ABOVE * size)
    for along in (dot(first - start, tangent) - aside, dot(last - start, tangent) + aside):
        point = above + tangent * clamp(along, aside, span - aside)
        if not solid_at(grid, point, tile.walled, tile.one_way):
            return True
    return False


@kernel
def _is_open_to(grid: GridView, tile: Tile, edge: int, probe: Core) -> bool:
    tangent = left_of(tile.core[edge].normal)
    first, last = probe[furthest(probe, -tangent)].point, probe[furthest(probe, tangent)].point
    return is_open(grid, tile, edge, first, last)


@kernel
def _is_true(grid: GridView, tile: Tile, probe: Core, normal: Vec2) -> bool:
    for edge in range(len(tile.core)):
        if dot(tile.core[edge].normal, normal) > _PARALLEL:
            return _is_open_to(grid, tile, edge, probe)
    corner = tile.core[furthest(tile.core, normal)].point
    return not is_ghost(grid, corner, normal, tile.walled, tile.one_way)


@kernel
def _nearest_open_face(
    grid: GridView, tile: Tile, probe: Piece, heading: Vec2, tolerance: float
) -> Reading:
    """The shallowest way out. Of two that are equal, the one that faces `heading` more."""
    best = Reading(-math.inf, heading, heading)
    for edge in range(len(tile.core)):
        normal = tile.core[edge].normal
        deepest = probe.core[furthest(probe.core, -normal)].point
        height = dot(deepest - tile.core[edge].point, normal)
        lead = height - probe.radius - best.rank
        faces_more = dot(normal - best.normal, heading) < 0
        better = lead > tolerance or (lead >= -tolerance and faces_more)
        if better and _is_open_to(grid, tile, edge, probe.core):
            best = Reading(height - probe.radius, deepest - normal * height, normal)
    return best


@kernel
def off_seams(
    grid: GridView, tile: Tile, probe: Piece, gap: Reading, heading: Vec2, tolerance: float
) -> tuple[int, Reading]:
    """How far the `gap` from a piece to a probe can be trusted, and the gap to report."""
    if _is_true(grid, tile, probe.core, gap.normal):
        return TRUE, gap
    if gap.rank + probe.radius <= tolerance:  # cores that are apart are nearer to a neighbour
        face = _nearest_open_face(grid, tile, probe, heading, tolerance)
        if face.rank >= gap.rank - tolerance:
            return TRUE, face
        if face.rank > -math.inf and gap.rank < -tolerance:
            return TURNED, face
    return BURIED, gap


@kernel
def speaks_before(trust: int, distance: float, rival_trust: int, rival_distance: float) -> bool:
    """Of two pieces met at once: the deepest true answer, or failing that the shortest way out."""
    if trust != rival_trust:
        return trust < rival_trust
    return distance > rival_distance if trust == TURNED else distance < rival_distance
