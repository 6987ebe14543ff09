"""Plays animations."""

from dataclasses import dataclass

from ..components.animation import Animation, advance
from ..components.sprite import Sprite
from ..engine.built_in import built_in
from ..engine.ecs.local import is_local
from ..engine.ecs.system import System
from ..engine.errors import SetupError


@built_in
@dataclass(frozen=True, slots=True)
class AnimationEnded:
    """The last frame of an entity's Animation has had its time. A loop sends one each round."""

    entity: int
    """The one with the Animation."""


class AnimationSystem(System, drives=Animation):
    """Advances each Animation, and puts its frame on the entity's Sprite."""

    def process(self, dt: float) -> None:
        for entity, _ in self.world.query(Animation, without=Sprite):
            raise SetupError(
                f"Entity {entity} has an Animation but no Sprite. Add one, or remove the Animation."
            )
        for entity, animation, sprite in self.world.query(Animation, Sprite):
            if advance(animation, dt):
                self.world.emit(AnimationEnded(entity), local=is_local(entity))
            picture = animation.frames[animation.frame]
            if sprite.image is not picture:
                sprite.image = picture
