"""The edges between a grid's solid tiles and the open, found a chunk at a time as light needs them.

They are in cells. The sides of a row of whole tiles are joined into one edge.
"""

from typing import NamedTuple

from ..geometry.separation import Core
from ..grid.pieces import kind_at, load_piece
from ..grid.view import Cell, GridView
from ..jit import Array, Int32, Record, kernel
from ..jit.language.records import WIDTH
from ..math.plane import ZERO
from ..vector import Vec2
from .edges import Edges, Placement, set_edge

CHUNK = 8  # cells each way


class Chunk(Record):
    first: Int32  # its groups of edges
    end: Int32
    known: bool


class Region(Record):
    """A rectangle of chunks, ends excluded."""

    left: int
    bottom: int
    right: int
    top: int


class Tiles(NamedTuple):
    """Every grid that casts shadows."""

    grids: Array[GridView]  # with a `cell_size` of 1: a placement's scale has the real one
    placements: Array[Placement]
    starts: Array[int]  # each grid's first chunk; they go by x and then y, as cells do
    chunks: Array[Chunk]
    edges: Array[Edges]
    used: Array[int]  # one number: how many groups
    room: int  # the most groups that one chunk can have
    core: Core  # for one piece of a tile
    stack: Array[Region]


@kernel
def chunks_across(cells: int) -> int:
    return (cells + CHUNK - 1) // CHUNK


@kernel
def chunk_edges(tiles: Tiles, index: int, x: int, y: int) -> Array[Edges]:
    """Those of chunk (x, y) of a grid. They are good until the next call."""
    grid = tiles.grids[index]
    chunk = tiles.chunks[tiles.starts[index] + x * chunks_across(grid.height) + y]
    if not chunk.known:
        if tiles.used[0] + tiles.room > len(tiles.edges):  # full: so memory never grows
            tiles.used[0] = 0
            for each in tiles.chunks:
                each.known &= each.first == each.end
        first = tiles.used[0]
        tiles.used[0] += _trace(grid, Cell(x * CHUNK, y * CHUNK), tiles.core, tiles.edges[first:])
        chunk.first, chunk.end, chunk.known = first, tiles.used[0], True
    return tiles.edges[chunk.first : chunk.end]


@kernel
def _is_whole(grid: GridView, x: int, y: int) -> bool:
    kind = kind_at(grid, Cell(x, y), False)
    return kind.full and not kind.sensor


@kernel
def _trace(grid: GridView, corner: Cell, core: Core, out: Array[Edges]) -> int:
    """Returns how many groups it has filled."""
    count, any_whole = 0, False
    for x in range(corner.x, corner.x + CHUNK):
        for y in range(corner.y, corner.y + CHUNK):
            kind = kind_at(grid, Cell(x, y), False)
            any_whole |= kind.full
            if kind.piece_count and not (kind.full or kind.sensor):
                count = _trace_pieces(grid, Cell(x, y), core, out, count)
    if any_whole:
        for step in (Cell(1, 0), Cell(0, 1), Cell(-1, 0), Cell(0, -1)):
            count = _trace_sides(grid, corner, step, out, count)
    while count % WIDTH:
        set_edge(out, count, ZERO, ZERO)
        count += 1
    return count // WIDTH


@kernel
def _trace_sides(grid: GridView, corner: Cell, step: Cell, out: Array[Edges], count: int) -> int:
    """The open sides of whole tiles that run along `step`, which have the open on their right."""
    right, top = int(step.x < step.y), int(step.x + step.y < 0)  # the corner where a side starts
    first_x, first_y = corner.x + right * (CHUNK - 1), corner.y + top * (CHUNK - 1)
    offset = start = Vec2(float(right), float(top))
    for row in range(CHUNK):
        x, y, running = first_x - step.y * row, first_y + step.x * row, False
        for _ in range(CHUNK):
            is_open = _is_whole(grid, x, y) and not _is_whole(grid, x + step.y, y - step.x)
            if is_open:
                if not running:
                    start, count = offset + Vec2(x, y), count + 1
                set_edge(out, count - 1, start, offset + Vec2(x + step.x, y + step.y))
            x, y, running = x + step.x, y + step.y, is_open
    return count


@kernel
def _trace_pieces(grid: GridView, cell: Cell, core: Core, out: Array[Edges], count: int) -> int:
    kind = kind_at(grid, cell, False)
    for piece in range(kind.piece_count):
        corners = core[: load_piece(grid, cell, kind, piece, core)]
        start = corners[len(corners) - 1].point
        for corner in corners:
            if not _is_covered(grid, cell, start, corner.point):
                set_edge(out, count, start, corner.point)
                count += 1
            start = corner.point
    return count


@kernel
def _is_covered(grid: GridView, cell: Cell, start: Vec2, end: Vec2) -> bool:
    """Whether an edge lies along a side of its cell, against a whole tile."""
    for side in (0, 1):
        if start.x == end.x == cell.x + side:
            return _is_whole(grid, cell.x + 2 * side - 1, cell.y)
        if start.y == end.y == cell.y + side:
            return _is_whole(grid, cell.x, cell.y + 2 * side - 1)
    return False
