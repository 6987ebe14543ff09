"""Snapshots beside a step, and a world that has seen a million entities beside a new one."""

import resource
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from carom import ConvexShape, PhysicsSystem, RigidBody, Snapshot, Transform, World
from carom.systems.physics.system import bodies_of

from . import scenes
from .timing import Row

CHURNED = 1_000_000
A_STEP = 200


class Pyramid:
    """990 boxes, and two moments of it."""

    @cached_property
    def world(self) -> World:
        world = scenes.physics_world(scenes.pyramid(44))
        world.step(30)
        return world

    @cached_property
    def moments(self) -> deque[Snapshot]:
        earlier = self.world.snapshot()
        self.world.step()
        return deque([earlier, self.world.snapshot()])

    def step(self) -> None:
        self.world.step()

    def snapshot(self) -> None:
        self.world.snapshot()

    def restore(self) -> None:
        """With the work that a restore leaves for the next step."""
        self.moments.rotate()
        self.world.restore(self.moments[0])
        bodies_of(self.world.system(PhysicsSystem)).take_incoming()


class Churn:
    """A thousand balls on a floor. Each step replaces the oldest 200."""

    def __init__(self, history: int) -> None:
        self.history, self.spawned = history, 0
        self.living: deque[int] = deque()
        self.ball = ConvexShape.circle(0.4)
        self.pages: list[int] = []

    @cached_property
    def world(self) -> World:
        return scenes.physics_world([scenes.ground(1100)])

    def __call__(self) -> None:
        while self.spawned < self.history:
            self._step()
            if self.spawned in (10_000, self.history):
                self.pages.append(_resident_pages())
        self._step()

    def growth(self) -> str:
        grown = (self.pages[-1] - self.pages[0]) * resource.getpagesize()
        return f"resident memory grew by {grown / 1e6:.1f} MB after the first 10,000"

    def _step(self) -> None:
        for _ in range(A_STEP):
            at = (self.spawned % 1000 - 500, 0.4)
            self.living.append(self.world.spawn(Transform(at), self.ball, RigidBody()))
            self.spawned += 1
            if len(self.living) > 1000:
                self.world.despawn(self.living.popleft())
        self.world.step()


def _resident_pages() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1])


def rows() -> Iterator[Row]:
    yield Row("Snapshot of 990 bodies", Pyramid().snapshot, "a step", Pyramid().step, calls=10)
    yield Row("Restore of 990 bodies", Pyramid().restore, "a step", Pyramid().step, calls=10)
    old = Churn(CHURNED)
    label = "A step after 1,000,000 spawns"
    yield Row(label, old, "after 10,000", Churn(10_000), calls=5, note=old.growth)
