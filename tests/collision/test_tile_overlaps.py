"""Tile grids in SATCollisionSystem, and sensors."""

import pytest
import shapely
from random_grids import Cave, level

from carom import (
    CollisionFilter,
    ConvexShape,
    OverlapBegan,
    OverlapEnded,
    PhysicsSystem,
    RigidBody,
    SATCollisionSystem,
    Sensor,
    Transform,
    Velocity,
    World,
)


def changes(world):
    world.step()
    return [[event.cell for event in world.events(kind)] for kind in (OverlapEnded, OverlapBegan)]


@pytest.mark.parametrize("seed", range(6))
def test_pairs_agree_with_shapely_as_shapes_move(seed):
    cave, world = Cave(seed), World(SATCollisionSystem())
    ground = world.spawn(cave.pose, cave.grid)
    cave.grid.types[7] = cave.grid.types[8]
    shape = ConvexShape.regular(5, 0.4)
    poses = {
        world.spawn(pose := Transform(), shape, CollisionFilter(group=1)): pose for _ in range(40)
    }
    for _ in range(5):
        for pose in poses.values():
            if cave.random.random() < 0.6:
                pose.position, pose.angle = cave.anywhere(), cave.random.random()
        world.step()
        outlines = {e: shapely.Polygon([*map(poses[e].to_world, shape.points)]) for e in poses}
        touching = [entity for entity in poses if outlines[entity].intersects(cave.solid)]
        assert world.system(SATCollisionSystem).touching(ground) == touching
        for event in world.events(OverlapBegan):
            assert outlines[event.b].intersects(cave.cells[event.cell])


@pytest.mark.parametrize("shape", [ConvexShape.box(0.125, 1), ConvexShape.circle(0.5)])
@pytest.mark.parametrize("x", [1.5, 2, 2.03, 2.3])
def test_the_way_out_of_a_floor_is_up_even_at_a_seam(shape, x):
    world = World(SATCollisionSystem())
    world.spawn(Transform((x, 1.25)), shape)
    world.spawn(Transform(), level("####"))
    world.step()
    [event] = world.events(OverlapBegan)
    assert (event.depth, event.normal) == (0.25, (0, -1))  # the grid is `b`, so it would go down


def test_one_pair_lasts_across_tiles_and_follows_edits_moves_and_despawns():
    world, grid, pose, place = World(SATCollisionSystem()), level("###"), Transform(), Transform()
    ground = world.spawn(place, grid)
    world.spawn(pose, ConvexShape.circle(0.25, (0.5, 1)))
    assert changes(world) == [[], [(0, 0)]]
    pose.position = (2, 0)
    assert changes(world) == [[], []]
    grid[2, 0] = 0
    assert changes(world) == [[(2, 0)], []]
    place.position = (1, 0)
    assert changes(world) == [[], [(1, 0)]]
    world.despawn(ground)
    assert changes(world) == [[(1, 0)], []]


def test_each_coin_is_reported_to_a_shape_that_stands_on_the_same_grid():
    world, grid, pose = World(SATCollisionSystem()), level("..77", "####"), Transform((0.5, 1.25))
    world.spawn(Transform(), grid)
    world.spawn(pose, ConvexShape.box(0.5, 0.5))
    assert changes(world) == [[], [(0, 0)]]
    pose.position = (2.875, 1.25)
    assert changes(world) == [[(0, 0)], [(2, 1)]]
    grid[2, 1] = 0
    assert changes(world) == [[(2, 1)], [(3, 1)]]


@pytest.mark.parametrize("also", [(), (SATCollisionSystem,)])
def test_a_body_that_crosses_sensor_tiles_is_reported_once(also):
    world = World(PhysicsSystem(gravity=(0, 0)), *(kind() for kind in also))
    world.spawn(Transform(), level("..77.."))
    world.spawn(Transform((0.5, 0.5)), ConvexShape.circle(0.2), RigidBody(), Velocity((5, 0)))
    seen = [change for _ in range(60) if any(change := changes(world))]
    assert seen == [[[], [(2, 0)]], [[(3, 0)], []]]


def test_with_physics_alone_solid_tiles_are_reported_only_to_sensors():
    world = World(PhysicsSystem())
    ground = world.spawn(Transform(), level("#.#.7"))
    world.spawn(Transform((0.5, 1)), ConvexShape.circle(0.2), RigidBody("static"))
    feeler = world.spawn(Transform((2.5, 1)), ConvexShape.circle(0.2), Sensor())
    world.step()
    assert [(e.a, e.b, e.cell) for e in world.events(OverlapBegan)] == [(ground, feeler, (2, 0))]
