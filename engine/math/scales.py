"""A scale may be zero, which geometry cannot work with."""

from ..jit import kernel
from ..limits import MIN_SCALE
from ..vector import Vec2


@kernel
def unflattened(scale: Vec2) -> Vec2:
    """`scale` with no factor nearer zero than MIN_SCALE, so that a flat shape is a sliver."""
    x, y = max(abs(scale.x), MIN_SCALE), max(abs(scale.y), MIN_SCALE)
    return Vec2(-x if scale.x < 0 else x, -y if scale.y < 0 else y)
