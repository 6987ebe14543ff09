"""What the camera looks at."""

from ..engine.built_in import built_in
from ..engine.ecs.component import Component
from ..engine.ecs.fields import Vector, field
from ..engine.limits import MAX_COORDINATE
from .transform import Transform


@built_in
class CameraTarget(Component, needs=Transform):
    """CameraFollow looks at this entity's position plus `offset`, in world units."""

    offset: Vector = field(default=(0, 0), low=-MAX_COORDINATE, high=MAX_COORDINATE)
