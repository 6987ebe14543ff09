"""Motion with no collisions."""

from ..components.mover import movers
from ..components.transform import Transform, Velocity
from ..engine.ecs.system import System


class MovementSystem(System):
    """Moves and turns each entity by its Velocity, unless another system is in charge of it."""

    def process(self, dt: float) -> None:
        others = movers(self.world._storage)
        if not len(self.world._storage.select((Transform, Velocity), others)):
            return
        with self.world.batch(Transform, Velocity, without=others) as (transform, velocity):
            transform.position += velocity.linear * dt
            if velocity.angular.any():
                transform.angle += velocity.angular * dt
