"""Spatial queries against tile grids: the best piece of each, from the cells along the way."""

import math
from typing import NamedTuple

import numpy as np

from ..geometry.bvh import EMPTY, Box, around, padded, union
from ..geometry.bvh_traversal import Traversal, cost_of
from ..geometry.query import Query, QueryHit, passes_filter
from ..geometry.query_shape import QueryShape
from ..geometry.separation import Core, Vertex, bounds, place
from ..geometry.shape_cast import (
    CastResult,
    DistanceResult,
    Piece,
    linear_sweep,
    shape_cast,
    shape_distance,
    tolerance_at,
)
from ..jit import Array, dtype_of, entry, kernel
from ..limits import MAX_POINTS
from ..math.plane import NO_ROTATION, ZERO, length, rotate, stretch, unrotate
from ..vector import Vec2
from .ghost_edges import GHOST, TilePiece, cell_width, correct_ghost_normal, is_preferred
from .pieces import is_inside_border, kind_at, load_piece, to_grid
from .swept_box import columns, entry_time, rows, swept_box_of
from .view import Cell, GridView, tile_at

# What a query is for: the lowest cost; that, with sensor tiles winning ties; or any piece at all.
FIRST, SENSOR_FIRST, ANY = 0, 1, 2


class Scratch(NamedTuple):
    tile: Core
    probe: Core
    moved: Core


def scratch_space() -> Scratch:
    """Room for any convex piece. One that was round has up to twice its points, and a circle's."""
    return Scratch(*np.zeros((3, 4 * MAX_POINTS), dtype_of(Vertex)))


class GridQuery(NamedTuple):
    """One part of a probe, in a grid's rigid frame."""

    probe: Piece
    shift: Vec2
    moving: bool
    limit: float  # the highest cost wanted
    solids: bool  # whether tiles that block are seen
    sensors: bool
    goal: int
    bordered: bool
    tolerance: float


class PieceHit(NamedTuple):
    """In the grid's rigid frame."""

    cost: float  # the fraction of the way for a cast, and otherwise the distance
    point: Vec2
    normal: Vec2
    quality: int  # of the normal: see `ghost_edges`
    distance: float  # at the moment of the hit
    cell: Cell
    sensor: bool


NO_HIT = PieceHit(math.inf, ZERO, ZERO, GHOST, math.inf, Cell(0, 0), False)
_NO_CAST = CastResult(math.inf, ZERO, ZERO)


@kernel
def _tie_tolerance(query: GridQuery) -> float:
    """Costs this close together are a tie."""
    speed = max(length(query.shift), query.tolerance) if query.moving else 1.0
    return query.tolerance / speed


@kernel
def _max_cost(query: GridQuery, best: PieceHit) -> float:
    """The highest cost that could still win."""
    if query.goal == ANY and best.cost <= query.limit:
        return -math.inf
    return min(query.limit, max(best.cost, 0.0) + _tie_tolerance(query))


@kernel
def _is_better(query: GridQuery, hit: PieceHit, best: PieceHit) -> bool:
    lead = max(best.cost, 0.0) - max(hit.cost, 0.0)
    if abs(lead) > _tie_tolerance(query):
        return lead > 0
    if query.goal == SENSOR_FIRST and hit.sensor != best.sensor:
        return hit.sensor
    return is_preferred(hit.quality, hit.distance, best.quality, best.distance)


@kernel
def _try_cell(
    grid: GridView, query: GridQuery, cell: Cell, scratch: Scratch, best: PieceHit
) -> PieceHit:
    kind, probe = kind_at(grid, cell, query.bordered), query.probe
    sweep, moved = linear_sweep(ZERO, query.shift), scratch.moved[: len(probe.core)]
    for index in range(kind.piece_count):
        target = Piece(scratch.tile[: load_piece(grid, cell, kind, index, scratch.tile)], 0.0)
        cast = shape_cast(target, probe, sweep, moved) if query.moving else _NO_CAST
        if query.moving and cast.fraction > _max_cost(query, best):
            continue
        if query.moving and cast.fraction > 0:
            result = DistanceResult(0.0, cast.point, cast.normal)
            place(probe.core, NO_ROTATION, query.shift * cast.fraction, moved)
        else:
            result = shape_distance(target, probe, sweep, moved)
            if not query.moving and result.distance > _max_cost(query, best):
                continue
        tile = TilePiece(target.core, query.bordered, kind.one_way)
        arrived = Piece(moved, probe.radius)
        quality, result = correct_ghost_normal(
            grid, tile, arrived, result, query.shift, query.tolerance
        )
        cost = cast.fraction if query.moving else result.distance
        point = cast.point if query.moving else result.point
        hit = PieceHit(cost, point, result.normal, quality, result.distance, cell, kind.sensor)
        if _is_better(query, hit, best):
            best = hit
    return best


@kernel
def _box_between(grid: GridView, low: Vec2, high: Vec2) -> Box:
    """The box with these corners, which are in cells."""
    size = grid.cell_size
    return union(around(stretch(low, size), 0.0), around(stretch(high, size), 0.0))


