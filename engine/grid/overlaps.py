"""Which placed shapes intersect tile grids. A shape and a grid make one pair."""

from ..geometry.bvh import EMPTY, union
from ..geometry.filters import may_meet
from ..geometry.overlaps import Pair
from ..geometry.separation import TOUCHING, bounds
from ..geometry.shape_cast import Piece, tolerance_at
from ..geometry.store import Collider, Shapes
from ..jit import Array, entry, kernel
from ..math.plane import UNTURNED, ZERO, rotate
from ..vector import Vec2
from .pieces import walls_in
from .query import NO_ANSWER, SENSOR_FIRST, Answer, Scratch, Search, into_grid, search_grid
from .view import GridView, tile_at


@kernel
def _deepest(
    grid: GridView, shapes: Shapes, collider: Collider, solids: bool, scratch: Scratch
) -> Answer:
    parts = shapes.parts[collider.first_part : collider.first_part + collider.part_count]
    box, best = EMPTY, NO_ANSWER
    for part in parts:
        box = union(box, bounds(shapes.placed[part.first : part.end], part.radius, UNTURNED, ZERO))
    walled = walls_in(grid, Vec2(box.left + box.right, box.bottom + box.top) / 2)
    for part in parts:
        core = scratch.probe[: part.end - part.first]
        into_grid(grid, shapes.placed[part.first : part.end], ZERO, core)
        piece, tolerance = Piece(core, part.radius), 4 * tolerance_at(core[0].point, ZERO)
        search = Search(piece, ZERO, False, TOUCHING, solids, True, SENSOR_FIRST, walled, tolerance)
        best = search_grid(grid, search, scratch, best)
    return best


@kernel
def _describe(pair: Pair, grid: GridView, entity: int, slot: int, answer: Answer) -> None:
    normal = rotate(grid.rotation, answer.reading.normal)
    pair.a, pair.b = min(entity, grid.entity), max(entity, grid.entity)
    pair.slot_a = pair.slot_b = slot  # the pair is found afresh when this one changes
    pair.key = pair.a << 32 | pair.b
    pair.depth = max(-answer.reading.rank, 0.0)
    pair.normal = (normal if grid.entity < entity else -normal) + ZERO  # no -0.0
    pair.grid, pair.sensed = grid.entity, tile_at(grid, answer.cell) if answer.sensor else 0
    pair.cell_x, pair.cell_y = answer.cell


@entry
def find_tile_pairs(
    grids: Array[GridView],
    shapes: Shapes,
    slots: Array[int],
    sensing: bool,
    scratch: Scratch,
    pairs: Array[Pair],
) -> int:
    """List the pairs of `slots`; if `sensing`, only those with a sensor. -1: no more room."""
    count = 0
    for slot in slots:
        collider = shapes.colliders[slot]
        for grid in grids:
            is_other = collider.part_count > 0 and collider.entity != grid.entity
            if not (is_other and may_meet(grid, collider)):
                continue
            answer = _deepest(grid, shapes, collider, collider.sensor or not sensing, scratch)
            if answer.reading.rank <= TOUCHING:
                if count == len(pairs):
                    return -1
                _describe(pairs[count], grid, collider.entity, slot, answer)
                count += 1
    return count
