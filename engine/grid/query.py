"""A query's probe against tile grids: the best piece of each, from the cells along its way."""

import math
from typing import NamedTuple

import numpy as np

from ..geometry.bvh import EMPTY, Box, around, padded, union
from ..geometry.bvh_traversal import Traversal, rank_of
from ..geometry.query import Query, QueryHit, admits
from ..geometry.query_shape import QueryShape
from ..geometry.separation import Core, Vertex, bounds, place
from ..geometry.shape_cast import Piece, Reading, distance_to, steady, time_to, tolerance_at
from ..jit import Array, dtype_of, entry, kernel
from ..limits import MAX_POINTS
from ..math.plane import UNTURNED, ZERO, length, rotate, stretch, unrotate
from ..vector import Vec2
from .ghost_edges import BURIED, Tile, cell_width, off_seams, speaks_before
from .pieces import kind_at, load_piece, to_grid, walls_in
from .swept_box import arrival, columns, rows, sweep_of
from .view import Cell, GridView, tile_at

# What a search is for: the lowest rank; that, with sensor tiles winning ties; or any piece at all.
FIRST, SENSOR_FIRST, ANY = 0, 1, 2


class Scratch(NamedTuple):
    tile: Core
    probe: Core
    moved: Core


def scratch_space() -> Scratch:
    """Room for any convex piece. One that was round has up to twice its points, and a circle's."""
    return Scratch(*np.zeros((3, 4 * MAX_POINTS), dtype_of(Vertex)))


class Search(NamedTuple):
    """One part of a probe, in a grid's rigid frame."""

    probe: Piece
    shift: Vec2
    moving: bool
    limit: float  # the highest rank wanted
    solids: bool  # whether tiles that block are seen
    sensors: bool
    goal: int
    walled: bool
    tolerance: float


class Answer(NamedTuple):
    """`reading` is in the grid's rigid frame."""

    reading: Reading
    trust: int
    distance: float  # at the moment of the reading
    cell: Cell
    sensor: bool


NO_ANSWER = Answer(Reading(math.inf, ZERO, ZERO), BURIED, math.inf, Cell(0, 0), False)


@kernel
def _slack(search: Search) -> float:
    """Ranks this close together are a tie."""
    speed = max(length(search.shift), search.tolerance) if search.moving else 1.0
    return search.tolerance / speed


@kernel
def _wanted(search: Search, best: Answer) -> float:
    """The highest rank that could still win."""
    if search.goal == ANY and best.reading.rank <= search.limit:
        return -math.inf
    return min(search.limit, max(best.reading.rank, 0.0) + _slack(search))


@kernel
def _wins(search: Search, answer: Answer, best: Answer) -> bool:
    lead = max(best.reading.rank, 0.0) - max(answer.reading.rank, 0.0)
    if abs(lead) > _slack(search):
        return lead > 0
    if search.goal == SENSOR_FIRST and answer.sensor != best.sensor:
        return answer.sensor
    return speaks_before(answer.trust, answer.distance, best.trust, best.distance)


@kernel
def _try_cell(grid: GridView, search: Search, cell: Cell, scratch: Scratch, best: Answer) -> Answer:
    kind, probe = kind_at(grid, cell, search.walled), search.probe
    path, moved = steady(ZERO, search.shift), scratch.moved[: len(probe.core)]
    for index in range(kind.piece_count):
        target = Piece(scratch.tile[: load_piece(grid, cell, kind, index, scratch.tile)], 0.0)
        reading = time_to(target, probe, path, moved) if search.moving else best.reading
        if search.moving and reading.rank > _wanted(search, best):
            continue
        if search.moving and reading.rank > 0:
            gap = Reading(0.0, reading.point, reading.normal)
            place(probe.core, UNTURNED, search.shift * reading.rank, moved)
        else:
            gap = distance_to(target, probe, path, moved)
            if not search.moving and gap.rank > _wanted(search, best):
                continue
        tile, arrived = Tile(target.core, search.walled, kind.one_way), Piece(moved, probe.radius)
        trust, gap = off_seams(grid, tile, arrived, gap, search.shift, search.tolerance)
        reading = Reading(reading.rank, reading.point, gap.normal) if search.moving else gap
        answer = Answer(reading, trust, gap.rank, cell, kind.sensor)
        if _wins(search, answer, best):
            best = answer
    return best


@kernel
def _box_between(grid: GridView, low: Vec2, high: Vec2) -> Box:
    """The box with these corners, which are in cells."""
    size = grid.cell_size
    return union(around(stretch(low, size), 0.0), around(stretch(high, size), 0.0))


