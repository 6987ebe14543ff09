"""Rigid bodies against tile grids."""

import math

import numpy as np
import pytest
from physics_scenes import BALL, BOX, angle, awake, body, physics, position, velocity
from pytest import approx  # noqa: PT013

from carom import (
    CaromError,
    CollisionFilter,
    CompoundShape,
    ContactBegan,
    ContactEnded,
    ConvexShape,
    Disabled,
    PhysicsSystem,
    TileGrid,
    TileType,
    Transform,
    Vec2,
    Velocity,
)

SLIDERS = {"box": BOX, "ball": BALL, "capsule": ConvexShape.capsule((-0.4, 0), (0.4, 0), 0.5)}
TYPES = {
    2: TileType(shape=ConvexShape([(0, 0), (1, 0), (1, 1)])),
    3: TileType(shape=ConvexShape([(0, 0.5), (1, 0.5), (1, 1), (0, 1)])),
    4: TileType(shape=CompoundShape.from_outline([(0, 0), (0.5, 0.6), (1, 0), (1, 1), (0, 1)])),
    5: TileType(one_way=True),
}


def tiles(world, rows, where=None, **options):
    grid = TileGrid.from_rows(rows, **{"types": TYPES, **options})
    return world.spawn(where or Transform(), grid), grid


def surface(name):
    """Tiles, where they stand, a point on their surface, and the way along it."""
    if name == "slope":
        return (
            np.triu(np.ones((130, 130), int), 1).T + 2 * np.eye(130, dtype=int),
            Transform(),
            Vec2(3, 3),
            math.pi / 4,
        )
    if name == "wall":
        return np.ones((1, 130), int), Transform((5, 0)), Vec2(5, 3), math.pi / 2
    if name == "turned and mirrored":
        return (
            np.ones((200, 2), int),
            Transform(angle=0.3, scale=(0.7, -2)),
            Vec2(3, 0).rotated(0.3),
            0.3,
        )
    row = {"floor": [1], "mixed tiles": [1, 3, 3, 4, 1, 4], "one-way": [5, 5, 1]}[name]
    return np.resize(row, (130, 1)), Transform(), Vec2(3, 1), 0


@pytest.mark.parametrize(
    "name", ["floor", "wall", "slope", "mixed tiles", "one-way", "turned and mirrored"]
)
@pytest.mark.parametrize("shape", SLIDERS.values(), ids=SLIDERS)
@pytest.mark.slow
def test_a_frictionless_body_crosses_100_tiles_with_no_snag(name, shape):
    ids, where, start, way = surface(name)
    along, up = Vec2(1, 0).rotated(way), Vec2(0, 1).rotated(way)
    world = physics(gravity=up * -10)
    world.spawn(where, TileGrid(ids, types=TYPES))
    sliders = {}
    for speed in (1, 2.3, 5, 11, 20):
        for fixed in (False, True):
            slider = body(
                world,
                start + up * 0.5,
                shape,
                along * speed,
                angle=way,
                friction=0,
                fixed_rotation=fixed,
            )
            world.add(slider, CollisionFilter(group=1))
            sliders[slider] = speed
    for speed in sorted(set(sliders.values()), reverse=True):
        world.step(round(6000 / speed) - world.steps)
        for slider in [each for each in sliders if sliders[each] == speed]:
            assert velocity(world, slider) == approx(along * speed, abs=0.02 * speed)
            assert position(world, slider) == approx(start + up * 0.5 + along * 100, abs=1)
            assert shape is BALL or angle(world, slider) == approx(way, abs=0.01)
            world.despawn(slider)


def test_seams_in_pixels():
    world = physics(metre=32, gravity=(0, -1500))
    tiles(world, ["#" * 40], tile_size=32)
    box = body(world, (50, 44), ConvexShape.box(24, 24), (300, 0), friction=0)
    world.step(120)
    assert (position(world, box).x - 50, velocity(world, box).x) == approx((600, 300), abs=0.05)
    assert angle(world, box) == approx(0, abs=1e-3)


