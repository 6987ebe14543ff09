"""Exactly one system moves an entity. The component that hands it to one derives from this."""

from ..engine.ecs.component import Component
from .transform import Transform, Velocity


class Mover(Component, requires=Velocity, needs=Transform, exclusive=True):
    """The base of components that hand an entity to a system that moves it, as RigidBody does.

    MovementSystem leaves the entity alone, and a second Mover or a ChildOf on it is an error.
    It needs a Transform, and is given a Velocity, which others read to see how it moves.
    """
