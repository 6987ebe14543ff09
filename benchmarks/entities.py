"""Making, moving and querying 100,000 entities, beside plain esper with dataclasses."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import esper

from carom import Transform, Velocity, World

from .timing import Row

COUNT, DT = 100_000, 1 / 60


@dataclass
class Position:
    x: float
    y: float


@dataclass
class Speed:
    x: float
    y: float


class Ours:
    @cached_property
    def world(self) -> World:
        return self.spawn_many()

    def move(self) -> None:
        with self.world.batch(Transform, Velocity) as (transform, velocity):
            transform.position += velocity.linear * DT

    def spawn(self) -> World:
        world = World()
        for _ in range(COUNT):
            world.spawn(Transform((0.0, 0.0)), Velocity((1.0, 2.0)))
        return world

    def spawn_many(self) -> World:
        world = World()
        world.spawn_many(COUNT, Transform(), Velocity((1.0, 2.0)))
        return world

    def spawn_one(self) -> None:
        self.world.spawn(Transform((0.0, 0.0)), Velocity((1.0, 2.0)))
        self.world.step()
        self.move()


class Plain:
    """An empty World lends it an esper world that is freed afterwards, and takes no other part."""

    @cached_property
    def context(self) -> tuple[World, str]:
        return self.create(), esper.current_world

    def move(self) -> None:
        esper.switch_world(self.context[1])
        for _, (position, speed) in esper.get_components(Position, Speed):
            position.x += speed.x * DT
            position.y += speed.y * DT

    def create(self) -> World:
        owner = World()
        for _ in range(COUNT):
            esper.create_entity(Position(0.0, 0.0), Speed(1.0, 2.0))
        return owner

    def create_one(self) -> None:
        esper.switch_world(self.context[1])
        esper.create_entity(Position(0.0, 0.0), Speed(1.0, 2.0))
        esper.get_components(Position, Speed)


def rows() -> Iterator[Row]:
    yield Row("Move 100,000 entities", Ours().move, "esper", Plain().move, calls=3)
    yield Row("Spawn 100,000 entities", Ours().spawn, "esper", Plain().create, rounds=5)
    yield Row("spawn_many 100,000", Ours().spawn_many, "esper", Plain().create, rounds=5)
    yield Row("Spawn one of 100,000, step and batch", Ours().spawn_one, "esper", Plain().create_one)