@pytest.mark.parametrize("speed", [10, 100, 1000])
@pytest.mark.slow
def test_nothing_gets_into_the_tiles_or_past_the_border(speed):
    rng = np.random.default_rng(speed)
    world = physics()
    ids = (rng.random((24, 24)) < 0.15) * rng.choice([1, 1, 2], (24, 24))
    ids[10:14, 10:14] = 0
    world.spawn(Transform(), TileGrid(ids, types=TYPES, solid_border=True))
    for size in (0.05, 0.3, 0.8) * 12:
        shape = [ConvexShape.circle(size / 2), ConvexShape.box(size, size / 2)][rng.integers(2)]
        way = Vec2(speed, 0).rotated(rng.choice([rng.uniform(0, 7), math.pi / 4, 0]))
        shot = body(world, (12, 12), shape, way, rng.uniform(-20, 20), restitution=0.7)
        world.add(shot, CollisionFilter(group=1))
    for _ in range(200):
        world.step()
        with world.batch(Transform, Velocity) as (where, _):
            assert ((where.position > 0) & (where.position < 24)).all()
            tile = ids[tuple(where.position.astype(int).T)]
            assert not ((tile == 1) | ((tile == 2) & (where.y % 1 < where.x % 1))).any()


def test_digging_wakes_what_rested_there_and_events_name_the_cell():
    world = physics()
    entity, grid = tiles(world, ["########", "########"])
    small = ConvexShape.box(0.8, 0.8)
    near, far = body(world, (1.5, 2.4), small), body(world, (6.5, 2.4), small)
    world.step()
    assert {(e.a, e.b, e.cell) for e in world.events(ContactBegan)} == {
        (entity, near, (1, 1)),
        (entity, far, (6, 1)),
    }
    assert [contact.cell for contact in world.system(PhysicsSystem).contacts(far)] == [(6, 1)]
    world.step(60)
    assert not awake(world, near)
    grid[1, 1] = 0
    world.step()
    assert world.events(ContactEnded) == [ContactEnded(entity, near, (1, 1))]
    assert (velocity(world, near).y, awake(world, far)) == (approx(-1 / 6), False)
    world.step(90)
    assert position(world, near) == approx((1.5, 1.4), abs=0.005)


def test_a_tile_put_where_a_body_sleeps_lifts_it_out():
    world = physics()
    _, grid = tiles(world, [".....", "#####"], tile_size=(1, 0.4))
    box = body(world, (2.2, 0.9))
    world.step(60)
    grid[:, 1] = 1
    world.step(90)
    assert position(world, box) == approx((2.2, 1.3), abs=0.02)


@pytest.mark.parametrize(
    "take_away",
    [
        lambda world, entity: world.despawn(entity),
        lambda world, entity: (world.despawn(entity), body(world, (50, 0))),
        lambda world, entity: world.add(entity, Disabled()),
        lambda world, entity: world.add(entity, CollisionFilter(mask=0)),
        lambda world, entity: world.add(entity, Transform((20, 0))),
        lambda world, entity: world.add(entity, TileGrid([[0]])),
        lambda world, entity: world.get(entity, TileGrid).types.update({1: TileType(solid=False)}),
        lambda world, entity: world.get(entity, TileGrid).types.update({1: TileType(sensor=True)}),
    ],
)
def test_a_sleeper_falls_when_its_grid_stops_holding_it(take_away):
    world = physics()
    entity, _ = tiles(world, ["###"])
    box = body(world, (1.5, 1.5))
    world.step(60)
    take_away(world, entity)
    world.step(60)
    assert position(world, box).y < -3


def test_tiles_have_their_own_friction_and_restitution():
    world = physics()
    tiles(
        world,
        ["1" * 20 + "2" * 20],
        types={1: TileType(friction=0.15), 2: TileType(restitution=0.5)},
    )
    slider, ball = body(world, (1, 1.5), velocity=(6, 0)), body(world, (30, 6.5), BALL)
    world.step(90)
    assert position(world, ball).y == approx(1.5 + 5 * 0.25, abs=0.02)
    world.step(60)
    assert position(world, slider).x == approx(1 + 36 / (2 * 10 * 0.3), rel=0.01)


@pytest.mark.parametrize(("take_off", "rests_at"), [(7.4, 1.5), (9, 4.5)])
def test_one_way_tiles(take_off, rests_at):
    world = physics()
    tiles(world, ["5555", "....", "....", "####"])
    box = body(world, (2.2, 1.5), velocity=(0, take_off))
    world.step(180)
    assert position(world, box) == approx((2.2, rests_at), abs=0.03)


def test_a_grid_with_a_rigid_body_is_reported():
    world = physics()
    entity = body(world, (0, 0), kind="static")
    world.add(entity, TileGrid([[1]]))
    with pytest.raises(CaromError, match="solid by itself"):
        world.step()


def test_a_grid_that_is_only_a_picture_can_ride_on_a_body():
    world = physics()
    crate = body(world, (0, 0))
    world.add(crate, TileGrid([[1]], types={1: TileType(solid=False)}))
    world.step(60)
    assert velocity(world, crate) == approx((0, -10), abs=1e-3)
