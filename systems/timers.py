"""Whatever counts time: timers, tweens and lifetimes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..components.timer import Lifetime, Timer
from ..components.tween import Tween
from ..engine.ecs.system import System
from ..engine.errors import SetupError

# Of a step. Sixty additions of 1/60 may fall just short of a second, and must still count as one.
_SLACK = 1e-3
_SHORTEST = 1e-6  # seconds; a repeating timer that is shorter fires once a step


@dataclass(frozen=True, slots=True)
class TimerFired:
    """A timer of `entity` ran out. `name` is that of its class, such as "Timer" or "Reload".

    `times` is more than 1 if a repeating timer went round more than once in the step.
    """

    entity: int
    name: str = "Timer"
    times: int = 1


@dataclass(frozen=True, slots=True)
class TweenEnded:
    """A Tween has given the last value to `field` of a component of `entity`."""

    entity: int
    field: str


class TimerSystem(System):
    """Advances every Timer, then every Tween, then every Lifetime."""

    def process(self, dt: float) -> None:
        tables = self.world._storage.tables
        kinds = [kind for kind, table in tables.items() if table.count]
        kinds.sort(key=lambda kind: kind.__qualname__)  # a loaded world lists them in another order
        for base, advance in ((Timer, self._count), (Tween, self._tween), (Lifetime, self._age)):
            for kind in kinds:
                if issubclass(kind, base):
                    advance(kind, dt)

    def _count(self, kind: type, dt: float) -> None:
        with self.world.batch(kind) as (timer,):
            running = ~(timer.paused | timer.done)
            period = np.where(timer.seconds < _SHORTEST, dt, timer.seconds)
            elapsed = timer.elapsed + dt * running
            laps = np.floor((elapsed + _SLACK * np.minimum(period, dt)) / period).clip(0) * running
            ended = (laps > 0) & ~timer.repeat
            timer.elapsed = np.where(ended, timer.seconds, elapsed - laps * period)
            timer.done |= ended
            laps[ended] = 1
        for row in laps.nonzero()[0]:
            self.world.emit(TimerFired(int(timer.entities[row]), kind.__name__, int(laps[row])))

    def _tween(self, kind: type[Any], dt: float) -> None:
        world = self.world
        named: dict[str, list[type]] = {}
        for each in world._storage.tables:
            named.setdefault(each.__qualname__, []).append(each)
        for entity, tween in world.query(kind):
            target = tween._target or entity
            held = (world.try_get(target, each) for each in named.get(tween._kind, ()))
            component = next((each for each in held if each is not None), None)
            if component is not None:
                if not tween._advance(component, dt, _SLACK * dt):
                    continue
                world.emit(TweenEnded(target, tween._field))
            elif tween._elapsed <= 0 and world.alive(target):  # later, its removal ends the tween
                raise SetupError(
                    f"Entity {target} has no {tween._kind} for {tween!r} to change. Add one, or "
                    "give the Tween a `target`."
                )
            world.remove(entity, kind)
            if not world.components(entity):
                world.despawn(entity)

    def _age(self, kind: type, dt: float) -> None:
        with self.world.batch(kind) as (life,):
            life.seconds = np.maximum(life.seconds - dt, 0)
            over = life.entities[life.seconds <= _SLACK * dt]
        for entity in over.tolist():
            self.world.despawn(entity)
