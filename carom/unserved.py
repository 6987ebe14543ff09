"""A warning for a component that does nothing because its system is missing."""

import warnings
from typing import TYPE_CHECKING

from .components.animation import Animation
from .components.camera_target import CameraTarget
from .components.character import Character
from .components.particle_emitter import ParticleEmitter
from .components.projectile import Projectile
from .components.rigid_body import RigidBody
from .components.timer import Lifetime, Timer
from .components.tween import Tween
from .engine.ecs.storage import Table
from .systems.animation import AnimationSystem
from .systems.camera.follow import CameraFollow
from .systems.character.system import CharacterSystem
from .systems.particles.system import ParticleSystem
from .systems.physics.system import PhysicsSystem
from .systems.projectiles.system import GridRaySystem
from .systems.timers.system import TimerSystem

if TYPE_CHECKING:
    from .engine.ecs.core import World

# Velocity is not here: many games move things by it themselves.
_SYSTEMS: dict[type, type] = {
    Animation: AnimationSystem,
    CameraTarget: CameraFollow,
    Character: CharacterSystem,
    Lifetime: TimerSystem,
    ParticleEmitter: ParticleSystem,
    Projectile: GridRaySystem,
    RigidBody: PhysicsSystem,
    Timer: TimerSystem,
    Tween: TimerSystem,
}


class Unserved:
    """Warns once for each system. One that a game takes away later is not missed."""

    def __init__(self, world: "World") -> None:
        self._world = world
        self._tables_seen = 0
        self._suspects: dict[Table, tuple[type, int]] = {}  # its system; its version when checked
        self._settled: set[type] = set()  # systems that were there, or have been warned of

    def check(self) -> None:
        world, tables = self._world, self._world._storage.tables
        if len(tables) > self._tables_seen:
            for table in list(tables.values())[self._tables_seen :]:
                for kind, system in _SYSTEMS.items():
                    if issubclass(table.kind, kind):
                        self._suspects[table] = (system, 0)
            self._tables_seen = len(tables)
        for table, (system, version) in list(self._suspects.items()):
            if table.version == version:
                continue
            self._suspects[table] = (system, table.version)
            if system in self._settled or any(isinstance(each, system) for each in world.systems):
                self._settled.add(system)
                del self._suspects[table]
            elif entity := _first_idle(table):
                self._settled.add(system)
                warnings.warn(
                    f"Entity {entity}'s {table.kind.__name__} does nothing, as its world has no "
                    f"{system.__name__}. Pass {system.__name__}() to World.",
                    stacklevel=4,
                )


def _first_idle(table: Table) -> int:
    """0 if there is none. Bodies that are not dynamic still stop characters and projectiles."""
    idle = table.present
    if issubclass(table.kind, RigidBody):
        idle = idle & (table.rows["kind"] == table.kind._fields["kind"].encode("dynamic")[0])
    return int(table.storage.entities[idle].min()) if idle.any() else 0
