"""Questions about two shapes that need no world."""

from dataclasses import dataclass

from ...components.shapes import SHAPES, Shape
from ...components.shapes.shape import template_of
from ...components.transform import Transform
from ...engine.built_in import built_in
from ...engine.errors import BadTypeError
from ...engine.geometry.query_shape import QueryShape, least_separation, make_query_shape
from ...engine.geometry.separation import TOUCHING
from ...engine.math.scales import unflattened
from ...engine.vector import Vec2


@built_in
@dataclass(frozen=True, slots=True)
class Overlap:
    """Moving the second shape by `normal * depth` would leave the two just touching."""

    depth: float
    """In units. 0 if they only touch."""
    normal: Vec2


@built_in
@dataclass(frozen=True, slots=True)
class Separation:
    """The shortest way between two shapes: `point_b` is `point_a + normal * distance`.

    For shapes that overlap, `distance` is minus the depth.
    """

    distance: float
    normal: Vec2
    """A unit vector, from the first shape towards the second."""
    point_a: Vec2
    point_b: Vec2


def separation(
    shape_a: Shape, transform_a: Transform, shape_b: Shape, transform_b: Transform
) -> Separation:
    """The distance between two shapes, and the closest point of each."""
    distance, normal, point = least_separation(
        placed(shape_a, transform_a), placed(shape_b, transform_b)
    )
    normal, point = Vec2(*normal), Vec2(*point)
    return Separation(distance, normal, point, point + normal * distance)


def intersect(
    shape_a: Shape, transform_a: Transform, shape_b: Shape, transform_b: Transform
) -> Overlap | None:
    """How two shapes overlap, or None if they are apart. Touching counts, with a depth of 0."""
    distance, normal, _ = least_separation(
        placed(shape_a, transform_a), placed(shape_b, transform_b)
    )
    return Overlap(max(0.0, -distance), Vec2(*normal)) if distance <= TOUCHING else None


def placed(shape: Shape, transform: Transform) -> QueryShape:
    if not isinstance(shape, SHAPES) or not isinstance(transform, Transform):
        raise BadTypeError(
            f"Expected a shape and then a Transform, not {shape!r} and {transform!r}."
        )
    scale = unflattened(transform.scale)
    return make_query_shape(template_of(shape, scale), transform.position, transform.angle, scale)
