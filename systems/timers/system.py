"""Whatever counts time: timers, tweens and lifetimes."""

import contextlib
import math
from dataclasses import dataclass
from typing import cast

import numpy as np

from ...components.timer import Lifetime, Timer
from ...components.tween import Tween
from ...engine.ecs.core import World
from ...engine.ecs.storage import Storage, Table
from ...engine.ecs.system import System
from ...engine.errors import CaromError, SetupError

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
        world = self.world
        world._registry.sync()
        timed = _timed(world._storage)
        for table in timed.timers:
            if table.count:
                self._count(table, dt)
        for table in timed.tweens:
            if table.count:
                self._tween(table, timed, dt)
        for table in timed.lifetimes:
            if table.count:
                self._age(table, dt)

    def _count(self, table: Table, dt: float) -> None:
        """On the columns themselves: for a few timers, a batch costs more than the work."""
        columns = table.columns
        slots = (table.present > (columns["paused"] | columns["done"])).nonzero()[0]
        if not len(slots):
            return
        columns["elapsed"][slots] = elapsed = columns["elapsed"][slots] + dt
        table.mark(slots)
        nearly_due = slots[elapsed + dt / 2 >= columns["seconds"][slots]]
        if not len(nearly_due):
            return
        entities = table.storage.entities[nearly_due].tolist()
        for entity, slot in sorted(zip(entities, nearly_due.tolist(), strict=True)):
            timer = table.objects[slot]
            period = dt if timer.seconds < _SHORTEST else timer.seconds
            laps = math.floor((timer.elapsed + _SLACK * min(period, dt)) / period)
            if laps <= 0:
                continue
            if timer.repeat:
                timer.elapsed -= laps * period
            else:
                timer.elapsed, timer.done, laps = timer.seconds, True, 1
            self.world.emit(TimerFired(entity, table.kind.__name__, laps))

    def _tween(self, table: Table, timed: "_Timed", dt: float) -> None:
        world, chosen = self.world, table.storage.selection((table.kind,))
        for entity, slot in zip(chosen.entities.tolist(), chosen.slots.tolist(), strict=True):
            tween = table.objects[slot]
            if tween is None:  # its entity has gone with an earlier one
                continue
            target = tween._target or entity
            component = timed.component(target, tween._kind)
            try:
                if component is not None:
                    if not tween._advance(component, dt, _SLACK * dt):
                        continue
                    world.emit(TweenEnded(target, tween._field))
                elif tween._elapsed <= 0 and world.alive(target):  # later, its removal ends it
                    raise SetupError(
                        f"It has no {tween._kind}. Add one, or give the Tween a `target`."
                    )
            except CaromError as error:
                world.remove(entity, table.kind)  # or every later step would fail too
                raise type(error)(f"{tween!r} cannot change entity {target}. {error}") from error
            world.remove(entity, table.kind)
            if not world.components(entity):
                world.despawn(entity)

    def _age(self, table: Table, dt: float) -> None:
        chosen, seconds = table.storage.selection((table.kind,)), table.columns["seconds"]
        seconds[chosen.index] = left = np.maximum(seconds[chosen.index] - dt, 0)
        table.mark(chosen.index)
        for entity in chosen.entities[left <= _SLACK * dt].tolist():
            self.world.despawn(entity)


def start_tweens(world: World) -> None:
    """Set the `start` of each new Tween. Of several for one field, the first to begin wins."""
    timed = _timed(world._storage)
    new: list[tuple[int, Tween]] = [
        (entity, tween)
        for table in timed.tweens
        for entity, tween in world.query(cast(type[Tween], table.kind))
        if tween._is_new
    ]
    for entity, tween in sorted(new, key=lambda pair: pair[1]._elapsed):
        tween._is_new = False
        with contextlib.suppress(CaromError):  # TimerSystem reports it, with the entity
            tween._show_start(timed.component(tween._target or entity, tween._kind))


class _Timed:
    """A storage's tables, sorted for TimerSystem."""

    def __init__(self, storage: Storage) -> None:
        self.known, self._storage = len(storage.tables), storage
        # By name, as a loaded world lists them in another order.
        tables = sorted(storage.tables.values(), key=lambda table: table.kind.__qualname__)
        self.timers, self.tweens, self.lifetimes = (
            [table for table in tables if issubclass(table.kind, base)]
            for base in (Timer, Tween, Lifetime)
        )
        self._named: dict[str, list[Table]] = {}
        for table in tables:
            self._named.setdefault(table.kind.__qualname__, []).append(table)

    def component(self, entity: int, kind_name: str) -> object:
        """None if it has no such component, or is dead."""
        if (slot := self._storage.slots.get(entity)) is not None:
            for table in self._named.get(kind_name, ()):
                if table.objects[slot] is not None:
                    return table.objects[slot]
        return None


def _timed(storage: Storage) -> _Timed:
    timed: _Timed | None = storage.derived.get(_Timed)
    if timed is None or timed.known != len(storage.tables):
        timed = storage.derived[_Timed] = _Timed(storage)
    return timed
