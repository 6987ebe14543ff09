"""One step and reading every pose, at each engine's defaults, beside pyb2d3 and pymunk."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from carom import RigidBody, Transform

from . import scenes
from .engines import Box2D, Carom, Engine, Pymunk
from .scenes import Piece
from .timing import Gauge, Row, median_seconds

STEPS_A_ROUND = 10
STEPS_TO_FALL_ASLEEP = 180


class Run:
    """One scene in one engine, built when first stepped."""

    def __init__(self, kind: type[Engine], scene: Callable[[], list[Piece]], asleep: bool) -> None:
        self.kind, self.scene, self.asleep = kind, scene, asleep

    @cached_property
    def engine(self) -> Engine:
        engine = self.kind(self.scene(), sleep=self.asleep)
        for _ in range(STEPS_TO_FALL_ASLEEP if self.asleep else 0):
            engine.step()
        return engine

    def __call__(self) -> None:
        self.engine.step()
        if not self.asleep:
            self.engine.poses()

    def drift(self) -> float:
        """How far the last piece is from where it began."""
        return math.dist(self.engine.poses()[0][-1], self.scene()[-1][:2])


def rows() -> Iterator[Row | Gauge]:
    for peer, name in ((Box2D, "pyb2d3"), (Pymunk, "pymunk")):
        beside = partial(_row, peer, name)
        yield beside("One box on the ground", partial(scenes.pyramid, 1), steps=300)
        for base in (4, 20, 44, 100):
            label = f"Pyramid of {base * (base + 1) // 2:,}"
            yield beside(label, partial(scenes.pyramid, base), steps=300, drift=True)
        yield beside("Rain of 2,000", scenes.rain, steps=600)
    yield _row(Box2D, "pyb2d3", "Turning drum of 2,000", scenes.drum, steps=600)
    yield _row(Box2D, "pyb2d3", "Net of 50 x 50 on hinges", scenes.net, steps=300)
    yield Gauge("Rain, 20 replaced a step: slowest 1% / median", _slowest_steps, "x", rounds=5)
    yield _beside_small_pyramid("10,000 asleep", Run(Carom, scenes.small_pyramids, asleep=True))
    yield _beside_awake("10,000 asleep", scenes.small_pyramids)
    yield _beside_awake("10,000 asleep and one awake", scenes.one_awake)


def _slowest_steps() -> float:
    """Once the rain has landed, the oldest 20 start again from the top before each step."""
    pieces = scenes.rain()
    with scenes.physics_world(pieces) as world:
        drops = deque((at + 1, piece) for at, piece in enumerate(pieces) if not piece.static)
        seconds = []
        for _ in range(900):
            for column in range(20):
                entity, piece = drops.popleft()
                world.despawn(entity)
                x, y = (column - 9.5) * 1.9 + world.steps % 3 * 0.6, 14 + world.steps % 7 * 0.6
                drops.append((world.spawn(Transform((x, y)), piece.shape, RigidBody()), piece))
            seconds.append(median_seconds(world.step, 1))
    return float(np.percentile(seconds[300:], 99) / np.median(seconds[300:]))


def _beside_small_pyramid(label: str, ours: Run) -> Row:
    """A bare step, beside pyb2d3's of 210 boxes."""
    theirs = Run(Box2D, partial(scenes.pyramid, 20), asleep=False)
    steps = (lambda: ours.engine.step(), lambda: theirs.engine.step())
    return Row(label, steps[0], "pyb2d3, 210", steps[1], rounds=30, calls=STEPS_A_ROUND)


def _beside_awake(label: str, scene: Callable[[], list[Piece]]) -> Row:
    """Bare steps on both sides."""
    asleep, awake = Run(Carom, scene, asleep=True), Run(Carom, scene, asleep=False)
    return Row(label, asleep, "carom, awake", lambda: awake.engine.step(), calls=STEPS_A_ROUND)


def _row(
    peer: type[Engine],
    peer_name: str,
    label: str,
    scene: Callable[[], list[Piece]],
    *,
    steps: int,
    drift: bool = False,
) -> Row:
    ours, theirs = Run(Carom, scene, asleep=False), Run(peer, scene, asleep=False)

    def drifts() -> str:
        return f"top box drifts {ours.drift():.3f} m; the peer's {theirs.drift():.3f} m"

    rounds, note = steps // STEPS_A_ROUND, drifts if drift else None
    return Row(label, ours, peer_name, theirs, rounds, STEPS_A_ROUND, note=note)
