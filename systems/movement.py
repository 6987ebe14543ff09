"""Motion with no collisions."""

from ..components.child_of import ChildOf
from ..components.mover import Mover
from ..components.transform import Transform, Velocity
from ..engine.ecs.system import System


class MovementSystem(System):
    """Moves and turns each entity by its Velocity, unless another system is in charge of it.

    A child moves in its parent's frame.
    """

    def process(self, dt: float) -> None:
        others: tuple[type, ...] = (*self.world.component_types(Mover),)
        if self.world.component_types(ChildOf):
            self._move(ChildOf, others, dt)
            others += (ChildOf,)
        self._move(Transform, others, dt)

    def _move(self, cls: type, others: tuple[type, ...], dt: float) -> None:
        with self.world.batch(cls, Velocity, without=others) as (pose, velocity):
            if len(pose):
                pose.position += velocity.linear * dt
                if velocity.angular.any():
                    pose.angle += velocity.angular * dt
