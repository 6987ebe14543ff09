"""The World and System that games use."""

from typing import TYPE_CHECKING

from .engine import world
from .engine.ecs import system


class World(world.World):
    __doc__ = world.World.__doc__


if TYPE_CHECKING:

    class System(system.System):
        world: World

else:
    System = system.System
