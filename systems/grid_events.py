"""What GridRaySystem reports."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..engine.jit import Rows
from ..engine.vector import Vec2

Axis: TypeAlias = Literal["x", "y"]
AXES: tuple[Axis, Axis] = ("x", "y")


@dataclass(frozen=True, slots=True)
class TileCrossing:
    """The projectile `entity` is about to enter `cell` of the entity `grid`, which holds `tile`.

    `axis` is the grid axis along which it enters: "x" through a side, "y" from above or below.
    """

    entity: int
    grid: int
    cell: tuple[int, int]
    tile: int
    axis: Axis
    velocity: Vec2


@dataclass(frozen=True, slots=True)
class TileHit:
    """The projectile `entity` hit `cell` of the entity `grid`, entering along the grid's `axis`.

    `tile` and `velocity` are as they were just before. Vectors are in world space, and `normal`
    points out of the tile. At a solid border, `cell` lies just outside the grid and `tile` is 0.
    """

    entity: int
    grid: int
    cell: tuple[int, int]
    tile: int
    axis: Axis
    point: Vec2
    normal: Vec2
    velocity: Vec2


def tile_hits(hits: Rows) -> list[TileHit]:
    """Events from rows of `flight.Hit`."""
    names = ("entity", "grid", "cell_x", "cell_y", "tile", "axis", "point", "normal", "velocity")
    return [
        TileHit(entity, grid, (x, y), tile, AXES[axis], Vec2(*at), Vec2(*normal), Vec2(*velocity))
        for entity, grid, x, y, tile, axis, at, normal, velocity in zip(
            *(hits[name].tolist() for name in names), strict=True
        )
    ]
