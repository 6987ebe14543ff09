"""docs/limits.md, row by row."""

import numpy as np
import pytest
from physics_scenes import BALL, body, physics, velocity

from carom import (
    CaromError,
    Chain,
    CompoundShape,
    ConvexShape,
    LimitError,
    RigidBody,
    TileGrid,
    TileType,
    Transform,
    Velocity,
    World,
)


def ring(count):
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack((np.cos(turns), np.sin(turns)))


@pytest.mark.parametrize(
    "too_much",
    [
        lambda: World().spawn_many(4_194_305),
        lambda: Transform((1.1e9, 0)),
        lambda: Transform(angle=1.1e12),
        lambda: Transform(scale=(-1.1e6, 1)),
        lambda: Velocity((0, -1.1e9)),
        lambda: World(dt=11),
        lambda: World(units_per_metre=10_001),
        lambda: ConvexShape(ring(257)),
        lambda: Chain(ring(10_001)),
        lambda: CompoundShape.from_outline(ring(10_001)),
        lambda: TileGrid(np.broadcast_to(0, (8192, 8193))),
        lambda: TileGrid(np.zeros((16_385, 1))),
        lambda: TileGrid([[1_048_576]]),
        lambda: TileType(shape=CompoundShape([ConvexShape.circle(0.1, (0.5, 0.5))] * 65)),
    ],
)
def test_past_a_limit_is_refused(too_much):
    with pytest.raises(CaromError):
        too_much()


@pytest.mark.slow
def test_ten_thousand_bodies_at_one_spot_end_in_a_clear_error():
    world = physics()
    crowd = world.spawn_many(10_000, Transform(), BALL, RigidBody())
    with pytest.raises(LimitError, match="pairs of shapes"):
        world.step()
    for entity in crowd[2:]:
        world.despawn(entity)
    world.step(60)
    a, b = (world.get(entity, Transform).position for entity in crowd[:2])
    assert (a - b).length > 0.98


def test_a_body_that_a_force_speeds_up_without_end_is_named():
    world = physics(gravity=(0, 0))
    rocket, bystander = body(world, (0, 0)), body(world, (0, 9), velocity=(1, 0))

    def thrust(world, dt):
        world.get(rocket, RigidBody).apply_force((600 * (1 + velocity(world, rocket).x), 0))

    world.add_system(thrust)
    with pytest.raises(LimitError, match=f"Entity {rocket} was driven past"):
        world.step(100)
    assert (velocity(world, rocket), velocity(world, bystander)) == ((0, 0), (1, 0))
