"""Exactly one system moves an entity. The component that hands it to one derives from this."""

from ..engine.ecs.component import Component
from ..engine.ecs.core import World
from ..engine.ecs.storage import Storage
from ..engine.jit import Rows
from .transform import Velocity


class Mover(Component):
    """The base of RigidBody and Projectile. MovementSystem leaves their entities alone."""

    _companion = Velocity


def movers(storage: Storage) -> list[type]:
    """The kinds of Mover that `storage` has held."""
    return [kind for kind in storage.tables if issubclass(kind, Mover)]


def equip(world: World, kind: type[Mover], slots: Rows | None = None) -> None:
    """Report entities whose `kind` cannot work, and give a Velocity to any that still needs one.

    Spawning gives it, but plain esper calls and later edits can leave an entity without.
    """
    storage = world._storage
    storage.check(kind, excludes=[other for other in movers(storage) if other is not kind])
    table = storage.table(kind)
    if slots is None:
        slots = storage.select((kind,), (Velocity,))
    for slot in slots[table.present[slots] & ~storage.table(Velocity).present[slots]].tolist():
        if table.objects[slot]._wants_companion():
            world.add(int(storage.entities[slot]), Velocity())
