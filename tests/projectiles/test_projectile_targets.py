"""Projectiles against shaped tiles, shapes and bodies."""

import math

import numpy as np
import pytest
import shapely
from random_grids import TYPES, Cave, level

from carom import (
    Chain,
    CollisionFilter,
    CompoundShape,
    ConvexShape,
    GridRaySystem,
    PhysicsSystem,
    Projectile,
    RigidBody,
    Sensor,
    ShapeHit,
    TileGrid,
    TileHit,
    Transform,
    Vec2,
    Velocity,
    World,
)

BOX = ConvexShape.box(1, 1)


def shoot(world, start, velocity, *more, **options):
    pose, motion = Transform(start), Velocity(velocity)
    world.spawn(pose, motion, Projectile(**options), *more)
    return pose, motion


def hits_over(world, steps, kind=TileHit):
    found = []
    for _ in range(steps):
        world.step()
        found += world.events(kind)
    return found


def world_of(grid, pose=None, **options):
    world = World(GridRaySystem(**options))
    world.spawn(pose or Transform(), grid)
    return world


@pytest.mark.parametrize("seed", range(9))
@pytest.mark.slow
def test_first_hits_and_sight_lines_agree_with_shapely(seed):
    cave = Cave(seed)
    world = world_of(cave.grid, cave.pose)
    lines = [(cave.anywhere(), cave.anywhere()) for _ in range(80)]
    lines = [line for line in lines if not cave.solid.intersects(shapely.Point(line[0]))]
    seen = world.system(GridRaySystem).cast(*zip(*lines, strict=True))
    shots = [world.spawn(Transform(a), Velocity((b - a) * 60), Projectile()) for a, b in lines]
    first = {hit.entity: hit for hit in reversed(hits_over(world, 1))}
    for shot, (start, end), fraction in zip(shots, lines, seen.fraction, strict=True):
        expected, hit = cave.first_hit(start, end), first.get(shot)
        assert fraction == pytest.approx(expected or 1)
        assert (hit is None) == (expected is None)
        if hit:
            assert hit.point == pytest.approx(start + (end - start) * expected)
            assert cave.cells[hit.cell].distance(shapely.Point(hit.point)) < 1e-9
            assert cave.faces_the_air(hit.point, hit.normal)


@pytest.mark.parametrize("seed", range(9))
@pytest.mark.slow
def test_nothing_leaks_into_a_tile_or_through_the_border(seed):
    cave = Cave(seed)
    cave.grid.solid_border = True
    world = world_of(cave.grid, cave.pose, gravity=(0, -10 * (seed % 2)))
    inside, room = cave.solid.buffer(-1e-7), cave.placed(shapely.box(0, 0, 9, 7)).buffer(1e-7)
    poses = []
    for start in cave.random.integers((1, 1), (36, 28), (300, 2)) / 4:  # many meet corners exactly
        if cave.solid.distance(shapely.Point(cave.at(start))) > 1e-3:
            velocity = (cave.at(start + cave.random.integers(-2, 3, 2)) - cave.at(start)) * 15
            bounce = cave.random.choice([0, 0.5, 1])
            poses.append(shoot(world, cave.at(start), velocity, bounce=bounce)[0])
    for _ in range(30):
        world.step(5)
        points = shapely.points([pose.position for pose in poses])
        assert not shapely.intersects(inside, points).any()
        assert shapely.contains(room, points).all()


@pytest.mark.parametrize("seed", range(4))
def test_squares_bounce_the_same_in_a_grid_that_has_shaped_types(seed):
    tiles, ends = np.random.default_rng(seed).random((12, 12)) < 0.25, []
    for types in ({}, TYPES):
        world, random = (
            world_of(TileGrid(tiles, types=types, solid_border=True)),
            np.random.default_rng(seed),
        )
        starts = np.argwhere(~tiles) + 0.5
        poses = [shoot(world, start, random.integers(-2, 3, 2) * 15)[0] for start in starts]
        world.step(2)
        ends.append(np.array([pose.position for pose in poses]))
    assert ends[1] == pytest.approx(ends[0], abs=1e-6)


def test_a_slope_turns_a_falling_projectile_sideways_and_breaks():
    world = world_of(grid := level("2"))
    _, motion = shoot(world, (0.25, 1), (0, -60), breaks_tiles=True)
    [hit] = hits_over(world, 1)
    assert (*hit.point, *hit.normal) == pytest.approx((0.25, 0.25, -(0.5**0.5), 0.5**0.5))
    assert motion.linear == pytest.approx((-60, 0))
    assert grid[0, 0] == 0


@pytest.mark.parametrize("speed", [0, 12])
def test_it_slides_along_a_long_slope_with_no_hit(speed):
    tiles = np.tril(np.ones((40, 40)), -1) + 2 * np.eye(40)
    world = world_of(TileGrid(tiles, types=TYPES), gravity=(0, -10))
    pose, motion = shoot(world, (20.5, 20.5), (speed, speed), bounce=0.5)
    assert hits_over(world, 120) == []
    assert motion.linear == pytest.approx((speed - 10, speed - 10))  # g sin 45° cos 45° for 2 s
    assert pose.position.x == pytest.approx(pose.position.y)


def test_it_comes_to_rest_at_the_bottom_of_a_valley():
    world = world_of(level("32"), gravity=(0, -10))
    pose, _ = shoot(world, (0.7, 1), (0, 0), bounce=0.3)
    world.step(300)
    assert pose.position == pytest.approx((1, 0), abs=1e-6)
    assert hits_over(world, 30) == []


