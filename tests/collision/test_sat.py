import math

import numpy as np
import pytest
import random_shapes
import shapely
from random_shapes import outline

from carom import (
    CaromError,
    CollisionFilter,
    ConvexShape,
    Disabled,
    OverlapBegan,
    OverlapEnded,
    SATCollisionSystem,
    Transform,
    World,
    intersect,
)

UNIT = ConvexShape.box(1, 1)


def span(x0, x1, y0, y1):
    return ConvexShape.box(x1 - x0, y1 - y0), Transform(((x0 + x1) / 2, (y0 + y1) / 2))


def depth_of(a, b):
    """From the origin to the edge of the Minkowski difference."""
    differences = shapely.get_coordinates(a)[:, None] - shapely.get_coordinates(b)
    hull = shapely.convex_hull(shapely.linestrings(differences.reshape(-1, 2)))
    return hull.exterior.distance(shapely.Point(0, 0))


@pytest.fixture
def world():
    return World(SATCollisionSystem())


def pairs(world):
    world.step()
    return world.system(SATCollisionSystem).pairs.tolist()


@pytest.mark.slow
def test_polygons_agree_with_shapely_on_depth_and_normal():
    rng = np.random.default_rng(1)
    hits = 0
    for _ in range(2000):
        a, b = ((random_shapes.polygon(rng), random_shapes.transform(rng, 0.8)) for _ in "ab")
        overlap = intersect(*a, *b)
        outline_a, outline_b = outline(*a), outline(*b)
        assert (overlap is not None) == outline_a.intersects(outline_b)
        if overlap:
            hits += 1
            assert overlap.depth == pytest.approx(depth_of(outline_a, outline_b), abs=1e-9)
            b[1].position += overlap.normal * (overlap.depth + 1e-6)
            assert outline_a.distance(outline(*b)) == pytest.approx(1e-6, abs=1e-8)
    assert 500 < hits < 1500


@pytest.mark.parametrize(("even", "tolerance"), [(True, 1e-4), (False, 2 * 0.0012 * 0.6 * 1.6)])
@pytest.mark.slow
def test_round_shapes_follow_their_outline_within_the_stated_tolerance(even, tolerance):
    rng = np.random.default_rng(2)
    for _ in range(500):
        a, b = ((random_shapes.any_shape(rng), random_shapes.transform(rng, 1, even)) for _ in "ab")
        overlap = intersect(*a, *b)
        if overlap is None:
            assert not outline(*a).buffer(-tolerance).intersects(outline(*b))
        else:
            b[1].position += overlap.normal * (overlap.depth + 0.01)
            assert outline(*a).distance(outline(*b)) == pytest.approx(0.01, abs=tolerance)


def test_256_points_are_as_good_as_few():
    wheel = ConvexShape.regular(256, 1)
    overlap = intersect(wheel, Transform(), wheel, Transform((1.5, 0)))
    assert overlap.depth == pytest.approx(0.5 * math.cos(math.pi / 256))


@pytest.mark.parametrize("winding", [1, -1])
def test_winding_does_not_matter(winding):
    triangle = ConvexShape([(1, -70), (-60, 46), (60, 46)][::winding])
    circle = ConvexShape.circle(67)
    assert not intersect(circle, Transform((444, 571)), triangle, Transform((750, 294), 2.7174))


def test_a_contained_shape_leaves_by_the_shortest_way():
    overlap = intersect(*span(0, 100, 0, 100), *span(10, 20, 40, 50))
    assert (overlap.depth, overlap.normal) == (20, (-1, 0))


def test_touching_counts():
    assert intersect(*span(0, 1, 0, 1), *span(1, 2, 1, 2)).depth == 0
    assert intersect(*span(0, 0.3, 0, 1), *span(0.1 + 0.2, 1, 0, 1)).depth == pytest.approx(0)
    assert intersect(*span(0, 1, 0, 1), *span(1.000001, 2, 0, 1)) is None


def test_capsules_in_line_and_circles_at_one_spot():
    capsule, circle = ConvexShape.capsule((-1, 0), (1, 0), 0.25), ConvexShape.circle(1)
    assert intersect(capsule, Transform(), capsule, Transform((2.6, 0))) is None
    overlap = intersect(capsule, Transform(), capsule, Transform((2.25, 0)))
    assert (overlap.depth, overlap.normal) == (0.25, (1, 0))
    overlap = intersect(circle, Transform(), circle, Transform())
    assert (overlap.depth, overlap.normal.length) == (2, 1)