@kernel
def _try_cells(
    grid: GridView,
    query: GridQuery,
    traversal: Traversal,
    reach: float,
    scratch: Scratch,
    best: PieceHit,
) -> PieceHit:
    """Those within `reach` of the moving box."""
    swept = swept_box_of(grid, padded(traversal.box, reach), query.shift, query.bordered)
    max_cost = _max_cost(query, best)
    for x in columns(grid, swept):
        if entry_time(swept.x, x) > max_cost:
            break
        for y in rows(grid, swept, x, max_cost):
            kind = kind_at(grid, Cell(x, y), query.bordered)
            if kind.piece_count == 0 or not (query.sensors if kind.sensor else query.solids):
                continue
            if entry_time(swept.y, y) > max_cost:
                break
            box = _box_between(grid, Vec2(float(x), float(y)), Vec2(x + 1.0, y + 1.0))
            if cost_of(traversal, box) <= max_cost:
                best = _try_cell(grid, query, Cell(x, y), scratch, best)
                max_cost = _max_cost(query, best)
    return best


@kernel
def best_hit(grid: GridView, query: GridQuery, scratch: Scratch, best: PieceHit) -> PieceHit:
    """`best`, or a better hit. A still probe looks ever further until it has the nearest."""
    box = padded(bounds(query.probe.core, query.probe.radius, NO_ROTATION, ZERO), query.tolerance)
    traversal = Traversal(box, query.shift, query.moving)
    whole = _box_between(grid, ZERO, Vec2(float(grid.width), float(grid.height)))
    away = 0.0 if query.moving else cost_of(traversal, whole)
    across, further = (whole.right - whole.left) + (whole.top - whole.bottom), cell_width(grid)
    while _max_cost(query, best) >= 0:
        reach = 0.0 if query.moving else min(away + further, _max_cost(query, best))
        best = _try_cells(grid, query, traversal, reach, scratch, best)
        if query.moving or reach >= _max_cost(query, best) or further > across:
            break
        further *= 2
    return best


@kernel
def _middle(probe: QueryShape) -> Vec2:
    box = EMPTY
    for part in probe.parts:
        core = probe.placed[part.first : part.end]
        box = union(box, bounds(core, part.radius, NO_ROTATION, ZERO))
    return Vec2(box.left + box.right, box.bottom + box.top) / 2


@kernel
def into_grid(grid: GridView, core: Core, offset: Vec2, placed: Core) -> None:
    """Move a core in the world by `offset`, and write it in the grid's rigid frame."""
    place(core, Vec2(grid.rotation.x, -grid.rotation.y), to_grid(grid, offset), placed)


@kernel
def _query_grid(
    grid: GridView, query: Query, start: Vec2, shift: Vec2, limit: float, scratch: Scratch
) -> PieceHit:
    probe, best = query.probe, NO_HIT
    bordered, sensors = is_inside_border(grid, start + _middle(probe)), query.query_filter.sensors
    shift = unrotate(grid.rotation, shift)
    goal = ANY if query.every and not query.moving else FIRST  # no cell is reported
    for part in probe.parts:
        core = scratch.probe[: part.end - part.first]
        into_grid(grid, probe.placed[part.first : part.end], start, core)
        piece, tolerance = Piece(core, part.radius), 4 * tolerance_at(core[0].point, shift)
        grid_query = GridQuery(
            piece, shift, query.moving, limit, True, sensors, goal, bordered, tolerance
        )
        best = best_hit(grid, grid_query, scratch, best)
    return best


@kernel
def _record_hit(grid: GridView, hit: PieceHit, kept: QueryHit) -> None:
    """Ties go to the lower entity."""
    cost = hit.cost
    if kept.entity == 0 or cost < kept.cost or (cost == kept.cost and grid.entity < kept.entity):
        kept.entity, kept.cost, kept.tiled = grid.entity, cost, True
        kept.point = grid.origin + rotate(grid.rotation, hit.point)
        kept.normal = rotate(grid.rotation, hit.normal) + ZERO  # no -0.0
        kept.cell_x, kept.cell_y = hit.cell
        kept.tile = tile_at(grid, hit.cell)


@entry
def query_grids(
    grids: Array[GridView],
    query: Query,
    starts: Array[Vec2],
    ends: Array[Vec2],
    scratch: Scratch,
    found: Array[QueryHit],
) -> None:
    """Improve on the row of `found` for each start, or with `every` for each grid."""
    for row in range(len(starts)):
        for index in range(len(grids)):
            grid, kept = grids[index], found[index if query.every else row]
            if passes_filter(query.query_filter, grid.entity, grid.layer, False):
                limit = max(kept.cost, 0.0) if kept.entity else query.limit
                shift = ends[row] - starts[row]
                hit = _query_grid(grid, query, starts[row], shift, limit, scratch)
                if hit.cost <= limit:
                    _record_hit(grid, hit, kept)
