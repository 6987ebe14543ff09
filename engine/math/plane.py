"""Vector helpers for kernels. A rotation is the unit vector (cos, sin) of its angle."""

import math

from ..jit import Record, kernel
from ..vector import Vec2, cos_sin, cos_sin_past

ZERO = Vec2(0.0, 0.0)
NO_ROTATION = Vec2(1.0, 0.0)

kernel(cos_sin_past)
kernel(cos_sin)


class Pose(Record):
    """Scales, then rotates, then moves."""

    position: Vec2
    angle: float
    scale: Vec2


class Motion(Record):
    linear: Vec2
    angular: float


@kernel
def dot(a: Vec2, b: Vec2) -> float:
    return a.x * b.x + a.y * b.y


@kernel
def cross(a: Vec2, b: Vec2) -> float:
    """Positive when `b` points to the left of `a`."""
    return a.x * b.y - a.y * b.x


@kernel
def left_of(v: Vec2) -> Vec2:
    """The perpendicular: `v` turned a quarter anticlockwise."""
    return Vec2(-v.y, v.x)


@kernel
def length(v: Vec2) -> float:
    return math.sqrt(v.x * v.x + v.y * v.y)


@kernel
def l1_norm(v: Vec2) -> float:
    """An upper bound on the length that needs no square root."""
    return abs(v.x) + abs(v.y)


@kernel
def unit(v: Vec2) -> Vec2:
    """`v` with length 1, or the x axis if it has no direction."""
    size = math.sqrt(v.x * v.x + v.y * v.y)
    return v / size if size > 0.0 else NO_ROTATION


@kernel
def stretch(v: Vec2, scale: Vec2) -> Vec2:
    return Vec2(v.x * scale.x, v.y * scale.y)


@kernel
def rotation_of(angle: float) -> Vec2:
    cos, sin = cos_sin(angle)
    return Vec2(cos, sin)


@kernel
def rotate(rotation: Vec2, v: Vec2) -> Vec2:
    return Vec2(rotation.x * v.x - rotation.y * v.y, rotation.y * v.x + rotation.x * v.y)


@kernel
def unrotate(rotation: Vec2, v: Vec2) -> Vec2:
    return Vec2(rotation.x * v.x + rotation.y * v.y, rotation.x * v.y - rotation.y * v.x)


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))


@kernel
def limited(v: Vec2, limit: float) -> Vec2:
    """Each component clamped to plus or minus `limit`."""
    return Vec2(clamp(v.x, -limit, limit), clamp(v.y, -limit, limit))


def angle_of(v: Vec2) -> float:
    """`atan2` with the same bits on every CPU: the library's result only seeds a series."""
    guess = round(math.atan2(v.y, v.x), 4)
    rest = unrotate(rotation_of(guess), v)
    tangent = rest.y / rest.x
    return guess + tangent - tangent * tangent * tangent / 3
