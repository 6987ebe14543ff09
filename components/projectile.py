"""A point that flies through tile grids."""

from ..engine.ecs.fields import Flag, Number, field
from ..engine.grid.flight import Shot
from .mover import Mover
from .transform import Transform


class Projectile(Mover, record=Shot):
    """Hands an entity to GridRaySystem, which moves it by its Velocity as a point.

    At a hit the velocity along the normal is reversed and scaled by `bounce`, from 0 to 1. With
    `breaks_tiles` the tile is emptied too. `gravity_scale` multiplies the system's gravity.
    """

    bounce: Number = field(default=1, low=0, high=1)
    breaks_tiles: Flag = field(default=False, kw_only=True)
    gravity_scale: Number = field(default=1, low=-1e6, high=1e6, kw_only=True)

    _needs = ((Transform,),)
