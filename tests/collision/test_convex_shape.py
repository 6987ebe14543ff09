"""Making convex shapes, and their measures."""

import copy
import math
import pickle

import numpy as np
import pytest
import shapely

from carom import CaromError, ConvexShape, LimitError, ShapeError

SQUARE = [(0, 0), (2, 0), (2, 2), (0, 2)]


@pytest.mark.parametrize(
    "points",
    [
        SQUARE[::-1],
        [*SQUARE, (0, 0)],
        [(0, 0), (1, 0), *SQUARE[1:]],
        [(0, 1), *SQUARE, (0, 1)],
        np.array(SQUARE),
    ],
)
def test_a_square_is_the_same_however_it_is_typed(points):
    shape = ConvexShape(points)
    assert sorted(shape.points) == sorted(SQUARE)
    assert shapely.LinearRing(shape.points).is_ccw
    assert {shape, copy.copy(shape), pickle.loads(pickle.dumps(shape))} == {ConvexShape(SQUARE)}


def test_a_concave_outline_is_refused_at_its_first_dent():
    cup = [(0, 0), (30, 0), (30, 30), (20, 30), (20, 10), (10, 10), (10, 30), (0, 30)]
    with pytest.raises(ShapeError, match=r"inward at point 4, \(20, 10\)"):
        ConvexShape(cup)


def test_a_star_drawn_in_one_stroke_is_refused():
    star = [(math.cos(i * 0.4 * math.tau), math.sin(i * 0.4 * math.tau)) for i in range(5)]
    with pytest.raises(ShapeError, match="crosses itself"):
        ConvexShape(star)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ConvexShape([]),
        lambda: ConvexShape([(0, 0), (1, 1), (2, 2)]),
        lambda: ConvexShape([(0, 0), (1, 1), (1, 0), (0, 1)]),
        lambda: ConvexShape([(0, 0), (1, 0), (0, math.nan)]),
        lambda: ConvexShape([1, 2, 3]),
        lambda: ConvexShape(SQUARE, -1),
        lambda: ConvexShape.box(0, 1),
        lambda: ConvexShape.box(1, math.inf),
        lambda: ConvexShape.box(1, 1, radius=0.6),
        lambda: ConvexShape.circle(0),
        lambda: ConvexShape.capsule((0, 0), 1, 1),
        lambda: ConvexShape.regular(2, 1),
        lambda: ConvexShape.hull([(1, 1)] * 3),
    ],
)
def test_what_is_not_a_shape_is_refused(make):
    with pytest.raises(CaromError):
        make()


def test_a_shape_has_up_to_256_points():
    assert len(ConvexShape.regular(256, 1).points) == 256
    with pytest.raises(LimitError, match="257"):
        ConvexShape([(x, x * x) for x in range(257)])


def test_areas_match_their_closed_forms():
    assert ConvexShape.circle(2).area == pytest.approx(4 * math.pi)
    assert ConvexShape.capsule((0, 0), (3, 4), 1).area == pytest.approx(10 + math.pi)
    assert ConvexShape.box(4, 2, radius=1).area == pytest.approx(4 + math.pi)
    assert ConvexShape.regular(6, 1).area == pytest.approx(1.5 * math.sqrt(3))


@pytest.mark.slow
def test_area_and_centroid_agree_with_shapely():
    rng = np.random.default_rng(2)
    for _ in range(200):
        points = rng.normal(size=(rng.integers(1, 12), 2)) + rng.uniform(-1000, 1000, 2)
        radius = rng.uniform(0.1, 2) if len(points) < 3 or rng.random() < 0.5 else 0
        shape = ConvexShape.hull(points, radius)
        expected = shapely.MultiPoint(points).convex_hull.buffer(radius, quad_segs=256)
        assert shape.area == pytest.approx(expected.area, rel=1e-4)
        assert shape.centroid == pytest.approx(expected.centroid.coords[0], abs=1e-4)
