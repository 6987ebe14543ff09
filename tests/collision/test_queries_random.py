"""Queries against shapely's brute force, on seeded scenes of every shape, scaled and mirrored."""

import itertools
import math

import numpy as np
import pytest
import random_shapes
import shapely
from shapely import affinity

from carom import Chain, CompoundShape, Transform, World

SLACK = 0.005  # an unevenly scaled round shape is a polygon, a little off its true outline
SPREAD = 8


def any_kind(rng):
    angles = (np.arange(7) + rng.uniform(0, 0.8, 7)) * math.tau / 7
    star = np.column_stack((np.cos(angles), np.sin(angles))) * rng.uniform(0.4, 1.5, (7, 1))
    match rng.integers(6):
        case 0:
            return CompoundShape.from_outline(star)
        case 1:
            return CompoundShape([random_shapes.any_shape(rng) for _ in range(2)])
        case 2:
            return Chain(star, closed=bool(rng.integers(2)))
    return random_shapes.any_shape(rng)


def anywhere(rng):
    return random_shapes.transform(rng, SPREAD, even=rng.random() < 0.5)


class Scene:
    """A world that has been through spawns, moves and despawns, and its outlines by entity."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.world, shapes = World(), {}
        for _ in range(3):
            for _ in range(14):
                shape = any_kind(rng)
                shapes[self.world.spawn(anywhere(rng), shape)] = shape
            self.world.at_point((0, 0))
            for entity in rng.choice(list(shapes), 3, replace=False).tolist():
                self.world.despawn(entity)
                del shapes[entity]
            for entity in rng.choice(list(shapes), 6).tolist():
                held, new = self.world.get(entity, Transform), anywhere(rng)
                held.position, held.angle, held.scale = new.position, new.angle, new.scale
        self.outlines = {
            entity: random_shapes.outline(shape, self.world.get(entity, Transform))
            for entity, shape in shapes.items()
        }
        self.shrunk = {
            entity: each.buffer(-SLACK) if each.area else each
            for entity, each in self.outlines.items()
        }

    def points(self, *counts):
        return self.rng.uniform(-SPREAD, SPREAD, (*counts, 2))

    def check_touching(self, found, probe):
        core = probe.buffer(-SLACK) if probe.area else probe
        surely = {entity for entity, each in self.shrunk.items() if each.intersects(core)}
        maybe = {entity for entity, each in self.outlines.items() if each.dwithin(probe, 2 * SLACK)}
        assert surely <= set(found) <= maybe
        assert found == sorted(set(found))


@pytest.fixture(params=range(4), scope="module")
def scene(request):
    made = Scene(request.param)
    with made.world:
        yield made


def swept(outline_of_each_part, shift):
    return shapely.union_all(
        [
            shapely.GeometryCollection([part, affinity.translate(part, *shift)]).convex_hull
            for part in outline_of_each_part
        ]
    )


@pytest.mark.slow
def test_points_boxes_and_shapes_find_what_they_touch(scene):
    for point in scene.points(100):
        scene.check_touching(scene.world.at_point(point), shapely.Point(point))
    for corner in scene.points(30):
        opposite = corner + scene.rng.uniform(-4, 4, 2)
        scene.check_touching(scene.world.in_box(corner, opposite), shapely.box(*corner, *opposite))
    for _ in range(30):
        probe = any_kind(scene.rng), anywhere(scene.rng)
        scene.check_touching(scene.world.in_shape(*probe), random_shapes.outline(*probe))


@pytest.mark.slow
def test_rays_stop_where_they_first_meet_each_outline(scene):
    for start, end in scene.points(40, 2):
        hits = scene.world.cast_ray_all(start, end)
        scene.check_touching(sorted(hit.entity for hit in hits), shapely.LineString([start, end]))
        assert hits == sorted(hits, key=lambda hit: (hit.fraction, hit.entity))
        assert scene.world.cast_ray(start, end) == (hits[0] if hits else None)
        for hit in hits:
            whole = scene.outlines[hit.entity]
            assert hit.point == pytest.approx(start + hit.fraction * (end - start), abs=1e-7)
            assert whole.distance(shapely.Point(hit.point)) < SLACK
            if hit.fraction > 0:
                before = shapely.LineString([start, start + (hit.point - start) * 0.9999])
                assert not scene.shrunk[hit.entity].intersects(before)
                assert hit.normal.dot(end - start) < 0
                if not whole.area or whole.equals(whole.convex_hull):
                    step = 0.1 if whole.area else 1e-6
                    outside = shapely.Point(hit.point + hit.normal * step)
                    assert whole.distance(outside) == pytest.approx(step, rel=0.05)


@pytest.mark.slow
def test_many_rays_match_single_rays(scene):
    starts, ends = scene.points(2, 200)
    found = scene.world.cast_rays(starts, ends)
    assert 0 < found.hit.sum() < 200
    for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
        hit = scene.world.cast_ray(start, end)
        expected = (
            (hit.entity, hit.fraction, *hit.point, *hit.normal) if hit else (0, 1, *end, 0, 0)
        )
        assert (
            found.entity[row],
            found.fraction[row],
            *found.point[row],
            *found.normal[row],
        ) == expected


@pytest.mark.slow
def test_a_cast_shape_stops_at_the_first_touch(scene):
    stops = 0
    for end in scene.points(40):
        shape, start = any_kind(scene.rng), anywhere(scene.rng)
        start.scale *= 0.5
        hit = scene.world.cast_shape(shape, start, end)
        parts = [random_shapes.outline(part, start) for part in shape.parts]
        shift = (end - np.array(start.position)) * (hit.fraction if hit else 1)
        if hit:
            arrived = affinity.translate(shapely.union_all(parts), *shift)
            assert arrived.distance(scene.outlines[hit.entity]) < 2 * SLACK
        if not hit or hit.fraction > 0:
            trail = swept(parts, shift).buffer(-SLACK)
            assert not any(each.intersects(trail) for each in scene.shrunk.values())
        if hit and hit.fraction > 0:
            stops += 1
            for touched in (arrived, scene.outlines[hit.entity]):
                assert touched.distance(shapely.Point(hit.point)) < SLACK
    assert stops > 5


def test_nearest_has_the_least_distance(scene):
    for point in scene.points(60) * 1.5:
        near = scene.world.nearest(point)
        least = min(each.distance(shapely.Point(point)) for each in scene.outlines.values())
        assert max(near.distance, 0) == pytest.approx(least, abs=SLACK)
        assert scene.outlines[near.entity].distance(shapely.Point(near.point)) < SLACK
        assert near.point + near.normal * near.distance == pytest.approx(point)


def test_separation_gives_the_closest_points(scene):
    for a, b in itertools.pairwise(scene.outlines):
        gap = scene.world.separation(a, b)
        expected = scene.outlines[a].distance(scene.outlines[b])
        assert max(gap.distance, 0) == pytest.approx(expected, abs=2 * SLACK)
        if gap.distance > 0:
            assert scene.outlines[a].distance(shapely.Point(gap.point_a)) < SLACK
            assert scene.outlines[b].distance(shapely.Point(gap.point_b)) < SLACK
