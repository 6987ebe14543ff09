"""The shadows of tiles."""

import math

from ..geometry.bvh import EMPTY, Box, around, union
from ..grid.pieces import CellRange, solid_at
from ..grid.view import GridView
from ..jit import Array, kernel
from ..jit.language.records import WIDTH
from ..math.plane import ZERO, clamp, dot, length
from ..vector import Vec2
from .edges import (
    Affine,
    Edges,
    Sight,
    apply,
    beside,
    get_edge,
    invert,
    is_flat,
    on_screen,
    seen_from,
)
from .shadow_map import ShadowMap, add_edges, is_hidden
from .tile_edges import CHUNK, Region, Tiles, chunk_edges, chunks_across

STACK_SIZE = 32  # each level halves one side of at most 2**11 chunks
_SMALL = 3  # chunks each way; so few cost less to draw than to halve and test
_CLEARANCE = 1e-3  # cells; a light this near to a tile is in it


@kernel
def _chunks_under(grid: GridView, frame: Affine, box: Box) -> CellRange:
    cells = EMPTY
    for x in (box.left, box.right):
        for y in (box.bottom, box.top):
            cells = union(cells, around(invert(frame, Vec2(x, y)), _CLEARANCE))
    width, height = float(chunks_across(grid.width)), float(chunks_across(grid.height))
    return CellRange(
        int(clamp(cells.left / CHUNK, 0.0, width)),
        int(clamp(cells.bottom / CHUNK, 0.0, height)),
        int(clamp(cells.right / CHUNK + 1, 0.0, width)),
        int(clamp(cells.top / CHUNK + 1, 0.0, height)),
    )


@kernel
def _is_solid(grid: GridView, cells: Vec2) -> bool:
    return solid_at(grid, cells, False, True)


@kernel
def _touches(grid: GridView, cells: Vec2) -> bool:
    for x in (-_CLEARANCE, _CLEARANCE):
        for y in (-_CLEARANCE, _CLEARANCE):
            if _is_solid(grid, cells + Vec2(x, y)):
                return True
    return False


@kernel
def clear_of_tiles(tiles: Tiles, sight: Sight, light: Vec2) -> tuple[Vec2, bool]:
    """A light in a tile comes out at the nearest face within a cell. Else it is buried: True."""
    for index in range(len(tiles.grids)):
        grid, frame = tiles.grids[index], on_screen(tiles.placements[index], sight)
        if not is_flat(frame) and _touches(grid, invert(frame, light)):
            light = _way_out(tiles, index, frame, light)
            if _is_solid(grid, invert(frame, light)):
                return light, True
    return light, False


@kernel
def _passes_by(groups: Array[Edges], edge: int, cell: Vec2) -> bool:
    """Whether the edge's box is within a cell of a point each way."""
    start, end = get_edge(groups, edge)
    middle, half = (start + end) / 2 - cell, (end - start) / 2
    return max(abs(middle.x) - abs(half.x), abs(middle.y) - abs(half.y)) <= 1


@kernel
def _way_out(tiles: Tiles, index: int, frame: Affine, light: Vec2) -> Vec2:
    grid, width, height = tiles.grids[index], length(frame.x_axis), length(frame.y_axis)
    spot, nearest, clearance = light, max(width, height), _CLEARANCE * min(width, height)
    near, cell = _chunks_under(grid, frame, around(light, nearest)), invert(frame, light)
    for x in range(near.left, near.right):
        for y in range(near.bottom, near.top):
            groups = chunk_edges(tiles, index, x, y)
            for edge in range(len(groups) * WIDTH):
                if not _passes_by(groups, edge, cell):
                    continue
                outside = beside(groups, edge, frame, light, clearance)
                distance = length(outside - light)
                if distance < nearest and not _is_solid(grid, invert(frame, outside)):
                    spot, nearest = outside, distance
    return spot


@kernel
def add_tiles(
    shadows: ShadowMap,
    tiles: Tiles,
    sight: Sight,
    region: Box,
    light: Vec2,
    axis: Vec2,
    penetration: float,
) -> None:
    for index in range(len(tiles.grids)):
        frame = on_screen(tiles.placements[index], sight)
        if is_flat(frame):
            continue
        chunks = _chunks_under(tiles.grids[index], frame, region)
        if chunks.left < chunks.right and chunks.bottom < chunks.top:
            _add_grid(shadows, tiles, index, seen_from(frame, light, axis), chunks, penetration)


@kernel
def _add_chunks(
    shadows: ShadowMap, tiles: Tiles, index: int, frame: Affine, chunks: CellRange
) -> None:
    light = invert(frame, ZERO)
    width, height = dot(frame.x_axis, frame.x_axis), dot(frame.y_axis, frame.y_axis)  # squared
    for x in range(chunks.left, chunks.right):
        across = light.x - clamp(light.x, x * CHUNK, (x + 1) * CHUNK)
        for y in range(chunks.bottom, chunks.top):
            up = light.y - clamp(light.y, y * CHUNK, (y + 1) * CHUNK)
            if across * across * width + up * up * height < shadows.reach**2:
                add_edges(shadows, chunk_edges(tiles, index, x, y), frame)


@kernel
def _set(region: Region, chunks: CellRange) -> None:
    region.left, region.bottom, region.right, region.top = chunks


@kernel
def _add_grid(
    shadows: ShadowMap,
    tiles: Tiles,
    index: int,
    frame: Affine,
    chunks: CellRange,
    penetration: float,
) -> None:
    """Halves the chunks, nearer half first, so a light in a cave never looks at the rest of it."""
    light, stack, height = invert(frame, ZERO) / CHUNK, tiles.stack, 1
    across, up = length(frame.x_axis) * CHUNK / 2, length(frame.y_axis) * CHUNK / 2
    _set(stack[0], chunks)
    while height:
        height -= 1
        region = stack[height]
        left, bottom, right, top = region.left, region.bottom, region.right, region.top
        center = apply(frame, Vec2(float(left + right), float(bottom + top)) * (CHUNK / 2))
        x, y = (right - left) * across, (top - bottom) * up
        if is_hidden(shadows, center, math.sqrt(x * x + y * y), penetration):
            continue
        if max(right - left, top - bottom) <= _SMALL:
            _add_chunks(shadows, tiles, index, frame, CellRange(left, bottom, right, top))
            continue
        if right - left >= top - bottom:
            cut = (left + right) // 2
            low, high = CellRange(left, bottom, cut, top), CellRange(cut, bottom, right, top)
            low_first = light.x < cut
        else:
            cut = (bottom + top) // 2
            low, high = CellRange(left, bottom, right, cut), CellRange(left, cut, right, top)
            low_first = light.y < cut
        _set(stack[height + low_first], low)
        _set(stack[height + 1 - low_first], high)
        height += 2
