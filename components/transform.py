"""Where an entity is, and how it moves."""

import numbers
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..engine import checks
from ..engine.built_in import built_in
from ..engine.ecs.component import Component
from ..engine.ecs.fields import Number, Vector, field
from ..engine.limits import MAX_ANGLE, MAX_COORDINATE, MAX_SCALE, MAX_SPEED
from ..engine.math.plane import Motion, Pose, stretch
from ..engine.math.scales import unflattened
from ..engine.vector import Vec2, VectorLike


class Scale(Vector):
    """A factor along each axis, or one for both. A negative factor mirrors."""

    widest = (-MAX_SCALE, MAX_SCALE)

    if TYPE_CHECKING:

        def __set__(self, handle: Component, value: VectorLike | float) -> None: ...

    def encode(self, value: Any) -> Sequence[Any]:
        single = not isinstance(value, tuple) and isinstance(value, numbers.Real)
        return super().encode((value, value) if single else value)


@built_in
class Transform(Component, record=Pose, aliases={"x": ("position", 0), "y": ("position", 1)}):
    """Scales an entity, then turns it by `angle` radians anticlockwise, then moves it."""

    position: Vector = field(default=(0, 0), low=-MAX_COORDINATE, high=MAX_COORDINATE)
    """In the world's units."""
    angle: Number = field(default=0, low=-MAX_ANGLE, high=MAX_ANGLE)
    scale: Scale = field(default=(1, 1))
    """A factor along each axis; one number sets both. A negative factor mirrors. At zero nothing
    is drawn, and a shape collides as a sliver, a millionth of its size across."""

    @property
    def x(self) -> float:
        """The first part of `position`."""
        return self.position[0]

    @x.setter
    def x(self, value: float) -> None:
        Transform.position.write(self, (value, self.y), 0)

    @property
    def y(self) -> float:
        """The second part of `position`."""
        return self.position[1]

    @y.setter
    def y(self, value: float) -> None:
        Transform.position.write(self, (self.x, value), 1)

    def to_world(self, point: VectorLike) -> Vec2:
        """Where a point of the entity is in the world."""
        return self.position + stretch(checks.vector("point", point), self.scale).rotated(
            self.angle
        )

    def to_local(self, point: VectorLike) -> Vec2:
        """Where a point of the world is on the entity."""
        x, y = (checks.vector("point", point) - self.position).rotated(-self.angle)
        across, up = unflattened(self.scale)
        return Vec2(x / across, y / up)


@built_in
class Velocity(Component, record=Motion):
    """Units a second, and radians a second anticlockwise. A body's is of its centre of mass."""

    linear: Vector = field(default=(0, 0), low=-MAX_SPEED, high=MAX_SPEED)
    """Units a second."""
    angular: Number = field(default=0, low=-MAX_SPEED, high=MAX_SPEED)
    """Radians a second, anticlockwise."""
