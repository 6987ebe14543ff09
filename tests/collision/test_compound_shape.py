"""Concave shapes are compared with shapely, and with sums over their outlines."""

import itertools
import math
import pickle

import numpy as np
import pytest
import random_shapes
import shapely
from physics_scenes import BALL, angle, awake, body, ground, physics, position

from carom import (
    CaromError,
    CompoundShape,
    ContactBegan,
    ContactEnded,
    ConvexShape,
    OverlapBegan,
    RigidBody,
    SATCollisionSystem,
    Transform,
    World,
    intersect,
)

CUP = [(0, 0), (30, 0), (30, 30), (20, 30), (20, 10), (10, 10), (10, 30), (0, 30)]
SQUARE = [(0, 0), (2, 0), (2, 2), (0, 2)]


def polar(radii, angles):
    return np.column_stack((radii * np.cos(angles), radii * np.sin(angles)))


def jagged(rng, count):
    angles = (np.arange(count) + rng.uniform(0, 0.8, count)) * math.tau / count
    return polar(rng.uniform(0.3, 1.5, count), angles)[:: rng.choice([-1, 1])]


def spiral(count):
    angles = np.linspace(1, 40, count // 2)
    return np.vstack((polar(angles + 3, angles), polar(angles, angles)[::-1]))


def traced_pixels(seed):
    cells = np.argwhere(np.random.default_rng(seed).random((30, 30)) < 0.55)
    blobs = shapely.get_parts(shapely.union_all(shapely.box(*cells.T, *(cells + 1).T)))
    return shapely.get_coordinates(max(blobs, key=shapely.area).exterior)


OUTLINES = {
    "cup": np.array(CUP),
    "far away": np.add(CUP, 1e8),
    "tiny": np.multiply(CUP, 1e-5),
    "disc": polar(1, np.linspace(0, math.tau, 1000, endpoint=False)),
    "spiral": spiral(2000),
    "jagged": jagged(np.random.default_rng(0), 2000),
    "repeats": np.repeat(jagged(np.random.default_rng(1), 50), 3, axis=0),
    **{f"pixels {seed}": traced_pixels(seed) for seed in range(3)},
}


@pytest.mark.parametrize("name", OUTLINES)
@pytest.mark.parametrize("winding", [1, -1])
@pytest.mark.slow
def test_the_parts_are_convex_and_tile_the_outline(name, winding):
    whole = shapely.Polygon(OUTLINES[name])
    shape = CompoundShape.from_outline(OUTLINES[name][::winding])
    parts = [shapely.Polygon(part.points) for part in shape.parts]
    assert all(part.exterior.is_ccw and part.equals(part.convex_hull) for part in parts)
    assert max(len(part.points) for part in shape.parts) <= 256
    assert shapely.coverage_is_valid(parts)  # no overlaps, and shared edges match exactly
    assert shapely.coverage_union_all(parts).equals(whole)
    assert shape.area == pytest.approx(whole.area, rel=1e-9)
    assert shape.centroid == pytest.approx(whole.centroid.coords[0], rel=1e-9, abs=1e-9)


@pytest.mark.parametrize(("outline", "count"), [(CUP, 3), ([*SQUARE, (0, 1), (0, 0)], 1)])
def test_simple_outlines_get_the_fewest_parts(outline, count):
    assert len(CompoundShape.from_outline(outline).parts) == count


def test_rounding_noise_along_an_edge_costs_no_parts():
    turned = shapely.affinity.rotate(shapely.Polygon(CUP), 23).segmentize(0.05)
    noisy = shapely.get_coordinates(turned).astype(np.float32)
    assert len(CompoundShape.from_outline(noisy).parts) == 3


def test_a_cup_misses_what_is_in_its_hollow():
    cup, box = CompoundShape.from_outline(CUP), ConvexShape.box(4, 4)
    assert intersect(cup, Transform(), box, Transform((15, 17))) is None
    overlap = intersect(cup, Transform(), box, Transform((15, 11)))
    assert (overlap.depth, *overlap.normal) == pytest.approx((1, 0, 1))


def test_overlaps_agree_with_shapely():
    rng = np.random.default_rng(2)
    shapes = [CompoundShape.from_outline(jagged(rng, 12)) for _ in range(25)]
    shapes += [CompoundShape(random_shapes.any_shape(rng) for _ in range(3)) for _ in range(15)]
    placed = [(shape, random_shapes.transform(rng, 4)) for shape in shapes]
    regions = [random_shapes.outline(*each) for each in placed]
    world = World(SATCollisionSystem())
    ids = [world.spawn(*each) for each in placed]
    world.step()
    expected = []
    for a, b in itertools.combinations(range(len(ids)), 2):
        meet = regions[a].intersects(regions[b])
        assert (intersect(*placed[a], *placed[b]) is not None) == meet
        expected += [(ids[a], ids[b])] * meet
    assert len(expected) > 50
    assert [(event.a, event.b) for event in world.events(OverlapBegan)] == expected


@pytest.mark.parametrize("seed", range(5))
def test_mass_and_inertia_are_those_of_the_outline(seed):
    points, scale = jagged(np.random.default_rng(seed), 40), (-2, 0.5)
    world = physics()
    rigid = RigidBody(density=3)
    world.spawn(Transform(scale=scale), CompoundShape.from_outline(points), rigid)
    region = shapely.Polygon(points * scale)
    a = points * scale - region.centroid.coords[0]
    b = np.roll(a, -1, axis=0)
    twice_areas = a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
    assert rigid.mass == pytest.approx(3 * region.area)
    assert rigid.inertia == pytest.approx(
        3 * abs(twice_areas @ (a * a + a * b + b * b).sum(1)) / 12
    )


def test_a_table_lands_on_both_legs_with_one_event_and_sleeps():
    world, events = physics(), []
    floor = ground(world)
    table = body(world, (0, 3.5), CompoundShape.from_outline(np.multiply(CUP, (0.1, -0.1))))
    for _ in range(120):
        world.step()
        events += world.events(ContactBegan) + world.events(ContactEnded)
    assert [(type(event), event.a, event.b) for event in events] == [(ContactBegan, floor, table)]
    assert (position(world, table).y, angle(world, table)) == pytest.approx((3, 0), abs=0.005)
    assert abs(position(world, table).x) < 0.03
    assert not awake(world, table)


def test_a_cup_catches_a_ball():
    world = physics()
    ground(world)
    body(world, (0, 0), CompoundShape.from_outline(np.multiply(CUP, 0.2)))
    ball = body(world, (3, 9), BALL)
    world.step(180)
    assert position(world, ball) == pytest.approx((3, 2.5), abs=0.02)


def test_equal_shapes_hash_alike_and_survive_pickling():
    cup = CompoundShape.from_outline(CUP)
    assert cup.area == pytest.approx(700)
    assert {cup, pickle.loads(pickle.dumps(cup)), CompoundShape.from_outline(CUP)} == {cup}
    assert cup != CompoundShape(cup.parts[1:])


@pytest.mark.parametrize(
    ("points", "complaint"),
    [
        (
            [(0, 0), (0, 0), (2, 2), (2, 0), (0, 2)],
            r"point 0 \(0, 0\) to point 2 \(2, 2\) meets the edge from point 3 \(2, 0\) to point 4",
        ),
        (polar(1, np.arange(5) * 2 * math.tau / 5), "point 0 .* point 1 .* point 2 .* point 3"),
        ([(0, 0), (4, 0), (4, 2), (2, 0), (0, 2)], "touches itself"),
        ([(0, 0), (3, 0), (2, 0), (2, 2)], "touches itself"),
        ([(0, 0), (1, 1), (2, 2)], "no area"),
        ([(1, 1)] * 4, "no area"),
        ([], "none were given"),
        ([*SQUARE, (math.nan, 0)], r"points\[4\]"),
        (spiral(10_002), "at most 10,000 points"),
    ],
)
@pytest.mark.slow
def test_a_bad_outline_is_refused(points, complaint):
    with pytest.raises(CaromError, match=complaint):
        CompoundShape.from_outline(points)


@pytest.mark.parametrize(
    ("parts", "complaint"),
    [
        ([], "none were given"),
        (BALL, "list of ConvexShapes"),
        (CUP, r"parts\[0\].*from_outline"),
        (itertools.repeat(BALL), "at most 10,000 parts"),
    ],
)
def test_bad_parts_are_refused(parts, complaint):
    with pytest.raises(CaromError, match=complaint):
        CompoundShape(parts)