@kernel
def _try_cells(
    grid: GridView, search: Search, course: Traversal, reach: float, scratch: Scratch, best: Answer
) -> Answer:
    """Those within `reach` of the course."""
    sweep = sweep_of(grid, padded(course.box, reach), search.shift, search.walled)
    wanted = _wanted(search, best)
    for x in columns(grid, sweep):
        if arrival(sweep.x, x) > wanted:
            break
        for y in rows(grid, sweep, x, wanted):
            kind = kind_at(grid, Cell(x, y), search.walled)
            if kind.piece_count == 0 or not (search.sensors if kind.sensor else search.solids):
                continue
            if arrival(sweep.y, y) > wanted:
                break
            box = _box_between(grid, Vec2(float(x), float(y)), Vec2(x + 1.0, y + 1.0))
            if rank_of(course, box) <= wanted:
                best = _try_cell(grid, search, Cell(x, y), scratch, best)
                wanted = _wanted(search, best)
    return best


@kernel
def search_grid(grid: GridView, search: Search, scratch: Scratch, best: Answer) -> Answer:
    """`best`, or a better answer. A still probe looks ever further until it has the nearest."""
    box = padded(bounds(search.probe.core, search.probe.radius, UNTURNED, ZERO), search.tolerance)
    course = Traversal(box, search.shift, search.moving)
    whole = _box_between(grid, ZERO, Vec2(float(grid.width), float(grid.height)))
    away = 0.0 if search.moving else rank_of(course, whole)
    across, further = (whole.right - whole.left) + (whole.top - whole.bottom), cell_width(grid)
    while _wanted(search, best) >= 0:
        reach = 0.0 if search.moving else min(away + further, _wanted(search, best))
        best = _try_cells(grid, search, course, reach, scratch, best)
        if search.moving or reach >= _wanted(search, best) or further > across:
            break
        further *= 2
    return best


@kernel
def _middle(probe: QueryShape) -> Vec2:
    box = EMPTY
    for part in probe.parts:
        box = union(box, bounds(probe.placed[part.first : part.end], part.radius, UNTURNED, ZERO))
    return Vec2(box.left + box.right, box.bottom + box.top) / 2


@kernel
def into_grid(grid: GridView, core: Core, offset: Vec2, placed: Core) -> None:
    """Move a core in the world by `offset`, and write it in the grid's rigid frame."""
    place(core, Vec2(grid.rotation.x, -grid.rotation.y), to_grid(grid, offset), placed)


@kernel
def _ask_grid(
    grid: GridView, question: Query, start: Vec2, shift: Vec2, limit: float, scratch: Scratch
) -> Answer:
    probe, best = question.probe, NO_ANSWER
    walled, sensors = walls_in(grid, start + _middle(probe)), question.query_filter.sensors
    shift = unrotate(grid.rotation, shift)
    goal = ANY if question.every and not question.moving else FIRST  # no cell is reported
    for part in probe.parts:
        core = scratch.probe[: part.end - part.first]
        into_grid(grid, probe.placed[part.first : part.end], start, core)
        piece, tolerance = Piece(core, part.radius), 4 * tolerance_at(core[0].point, shift)
        search = Search(
            piece, shift, question.moving, limit, True, sensors, goal, walled, tolerance
        )
        best = search_grid(grid, search, scratch, best)
    return best


@kernel
def _note(grid: GridView, answer: Answer, kept: QueryHit) -> None:
    """Ties go to the lower entity."""
    rank, point, normal = answer.reading
    if kept.entity == 0 or rank < kept.rank or (rank == kept.rank and grid.entity < kept.entity):
        kept.entity, kept.rank, kept.tiled = grid.entity, rank, True
        kept.point = grid.origin + rotate(grid.rotation, point)
        kept.normal = rotate(grid.rotation, normal) + ZERO  # no -0.0
        kept.cell_x, kept.cell_y = answer.cell
        kept.tile = tile_at(grid, answer.cell)


@entry
def query_grids(
    grids: Array[GridView],
    question: Query,
    starts: Array[Vec2],
    ends: Array[Vec2],
    scratch: Scratch,
    found: Array[QueryHit],
) -> None:
    """Improve on the row of `found` for each start, or with `every` for each grid."""
    for row in range(len(starts)):
        for index in range(len(grids)):
            grid, kept = grids[index], found[index if question.every else row]
            if admits(question.query_filter, grid.entity, grid.layer, False):
                limit = max(kept.rank, 0.0) if kept.entity else question.limit
                shift = ends[row] - starts[row]
                answer = _ask_grid(grid, question, starts[row], shift, limit, scratch)
                if answer.reading.rank <= limit:
                    _note(grid, answer, kept)
