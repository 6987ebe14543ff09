"""Running tweens, beside the step of as many bodies."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from carom import Fill, TimerSystem, Transform, Tween, World

from .state import Pyramid
from .timing import Row


@dataclass
class Door:
    open: float = 0


class Tweens:
    """A thousand, which share out `aims` and three eases."""

    def __init__(self, *aims: tuple[type, str, object]) -> None:
        self.aims = aims

    @cached_property
    def world(self) -> World:
        world = World(TimerSystem())
        for at in range(1000):
            ease = ("in_out", "out_back", "out_bounce")[at % 3]
            aim = self.aims[at % len(self.aims)]
            tween = Tween(*aim, 1 + at / 1000, ease=ease, yoyo=True, times=math.inf)
            world.spawn(Transform(), Fill("red"), Door(), tween)
        world.step(2)
        return world

    def __call__(self) -> None:
        self.world.step()


def rows() -> Iterator[Row]:
    columns = Tweens(
        (Transform, "position", (5, 5)),
        (Transform, "angle", 3),
        (Fill, "color", "blue"),
        (Transform, "y", 2),
    )
    for label, ours in (("columns", columns), ("a dataclass", Tweens((Door, "open", 1)))):
        yield Row(f"1,000 tweens of {label}", ours, "1,035 bodies", Pyramid().step, calls=10)