def test_scaling_refreshes_the_cached_points(world):
    big = world.spawn(ConvexShape.box(100, 100), Transform())
    small = world.spawn(ConvexShape.box(10, 10), Transform((40, 0)))
    assert pairs(world) == [[big, small]]
    world.get(big, Transform).scale = (0.4, 0.4)
    assert pairs(world) == []


def test_a_circle_can_be_stretched_and_made_round_again(world):
    circle = world.spawn(ConvexShape.circle(1), Transform())
    world.spawn(UNIT, Transform((2.5, 0)))
    for scale, count in [((1, 1), 0), ((3, 1), 1), ((1, 3), 0), ((-2, 2), 1)]:
        world.get(circle, Transform).scale = scale
        assert len(pairs(world)) == count


@pytest.mark.parametrize("layout", ["scattered", "row", "column", "giants"])
@pytest.mark.slow
def test_the_system_agrees_with_shapely_as_the_scene_changes(world, layout):
    rng = np.random.default_rng(3)
    squash = {"row": (20, 0), "column": (0, 20)}.get(layout, (1, 1))

    def pose():
        transform = random_shapes.transform(rng, 12)
        transform.position = np.multiply(transform.position, squash)
        if layout == "giants" and rng.random() < 0.02:
            transform.scale = (30, 20)
        return transform

    alive = [world.spawn(random_shapes.polygon(rng), pose()) for _ in range(300)]
    before = set()
    for _ in range(6):
        for entity in rng.choice(alive, 40).tolist():
            world.add(entity, pose() if rng.random() < 0.8 else random_shapes.polygon(rng))
        for _ in range(20):
            world.despawn(alive.pop(rng.integers(len(alive))))
            alive.append(world.spawn(random_shapes.polygon(rng), pose()))
        outlines = [outline(world.get(e, ConvexShape), world.get(e, Transform)) for e in alive]
        found = shapely.STRtree(outlines).query(outlines, "intersects").T
        expected = {(alive[i], alive[j]) for i, j in found if i < j}
        assert pairs(world) == sorted(map(list, expected))
        assert {(e.a, e.b) for e in world.events(OverlapBegan)} == expected - before
        assert {(e.a, e.b) for e in world.events(OverlapEnded)} == before - expected
        for entity in alive[:20]:
            others = sorted(a + b - entity for a, b in expected if entity in (a, b))
            assert world.system(SATCollisionSystem).touching(entity) == others
        before = expected


def test_results_carry_depth_and_normal(world):
    a, b = world.spawn(UNIT, Transform((0.75, 0))), world.spawn(UNIT, Transform())
    world.step()
    sat = world.system(SATCollisionSystem)
    assert (sat.depths.tolist(), sat.normals.tolist()) == ([0.25], [[-1, 0]])
    assert world.events(OverlapBegan) == [OverlapBegan(a, b, 0.25, (-1, 0))]
    assert [world.events(OverlapBegan)[0].other(e) for e in (a, b, 99)] == [b, a, None]


def test_layers_masks_groups_and_disabling(world):
    a = world.spawn(UNIT, Transform(), CollisionFilter(layer=0b01, mask=0b10))
    b = world.spawn(UNIT, Transform(), CollisionFilter(layer=0b10))
    c = world.spawn(UNIT, Transform())
    assert pairs(world) == [[a, b], [b, c]]
    world.get(a, CollisionFilter).group = world.get(b, CollisionFilter).group = 7
    assert pairs(world) == [[b, c]]
    world.add(c, Disabled())
    assert pairs(world) == []


def test_a_shape_with_no_transform_is_reported_until_mended(world):
    first, lost = world.spawn(UNIT, Transform()), world.spawn(UNIT)
    for _ in range(2):
        with pytest.raises(CaromError, match=f"Entity {lost} has a ConvexShape but no Transform"):
            world.step()
    world.add(lost, Transform())
    assert pairs(world) == [[first, lost]]


@pytest.mark.slow
def test_too_many_pairs_are_refused_and_the_world_goes_on(world):
    crowd = world.spawn_many(2100, ConvexShape.circle(1), Transform())
    with pytest.raises(CaromError, match="pairs of shapes"):
        world.step()
    for entity in crowd[2:]:
        world.despawn(entity)
    assert pairs(world) == [crowd[:2].tolist()]
