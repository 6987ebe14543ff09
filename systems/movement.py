"""Motion with no collisions."""

from ..components.child_of import ChildOf
from ..components.mover import movers
from ..components.transform import Transform, Velocity
from ..engine.ecs.system import System


class MovementSystem(System):
    """Moves and turns each entity by its Velocity, unless another system is in charge of it.

    A child moves in its parent's frame.
    """

    def process(self, dt: float) -> None:
        others = movers(self.world._storage)
        if ChildOf in self.world._storage.tables:
            self._move(ChildOf, others, dt)
            others.append(ChildOf)
        self._move(Transform, others, dt)

    def _move(self, kind: type, others: list[type], dt: float) -> None:
        if not len(self.world._storage.select((kind, Velocity), others)):
            return
        with self.world.batch(kind, Velocity, without=others) as (pose, velocity):
            pose.position += velocity.linear * dt
            if velocity.angular.any():
                pose.angle += velocity.angular * dt
