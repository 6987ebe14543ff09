"""The shapes that collide and are drawn. They are immutable, so one may serve many entities."""

from .chain import Chain
from .compound import CompoundShape
from .convex import ConvexShape
from .shape import Shape

__all__ = ["AREAS", "SHAPES", "Chain", "CompoundShape", "ConvexShape", "Shape"]

AREAS = (ConvexShape, CompoundShape)  # the shapes that have an inside
SHAPES = (*AREAS, Chain)  # the components that give an entity its shape
