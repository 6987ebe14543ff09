"""Many rays at once, each to the first solid tile of any grid."""

from ..geometry.separation import Core
from ..jit import Array, Record, entry
from ..math.plane import ZERO
from ..vector import Vec2
from .dda import first_cell, hit_point_and_normal, misses, ray_between, traverse
from .faces import raycast_faces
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
        hit = found[row]
        hit.grid = hit.cell_x = hit.cell_y = hit.tile = 0
        hit.fraction, hit.point, hit.normal = 1.0, ends[row], ZERO
        for index in range(len(grids)):
            grid = grids[index]
            ray = ray_between(grid, starts[row], ends[row])
            if misses(grid, ray):
                continue
            crossing = traverse(grid, ray, first_cell(grid, ray), hit.fraction)
            if crossing.time < hit.fraction or (crossing.time == 1.0 and hit.grid == 0):
                hit.grid, hit.fraction = grid.entity, abs(crossing.time)
                hit.cell_x, hit.cell_y = crossing.ahead
                hit.tile = tile_at(grid, crossing.ahead)
                hit.point, hit.normal = hit_point_and_normal(grid, ray, crossing)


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
        hit = found[row]
        for grid in grids:
            face = raycast_faces(grid, starts[row], ends[row], hit.fraction, scratch)
            if face.time < hit.fraction or (face.time == 1.0 and hit.grid == 0):
                hit.grid, hit.fraction = grid.entity, face.time
                hit.tile = tile_at(grid, face.cell)
                hit.cell_x, hit.cell_y = face.cell
                hit.point, hit.normal = face.point, face.normal
