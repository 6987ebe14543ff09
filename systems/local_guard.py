"""Keeps Local entities out of the simulation, whose state they would be part of."""

from typing import Any

from ..components.character import Character
from ..components.joints import Joint
from ..components.particle_emitter import ParticleEmitter
from ..components.projectile import Projectile
from ..components.rigid_body import RigidBody
from ..engine.ecs.local import Local, is_local
from ..engine.ecs.services import Service
from ..engine.errors import SetupError, one

_SIMULATED = (RigidBody, Character, Projectile, Joint, ParticleEmitter)


class LocalGuard(Service, serves=Local, observes=_SIMULATED):
    def before_add(self, entity: int, components: tuple[Any, ...]) -> tuple[Any, ...]:
        if is_local(entity) or Local in map(type, components):
            for each in components:
                if isinstance(each, _SIMULATED):
                    raise SetupError(
                        f"A Local entity cannot have {one(type(each))}, which is part of the "
                        "state. Leave out one of the two."
                    )
        return components
