"""Starting and advancing tweens."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...components.tween import Playback, Tween, playback_of
from ...engine.built_in import built_in
from ...engine.ecs.local import Local
from ...engine.ecs.services import Service
from ...engine.errors import CaromError, SetupError
from ...engine.state.registry import short_name_of

if TYPE_CHECKING:
    from ...world import World


@built_in
@dataclass(frozen=True, slots=True)
class TweenEnded:
    """A Tween has given the last value to `field` of a component of `entity`."""

    entity: int
    field: str


class TweenStarts(Service, serves=Tween, observes=Tween):
    """Sets the `start` of each new Tween. Of several for one field, the first to begin wins."""

    def start(self) -> None:
        self._new: dict[Playback, int] = {}  # with its entity

    def on_add(self, entity: int, component: Tween) -> None:
        if (playback := playback_of(component)).is_new:
            self._new[playback] = entity

    def on_remove(self, entity: int, component: Tween) -> None:
        self._new.pop(playback_of(component), None)

    def after_restore(self) -> None:
        self._new = {}

    def update_derived(self) -> None:
        if self._new:
            new, self._new, find = self._new, {}, _finder(self.world)
            for playback in sorted(new, key=lambda each: (each.elapsed, new[each])):
                playback.is_new = False
                with contextlib.suppress(CaromError):  # TimerSystem reports it, with the entity
                    playback.show_start(find(playback.target or new[playback], playback.kind))


def advance_tweens(world: World, cls: type[Tween], dt: float, slack: float) -> None:
    find = _finder(world)
    for entity, tween in world.query(cls):
        playback = playback_of(tween)
        target = playback.target or entity
        component = find(target, playback.kind)
        try:
            if component is not None:
                if not playback.advance(component, dt, slack):
                    continue
                world.emit(TweenEnded(target, playback.field), local=world.has(entity, Local))
            elif playback.elapsed <= 0 and world.alive(target):  # later, its removal ends it
                raise SetupError(
                    f"It has no {playback.kind}. Add one, or give the Tween a `target`."
                )
        except CaromError as error:
            world.remove(entity, cls)  # or every later step would fail too
            raise type(error)(f"{tween!r} cannot change entity {target}. {error}") from error
        world.remove(entity, cls)
        if world.alive(entity) and all(type(each) is Local for each in world.components(entity)):
            world.despawn(entity)


def _finder(world: World) -> Callable[[int, str], object]:
    """An entity's component by the name of its class, which is all that a saved Tween knows."""
    named: dict[str, list[type]] = {}
    for cls in world.component_types(object):
        for name in {short_name_of(cls), cls.__qualname__}:  # format 1 has only the second
            named.setdefault(name, []).append(cls)

    def find(entity: int, name: str) -> object:
        for cls in named.get(name, ()):
            if (component := world.try_get(entity, cls)) is not None:
                return component
        return None

    return find
