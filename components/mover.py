"""Exactly one system moves an entity. The component that hands it to one derives from this."""

from ..engine.ecs.component import Component
from ..engine.ecs.storage import Storage
from ..engine.world import World
from .transform import Velocity


class Mover(Component):
    """The base of RigidBody and Projectile. MovementSystem leaves their entities alone."""


def movers(storage: Storage) -> list[type]:
    """The kinds of Mover that `storage` has held."""
    return [kind for kind in storage.tables if issubclass(kind, Mover)]


def equip(world: World, kind: type[Mover]) -> None:
    """Report entities whose `kind` cannot work, and give a Velocity to those that lack one."""
    storage = world._storage
    storage.check(kind, excludes=[other for other in movers(storage) if other is not kind])
    for entity in storage.entities[storage.select((kind,), (Velocity,))].tolist():
        world.add(entity, Velocity())
