"""Ray casts against a grid that has shaped or one-way tiles.

`dda` is quicker, but knows only squares. Its rules hold here too: a corner that is only
grazed does not block, a gap of no width does, and a tile does not hold what starts inside it.
"""

import math
from typing import NamedTuple

from ..geometry.bvh import around
from ..geometry.separation import Core, next_vertex
from ..jit import kernel
from ..math.plane import ZERO, clamp, dot, left_of, length, rotate, stretch, unit, unrotate
from ..vector import Vec2
from .dda import X, Y
from .ghost_edges import TilePiece, cell_width, is_exposed
from .pieces import kind_at, load_piece, solid_at, to_grid
from .swept_box import columns, entry_time, rows, swept_box_of
from .view import ROUNDING, Cell, GridView, to_cells

_ON = 1e-9  # cells; a point this near a face or a corner is on it
_CLEAR = 16  # tolerances; this far from a corner, a point is plainly on one face
_NEAR = 1e-3  # cells; how far from a corner to look for another tile
MIN_TOP_TILT = 1e-3  # radians; a face that is this near to upright is not a top


class FaceHit(NamedTuple):
    time: float  # infinite if there is none
    cell: Cell
    axis: int  # the one that the normal is nearer to
    point: Vec2
    normal: Vec2
    stop: Vec2  # `point`, but clear of a corner, which could be on either side of a wall


class Line(NamedTuple):
    """In the grid's rigid frame."""

    start: Vec2
    shift: Vec2
    noise: float  # of any length along it
    tolerance: float


NO_FACE_HIT = FaceHit(math.inf, Cell(0, 0), Y, ZERO, ZERO, ZERO)


@kernel
def _starts_inside_border(grid: GridView, start: Vec2) -> bool:
    """A point on the border is inside, unless it lies on the outer face of a tile."""
    at = to_cells(grid, start)
    if not (grid.solid_border and 0 <= at.x <= grid.width and 0 <= at.y <= grid.height):
        return False
    if 0 < at.x < grid.width and 0 < at.y < grid.height:
        return True
    for dx in (-_NEAR, _NEAR):
        for dy in (-_NEAR, _NEAR):
            x, y = clamp(at.x + dx, _ON, grid.width - _ON), clamp(at.y + dy, _ON, grid.height - _ON)
            if not solid_at(grid, stretch(Vec2(x, y), grid.cell_size), False, False):
                return True
    return False


@kernel
def _only_grazes(grid: GridView, tile: TilePiece, line: Line, corner: Vec2, outward: Vec2) -> bool:
    """Whether a line that meets a corner can go on past it, by the edge that faces `outward`."""
    if dot(line.shift, outward) < -line.noise:
        return False
    ahead = unit(line.shift) * (_NEAR * cell_width(grid))
    aside = left_of(ahead) if dot(left_of(ahead), outward) > 0 else -left_of(ahead)
    for forward, sideways in ((1.0, MIN_TOP_TILT), (MIN_TOP_TILT, 1.0), (-1.0, MIN_TOP_TILT)):
        point = corner + ahead * forward + aside * sideways
        if solid_at(grid, point, tile.bordered, tile.one_way):
            return False
    return True


@kernel
def _raycast_edge(grid: GridView, tile: TilePiece, edge: int, line: Line) -> tuple[float, Vec2]:
    """When the line goes in through an edge, if ever, and where."""
    core, tolerance = tile.core, line.tolerance
    first, normal, after = core[edge].point, core[edge].normal, next_vertex(core, edge)
    approach, height = -dot(line.shift, normal), dot(line.start - first, normal)
    if approach <= line.noise or not -tolerance <= height <= approach:
        return math.inf, first
    time, tangent = max(height, 0.0) / approach, left_of(normal)
    along = dot(line.start + line.shift * time - first, tangent)
    span = dot(core[after].point - first, tangent)
    point = first + tangent * clamp(along, 0.0, span)
    if tolerance < along < span - tolerance:
        return time, point
    before = edge - 1 if edge > 0 else len(core) - 1
    outward = core[before if along <= tolerance else after].normal
    blocks = (
        -tolerance <= along <= span + tolerance
        and is_exposed(grid, TilePiece(core, tile.bordered, False), edge, point, point)
        and not _only_grazes(grid, tile, line, point, outward)
    )
    return time if blocks else math.inf, point


@kernel
def _clear_of_corners(core: Core, edge: int, point: Vec2, margin: float) -> Vec2:
    tangent, first = left_of(core[edge].normal), core[edge].point
    along, span = dot(point - first, tangent), length(core[next_vertex(core, edge)].point - first)
    margin = min(margin, span / 2)
    return point + tangent * (clamp(along, margin, span - margin) - along)


@kernel
def _raycast_cell(
    grid: GridView, cell: Cell, bordered: bool, line: Line, scratch: Core, best: FaceHit
) -> FaceHit:
    kind = kind_at(grid, cell, bordered)
    for index in range(kind.piece_count):
        count = load_piece(grid, cell, kind, index, scratch)
        tile = TilePiece(scratch[:count], bordered, kind.one_way)
        for edge in range(len(tile.core)):
            normal = tile.core[edge].normal
            if kind.one_way and normal.y * math.copysign(1.0, grid.cell_size.y) <= MIN_TOP_TILT:
                continue
            time, point = _raycast_edge(grid, tile, edge, line)
            axis = X if abs(normal.x) > abs(normal.y) else Y
            if (time, -axis) < (best.time, -best.axis):  # at a corner, as `dda` does
                stop = _clear_of_corners(tile.core, edge, point, _CLEAR * line.tolerance)
                best = FaceHit(time, cell, axis, point, normal, stop)
    return best


@kernel
def raycast_faces(grid: GridView, start: Vec2, end: Vec2, until: float, scratch: Core) -> FaceHit:
    """Between two points in the world. A face that is later than `until` may be missed."""
    shift, bordered = unrotate(grid.rotation, end - start), _starts_inside_border(grid, start)
    noise = grid.slack.x * abs(grid.cell_size.x) + ROUNDING * length(shift)
    line = Line(to_grid(grid, start), shift, noise, _ON * cell_width(grid) + 4 * noise)
    swept = swept_box_of(grid, around(line.start, 2 * line.tolerance), shift, bordered)
    best = NO_FACE_HIT
    for x in columns(grid, swept):
        if entry_time(swept.x, x) > until:
            break
        for y in rows(grid, swept, x, until):
            kind = kind_at(grid, Cell(x, y), bordered)
            if kind.piece_count and not kind.sensor:
                if entry_time(swept.y, y) > until:
                    break
                best = _raycast_cell(grid, Cell(x, y), bordered, line, scratch, best)
                until = min(until, best.time)
    point, stop = rotate(grid.rotation, best.point), rotate(grid.rotation, best.stop)
    normal = rotate(grid.rotation, best.normal) + ZERO  # no -0.0
    return FaceHit(best.time, best.cell, best.axis, grid.origin + point, normal, grid.origin + stop)
