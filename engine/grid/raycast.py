"""Many rays at once, each to the first solid tile of any grid."""

from ..geometry.separation import Core
from ..jit import Array, Record, entry
from ..math.plane import ZERO
from ..vector import Vec2
from .dda import contact, first_cell, misses, ray_between, walk
from .faces import first_face
from .view import GridView, tile_at


class GridRayHit(Record):
    grid: int  # an entity; 0 if nothing is hit
    cell_x: int
    cell_y: int
    tile: int
    fraction: float
    point: Vec2
    normal: Vec2


@entry
def cast_rays(
    grids: Array[GridView], starts: Array[Vec2], ends: Array[Vec2], found: Array[GridRayHit]
) -> None:
    for row in range(len(found)):
        seen = found[row]
        seen.grid = seen.cell_x = seen.cell_y = seen.tile = 0
        seen.fraction, seen.point, seen.normal = 1.0, ends[row], ZERO
        for index in range(len(grids)):
            grid = grids[index]
            ray = ray_between(grid, starts[row], ends[row])
            if misses(grid, ray):
                continue
            crossing = walk(grid, ray, first_cell(grid, ray), seen.fraction)
            if crossing.time < seen.fraction or (crossing.time == 1.0 and seen.grid == 0):
                seen.grid, seen.fraction = grid.entity, abs(crossing.time)
                seen.cell_x, seen.cell_y = crossing.ahead
                seen.tile = tile_at(grid, crossing.ahead)
                seen.point, seen.normal = contact(grid, ray, crossing)


@entry
def cast_at_faces(
    grids: Array[GridView],
    starts: Array[Vec2],
    ends: Array[Vec2],
    scratch: Core,
    found: Array[GridRayHit],
) -> None:
    """Improve on what `cast_rays` found, with the grids that have shaped or one-way tiles."""
    for row in range(len(found)):
        seen = found[row]
        for grid in grids:
            face = first_face(grid, starts[row], ends[row], seen.fraction, scratch)
            if face.time < seen.fraction or (face.time == 1.0 and seen.grid == 0):
                seen.grid, seen.fraction, seen.tile = (
                    grid.entity,
                    face.time,
                    tile_at(grid, face.cell),
                )
                seen.cell_x, seen.cell_y = face.cell
                seen.point, seen.normal = face.point, face.normal
