"""Vec2, and the trigonometry that does without the C library."""

import math
import pickle
import random

import numpy as np
import pytest

from carom import BadTypeError, BadValueError, Vec2
from carom.engine.vector import cos_sin


def test_arithmetic_takes_any_pair():
    v = Vec2(3, 4)
    results = [v + [1, 1], (1, 1) + v, v - np.ones(2), (1, 1) - v, 2 * v, v / 2, -v]
    assert results == [(4, 5), (4, 5), (2, 3), (-2, -3), (6, 8), (1.5, 2), (-3, -4)]
    assert {type(each) for each in results} == {Vec2}
    assert (v.length, v.dot((1, 2)), v.cross((1, 2))) == (5, 11, 2)
    assert (v.normalized(), Vec2().normalized()) == ((0.6, 0.8), (0, 0))
    assert (Vec2(1e-200, 0).normalized(), Vec2(0, -5e-324).normalized()) == ((1, 0), (0, -1))
    assert pickle.loads(pickle.dumps(v)).y == 4


def test_meaningless_arithmetic_is_refused():
    with pytest.raises(BadTypeError, match="dot"):
        Vec2(1, 2) * Vec2(3, 4)
    with pytest.raises(BadValueError, match="nan"):
        Vec2(1, 0).rotated(math.nan)


def test_rotation_is_anticlockwise():
    turned = Vec2(2, 0).rotated(math.pi / 6)
    assert (*turned, turned.angle) == pytest.approx((math.sqrt(3), 1, math.pi / 6))


@pytest.mark.parametrize(("reach", "tolerance"), [(7, 3e-16), (1e6, 3e-16), (1e12, math.ulp(1e12))])
def test_cos_sin_agrees_with_the_c_library(reach, tolerance):
    rng = random.Random(1)
    for angle in (rng.uniform(-reach, reach) for _ in range(5000)):
        cos, sin = cos_sin(angle)
        assert max(abs(cos - math.cos(angle)), abs(sin - math.sin(angle))) <= tolerance


def test_quarter_turns_are_exact():
    for quarters in range(-40, 40):
        assert cos_sin(quarters * math.pi / 2) == [(1, 0), (0, 1), (-1, 0), (0, -1)][quarters % 4]
