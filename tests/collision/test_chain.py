"""Chains as shapes. test_chain_physics.py has them as terrain."""

import pickle

import numpy as np
import pytest
import random_shapes
import shapely
from physics_scenes import BOX

from carom import CaromError, Chain, CompoundShape, SATCollisionSystem, Transform, World, intersect

SQUARE = [(-2, -2), (2, -2), (2, 2), (-2, 2)]


def test_repeated_points_are_dropped():
    assert Chain([(0, 0), (0, 0), (1, 0), (0, 0)]).points == ((0, 0), (1, 0), (0, 0))
    assert Chain(SQUARE + SQUARE[:1], closed=True) == Chain(SQUARE, closed=True) != Chain(SQUARE)


def test_a_chain_survives_pickling():
    chain = Chain(SQUARE, closed=True)
    assert {chain, pickle.loads(pickle.dumps(chain))} == {chain}


def test_closing_a_chain_adds_a_link_but_no_inside():
    loop, left = Chain(SQUARE, closed=True), Transform((-2.2, 0))
    assert loop.area == 0
    assert intersect(loop, Transform(), BOX, Transform()) is None
    assert intersect(Chain(SQUARE), Transform(), BOX, left) is None
    overlap = intersect(loop, Transform(), BOX, left)
    assert (overlap.depth, *overlap.normal) == pytest.approx((0.3, -1, 0))


def test_links_in_one_line_meet_only_where_they_overlap():
    link = Chain([(0, 0), (1, 0)])
    assert intersect(link, Transform(), link, Transform((0.5, 0))).depth == 0
    assert intersect(link, Transform(), link, Transform((1.5, 0))) is None


def test_overlaps_agree_with_shapely():
    rng = np.random.default_rng(0)
    shapes = [Chain(rng.uniform(-2, 2, (5, 2)), closed=i % 2) for i in range(15)]
    shapes += [random_shapes.any_shape(rng) for _ in range(25)]
    placed = [(shape, random_shapes.transform(rng, 4)) for shape in shapes]
    regions = np.array([random_shapes.outline(*each) for each in placed])
    world = World(SATCollisionSystem())
    ids = np.array([world.spawn(*each) for each in placed])
    world.step()
    expected = np.argwhere(np.triu(shapely.intersects(regions[:, None], regions), 1))
    assert len(expected) > 50
    assert world.system(SATCollisionSystem).pairs.tolist() == ids[expected].tolist()


def test_a_link_is_refused_as_a_shape_of_its_own():
    links = Chain(SQUARE).parts
    for shape in (links[0], CompoundShape(links)):
        with pytest.raises(CaromError, match="link of a Chain"):
            intersect(shape, Transform(), BOX, Transform())


@pytest.mark.parametrize(
    ("points", "closed", "complaint"),
    [
        ([(1, 1), (1, 1)], False, "two different points"),
        ([(0, 0), (1, 0), (0, 0)], True, "three different points"),
        ([(0, 0), (np.inf, 0)], False, r"points\[1\]"),
        (SQUARE, "yes", "True or False"),
        (np.arange(20_002).reshape(-1, 2), False, "at most 10,000 points"),
    ],
)
def test_a_bad_chain_is_refused(points, closed, complaint):
    with pytest.raises(CaromError, match=complaint):
        Chain(points, closed=closed)
