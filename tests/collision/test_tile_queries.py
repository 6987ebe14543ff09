"""World queries against tile grids."""

import math

import numpy as np
import pytest
import shapely
from random_grids import BLOCK, WATER, Cave, level

from carom import CollisionFilter, ConvexShape, Disabled, TileGrid, Transform, Vec2, World


def world_of(grid, *more):
    world = World()
    return world, world.spawn(Transform(), grid, *more)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_points_and_rays_agree_with_shapely(seed):
    cave, world = Cave(seed), World()
    ground = world.spawn(cave.pose, cave.grid)
    for _ in range(60):
        start, end = cave.anywhere(), cave.anywhere()
        distance = cave.solid.distance(shapely.Point(start))
        near, hit = world.nearest(start), world.cast_ray(start, end)
        assert world.at_point(start) == ([] if distance else [ground])
        assert cave.cells[near.cell].distance(shapely.Point(near.point)) < 1e-9 or not distance
        assert max(near.distance, 0) == pytest.approx(distance)
        expected = cave.first_hit(start, end)
        assert (hit and hit.fraction) == pytest.approx(expected, abs=1e-8)
        if hit and distance:
            assert cave.cells[hit.cell].distance(shapely.Point(hit.point)) < 1e-8
            assert cave.faces_the_air(hit.point, hit.normal)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_shapes_and_their_casts_agree_with_shapely(seed):
    cave, world = Cave(seed), World()
    ground = world.spawn(cave.pose, cave.grid)
    for _ in range(40):
        radius = cave.random.choice([0, 0.2])
        shape = ConvexShape.hull(cave.random.uniform(-0.6, 0.6, (5, 2)), radius)
        start, end = cave.anywhere(), cave.anywhere()

        def clearance(fraction, shape=shape, start=start, end=end):
            places = [
                p + q for p in shape.points for q in (start, start + (end - start) * fraction)
            ]
            return shapely.MultiPoint(places).convex_hull.distance(cave.solid)

        assert world.in_shape(shape, Transform(start)) == [ground] * int(clearance(0) <= radius)
        hit = world.cast_shape(shape, Transform(start), end)
        assert (hit is None) == (clearance(1) > radius)
        if hit and hit.fraction:
            assert clearance(hit.fraction - 1e-6) > radius >= clearance(hit.fraction + 1e-6)
            assert cave.cells[hit.cell].distance(shapely.Point(hit.point)) < 1e-8
            assert hit.normal.dot(end - start) < 0


@pytest.mark.parametrize("angle", [0, 0.7])
@pytest.mark.parametrize("lean", [-2, -1, 0, 0.3, 1])
def test_what_lands_on_a_seam_gets_the_normal_of_the_floor(angle, lean):
    world, pose = World(), Transform(angle=angle)
    world.spawn(pose, level("######", "######"))
    start, end = pose.to_world((3 - lean, 3)), pose.to_world((3 + lean, 1))
    cornered = ConvexShape([(0, 0), (0, 1), (-1, 1), (-1, 0)])
    for hit in (
        world.cast_ray(start, end),
        world.cast_shape(cornered, Transform(start, angle), end),
    ):
        assert hit.fraction == pytest.approx(0.5)
        assert hit.cell[1] == 1
        assert hit.normal == pytest.approx((-math.sin(angle), math.cos(angle)))


@pytest.mark.parametrize("shape", [ConvexShape.box(1, 1), ConvexShape.circle(0.5)])
def test_a_shape_slides_over_the_floor_to_the_wall(shape):
    world, _ = world_of(level(".....#", "######"))
    hit = world.cast_shape(shape, Transform((0.5, 1.5)), (8.5, 1.5))
    assert (hit.fraction, hit.normal, hit.cell) == (0.5, (-1, 0), (5, 1))


def test_a_ray_cannot_slip_through_an_inside_corner_or_between_diagonal_tiles():
    for rows in [("##", ".#"), ("#.", ".#")]:
        hit = world_of(level(*rows))[0].cast_ray((0.5, 0.5), (1.5, 1.5))
        assert hit.point == (1, 1)
        assert hit.normal in [(-1, 0), (0, -1)]


def test_from_inside_the_way_out_is_not_through_a_seam():
    near = world_of(level("###", "###"))[0].nearest((1.0625, 1.75))
    assert (near.distance, near.point, near.normal) == (-0.25, (1.0625, 2), (0, 1))


def test_grids_and_shapes_are_ranked_together():
    world, ground = world_of(level("....#"))
    near = world.spawn(Transform((2, 0.5)), ConvexShape.circle(0.25))
    far = world.spawn(Transform((7, 0.5)), ConvexShape.circle(0.25))
    hits = world.cast_ray_all((0, 0.5), (10, 0.5))
    assert [(hit.entity, hit.cell) for hit in hits] == [(near, None), (ground, (4, 0)), (far, None)]
    rays = world.cast_rays([(0, 0.5), (3, 0.5), (0, 9)], (10, 0.5))
    assert rays.entity.tolist() == [near, ground, 0]
    assert rays.tile.tolist() == [0, BLOCK, 0]
    assert rays.cell.tolist() == [[0, 0], [4, 0], [0, 0]]
    assert world.in_box((1, 0), (4, 1)) == [ground, near]


def test_sensor_tiles_filters_edits_and_disabling_count_at_once():
    grid = level(".87#")
    world, ground = world_of(grid, CollisionFilter(layer=2))
    ray = (0, 0.5), (9, 0.5)
    assert world.cast_ray(*ray).cell == (3, 0)
    assert grid[world.cast_ray(*ray, sensors=True).cell] == WATER
    assert world.cast_ray(*ray, mask=1) is None
    assert world.cast_ray(*ray, ignore=ground) is None
    grid[0, 0] = BLOCK
    assert world.cast_ray(*ray).cell == (0, 0)
    world.add(ground, Disabled())
    assert world.cast_ray(*ray) is None


def test_the_border_is_a_wall_only_from_inside():
    world, _ = world_of(level("...", solid_border=True))
    hit = world.cast_ray((1, 0.5), (5, 0.5))
    assert (hit.point, hit.normal, hit.cell) == ((3, 0.5), (-1, 0), (3, 0))
    assert world.cast_ray((-5, 0.5), (5, 0.5)) is None


@pytest.mark.slow
def test_one_tile_is_found_from_far_away_in_a_large_grid():
    tiles = np.zeros((2048, 2048), np.int32)
    tiles[2000, 2000] = BLOCK
    world, _ = world_of(TileGrid(tiles))
    starts = np.linspace((-1e6, -1e6), (0, 0), 2000) + Vec2(0.5, 0)
    assert (world.cast_rays(starts, (3000.5, 3000)).cell == 2000).all()
    assert world.nearest((-1000, -2000)).distance == 5000
