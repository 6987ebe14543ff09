"""Lights, and what casts their shadows. RenderSystem draws them when it has an `ambient`."""

import math

from ..engine.built_in import built_in
from ..engine.ecs.component import Component
from ..engine.ecs.fields import ColorField, Flag, Number, field
from ..engine.lighting.records import LightRow
from ..engine.limits import MAX_ANGLE, MAX_COORDINATE
from .scaled import Scaled
from .shapes import SHAPES
from .tiles.grid import TileGrid
from .transform import Transform

MAX_INTENSITY = 100


@built_in
class Light(Component, record=LightRow, needs=Transform):
    """Lights what is within `radius` units, if the RenderSystem has an `ambient` colour.

    At a distance d it adds `color * intensity * (1 - d / radius) ** falloff` to the ambient light.
    """

    radius: Number = field(low=0, high=MAX_COORDINATE)
    """In the world's units. The Transform's scale does not change it."""
    color: ColorField = field(default="white")
    """Its opacity dims it."""
    shadows: Flag = field(default=True, kw_only=True)
    """Whether each Occluder blocks it."""
    intensity: Number = field(default=1, low=0, high=MAX_INTENSITY, kw_only=True)
    """Multiplies `color`. Above 1, things near it are brighter than their own colours."""
    falloff: Number = field(default=1.5, low=0, high=100, kw_only=True)
    """0 is even right up to `radius`, 1 fades in a straight line, and more fades sooner."""
    direction: Number = field(default=0, low=-MAX_ANGLE, high=MAX_ANGLE, kw_only=True)
    """Where a cone points, in radians anticlockwise from the entity's own x axis."""
    spread: Number = field(default=math.tau, low=0, high=math.tau, kw_only=True)
    """The whole width of the cone, in radians. By default, all round."""
    feather: Number = field(default=0.4, low=0, high=1, kw_only=True)
    """The part of the way from a cone's edge to its middle over which it fades in."""
    softness: Scaled = field(default=None, kw_only=True)
    """The width of the source, in units: 0 casts sharp shadows. The default is 0.4 m."""
    penetration: Scaled = field(default=None, kw_only=True)
    """How far into an occluder it lights the face that it meets. The default is 0.75 m."""
    height: Scaled = field(default=None, kw_only=True)
    """Above the picture, for normal maps: a lower light shows more relief. The default is 1.5 m."""


@built_in
class Occluder(Component, needs=[Transform, (*SHAPES, TileGrid)]):
    """The entity's shape, or its grid's solid tiles, cast shadows from each Light."""