def test_one_way_tiles_stop_only_what_lands_and_sensor_tiles_nothing():
    world = world_of(level("77", "66", ".."), gravity=(0, -10))
    jumper, _ = shoot(world, (1, 0.5), (0, 8), bounce=0)
    crosser, _ = shoot(world, (-1, 1.5), (3, 0), gravity_scale=0)
    assert [hit.point.y for hit in hits_over(world, 120)] == [2]
    assert (*jumper.position, crosser.position.x) == pytest.approx((1, 2, 5))


@pytest.mark.parametrize("tile", "12")
def test_a_grids_filter_is_honoured(tile):
    world = World(GridRaySystem())
    world.spawn(Transform(), level(tile), CollisionFilter(layer=2))
    shoot(world, (2, 0.25), (-120, 0), CollisionFilter(mask=1))
    shoot(world, (2, 0.5), (-120, 0))
    assert [hit.point for hit in hits_over(world, 1)] == [(1, 0.5)]


@pytest.mark.parametrize("bounce", [0, 0.5, 1])
def test_a_hit_keeps_momentum_and_follows_newtons_law_of_impact(bounce):
    world = World(PhysicsSystem(gravity=(0, 0)), GridRaySystem())
    crate = world.spawn(Transform((3, 0)), BOX, body := RigidBody())
    world.step(90)
    assert not body.awake
    _, motion = shoot(world, (0, 0.25), (300, 0), bounce=bounce, hits_shapes=True, mass=0.01)
    [hit], struck = hits_over(world, 1, ShapeHit), world.get(crate, Velocity)
    assert (hit.target, hit.normal) == (crate, (-1, 0))
    assert hit.point == pytest.approx((2.5, 0.25))
    assert hit.impulse == pytest.approx(struck.linear)
    assert 0.01 * motion.linear.x + struck.linear.x == pytest.approx(3)
    assert -0.25 * 0.01 * motion.linear.x + struck.angular / 6 == pytest.approx(-0.75)
    assert struck.linear.x - 0.25 * struck.angular - motion.linear.x == pytest.approx(
        300 * bounce, abs=1e-6
    )
    world.step()
    assert world.get(crate, Transform).position.x > 3


def test_what_is_passed_through():
    world = World(GridRaySystem())
    world.spawn(Transform(), CompoundShape([BOX, ConvexShape.circle(0.5, (1, 0))]))  # the gun
    world.spawn(Transform((3, 0)), BOX, Sensor())
    world.spawn(Transform((5, 0)), BOX, CollisionFilter(group=1))
    world.spawn(Transform((7, 0)), BOX, RigidBody("static", one_way=True))
    world.spawn(Transform((9, 0)), BOX, Projectile())
    wall = world.spawn(Transform((11, 0)), BOX)
    shoot(world, (0, 0), (660, 0), BOX, CollisionFilter(group=1), hits_shapes=True)
    plain, _ = shoot(world, (0, 0), (900, 0))
    assert [hit.target for hit in hits_over(world, 1, ShapeHit)] == [wall]
    assert plain.position == (15, 0)


@pytest.mark.parametrize("physics_first", [True, False])
def test_an_oncoming_body_swallows_no_projectile(physics_first):
    systems = [PhysicsSystem(gravity=(0, 0)), GridRaySystem()]
    world = World(*systems[:: 1 if physics_first else -1])
    world.spawn(
        Transform((5, 0)), ConvexShape.box(1, 9), RigidBody("kinematic"), Velocity((-12, 0))
    )
    motions = [shoot(world, (x, x), (6, 0), hits_shapes=True)[1] for x in np.linspace(0, 1, 40)]
    assert len(hits_over(world, 30, ShapeHit)) == 40
    assert [motion.linear.x for motion in motions] == pytest.approx([-30] * 40)


def test_it_slides_over_flush_shapes_and_cannot_slip_between_them():
    world = World(GridRaySystem(gravity=(0, -10)))
    for x in range(9):
        world.spawn(Transform((x, -0.5)), BOX)
    slider, _ = shoot(world, (0, 0.01), (6, 0), bounce=0, hits_shapes=True)
    dropped, _ = shoot(world, (3.5, 1), (0, 0), bounce=0, hits_shapes=True)
    world.step(60)
    assert (*slider.position, *dropped.position) == pytest.approx((6, 0, 3.5, 0), abs=1e-5)


def test_a_closed_chain_keeps_projectiles_in():
    world, random = World(GridRaySystem(gravity=(0, -10))), np.random.default_rng(1)
    corners = [Vec2(3, 0).rotated(math.tau * i / 7) for i in range(7)]
    world.spawn(Transform(), Chain(corners, closed=True))
    velocities = [*random.uniform(-90, 90, (60, 2)), *(corner * 20 for corner in corners)]
    poses = [
        shoot(world, (0, 0), v, bounce=random.random(), hits_shapes=True)[0] for v in velocities
    ]
    world.step(240)
    assert shapely.contains(
        shapely.Polygon(corners), shapely.points([p.position for p in poses])
    ).all()


@pytest.mark.parametrize("is_solid", [None, lambda crossing: crossing.tile])
def test_the_hook_gets_both_kinds_of_hit_in_order(is_solid):
    seen = []

    def on_hit(hit):
        seen.append((type(hit), round(hit.point.x, 9)))
        if isinstance(hit, ShapeHit):
            world.despawn(hit.target)

    world = world_of(level("#....#"), on_hit=on_hit, is_solid=is_solid)
    world.spawn(Transform((3.5, 0.5)), BOX)
    shoot(world, (2, 0.5), (480, 0), hits_shapes=True)
    world.step()
    assert seen == [(ShapeHit, 3), (TileHit, 1), (TileHit, 5)]
