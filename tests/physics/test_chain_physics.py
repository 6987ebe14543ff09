"""Bodies on chains. Without friction, the right answers follow from Newton's laws alone."""

import math

import numpy as np
import pytest
import shapely
from physics_scenes import BALL, BOX, angle, awake, body, physics, position, velocity

from carom import Chain, ContactBegan, ConvexShape, RigidBody, Transform, Vec2, Velocity

SLIDERS = {  # each reaches 0.5 below its centre
    "box": BOX,
    "ball": BALL,
    "capsule": ConvexShape.capsule((-0.5, 0), (0.5, 0), 0.5),
    "rounded box": ConvexShape.box(1, 1, radius=0.1),
}
TRIANGLE = ConvexShape.regular(3, 0.6)
each_slider = pytest.mark.parametrize("shape", SLIDERS.values(), ids=SLIDERS)


def terrain(world, points, closed=False, transform=None, **options):
    chain = Chain(points, closed=closed)
    return world.spawn(transform or Transform(), chain, RigidBody("static", **options))


def slide(shape, speed, link, tilt=0.0, scale=(1, 1), fixed=False):
    """Cross 100 links that are turned by `tilt`, as gravity is. Returns the worst departures."""
    along, up = Vec2(1, 0).rotated(tilt), Vec2(0, 1).rotated(tilt)
    world = physics(gravity=up * -10)
    points = [(link * i / abs(scale[0]), 0) for i in range(-80, 81)]
    terrain(world, points, transform=Transform(angle=tilt, scale=scale), friction=0)
    start = along * -math.copysign(50 * link, speed) + up * 0.5
    slider = body(world, start, shape, along * speed, angle=tilt, friction=0, fixed_rotation=fixed)
    slip = height = turn = 0
    for _ in range(math.ceil(100 * link / abs(speed) * 60)):
        world.step()
        slip = max(slip, abs(np.dot(velocity(world, slider), along) - speed))
        height = max(height, abs(np.dot(position(world, slider), up) - 0.5))
        turn = max(turn, abs(angle(world, slider) - tilt))
    return slip, height, turn


@each_slider
@pytest.mark.parametrize("fixed", [False, True], ids=["free", "fixed"])
@pytest.mark.parametrize(("speed", "link"), [(1, 0.05), (-3, 0.25), (7, 1), (20, 0.1), (-20, 2)])
@pytest.mark.slow
def test_a_slider_feels_no_joins(shape, fixed, speed, link):
    slip, height, turn = slide(shape, speed, link, fixed=fixed)
    assert slip < 1e-3
    assert height < 0.005
    assert turn < 0.005


@each_slider
@pytest.mark.parametrize("scale", [(1, 1), (-1, 1), (2, -0.5)])
@pytest.mark.parametrize("tilt", [0.4, math.pi / 2, math.pi], ids=["slope", "wall", "ceiling"])
@pytest.mark.slow
def test_nor_on_turned_mirrored_or_scaled_chains(shape, tilt, scale):
    slip, height, turn = slide(shape, 12, 0.3, tilt, scale)
    assert slip < 1e-3
    assert height < 0.005
    assert turn < 0.005


@each_slider
@pytest.mark.parametrize("fall", [2, 10, 40])
@pytest.mark.slow
def test_a_hard_landing_keeps_the_speed_along_the_ground(shape, fall):
    for offset in np.linspace(0, 0.5, 8):
        world = physics()
        terrain(world, [(i / 2, 0) for i in range(-10, 60)], friction=0)
        slider = body(world, (offset, 1.3), shape, (10, -fall), friction=0, fixed_rotation=True)
        for _ in range(40):
            world.step()
            assert position(world, slider).y > 0.47
        assert velocity(world, slider) == pytest.approx((10, 0), abs=0.02)


@each_slider
def test_a_heavy_load_presses_no_join_into_a_slider(shape):
    world = physics()
    terrain(world, [(i / 2, 0) for i in range(-10, 60)], friction=0)
    slider = body(world, (0, 0.5), shape, (5, 0), friction=0, fixed_rotation=True)
    body(world, (0, 1.5), BOX, (5, 0), friction=0, fixed_rotation=True, density=100)
    for _ in range(120):
        world.step()
    assert velocity(world, slider).x == pytest.approx(5, abs=0.01)


@each_slider
@pytest.mark.parametrize("link", [0.1, 0.5])
@pytest.mark.slow
def test_a_slider_follows_hills_and_valleys_and_keeps_its_energy(shape, link):
    xs = np.arange(-5, 80, link)
    points = np.column_stack((xs, 0.5 * np.cos(xs / 4)))
    ground = shapely.LineString(points)
    world = physics(gravity=(0, -10))
    terrain(world, points, friction=0)
    slider = body(world, (0, 1), shape, (5, 0), friction=0)
    for _ in range(480):
        world.step()
        assert ground.distance(shapely.Point(position(world, slider))) == pytest.approx(
            0.5, abs=0.03
        )
    energy = velocity(world, slider).length ** 2 / 2 + 10 * (position(world, slider).y - 1)
    assert 0.9 < energy / (5**2 / 2) < 1.01  # each bend is a small inelastic knock


@pytest.mark.parametrize("half_angle", [0.3, math.pi / 4, 1.3])
@pytest.mark.parametrize("order", [1, -1])
def test_a_ball_sleeps_in_a_groove(half_angle, order):
    x, y = 8 * math.sin(half_angle), 8 * math.cos(half_angle)
    world = physics()
    terrain(world, [(-x, y), (0, 0), (x, y)][::order])
    ball = body(world, (0.1, 4), BALL)
    world.step(1200)
    assert position(world, ball) == pytest.approx((0, 0.5 / math.sin(half_angle)), abs=0.01)
    assert not awake(world, ball)


@each_slider
def test_a_slider_stops_in_a_corner(shape):
    world = physics(gravity=(-5, -10))
    terrain(world, [(0, 3), (0, 0.5), (0, 0), (0.5, 0), (1, 0), (9, 0)], friction=0)
    slider = body(world, (4, 0.5), shape, (-8, 0), friction=0)
    for _ in range(120):
        world.step()
    reach = max(point.x for point in shape.points) + shape.radius
    assert position(world, slider) == pytest.approx((reach, 0.5), abs=0.005)


@each_slider
@pytest.mark.parametrize("points", [[(0, -3), (0, 0)], [(-1, -3), (0, 0), (1, -3)]])
def test_a_peak_or_a_free_end_bears_a_body(shape, points):
    world = physics()
    terrain(world, points)
    resting = body(world, (0, 2), shape, fixed_rotation=True)
    for _ in range(90):
        world.step()
    assert position(world, resting) == pytest.approx((0, 0.5), abs=0.005)


@pytest.mark.parametrize("shape", [*SLIDERS.values(), TRIANGLE], ids=[*SLIDERS, "triangle"])
@pytest.mark.parametrize("speed", [5, 60, 1000])
@pytest.mark.parametrize("corners", [3, 7, 60])
@pytest.mark.slow
def test_nothing_gets_out_of_a_closed_chain(shape, speed, corners):
    rng = np.random.default_rng(corners)
    radii = rng.uniform(5, 7, corners)
    points = [Vec2(r, 0).rotated(math.tau * i / corners) for i, r in enumerate(radii)]
    pen = shapely.Polygon(points)
    world = physics()
    terrain(world, points, closed=True)
    bodies = []
    for size in (1, 0.3, 0.1) * 6:
        way = Vec2(speed, 0).rotated(rng.uniform(0, math.tau))
        bodies.append(
            world.spawn(
                Transform(scale=size),
                shape,
                Velocity(way, rng.uniform(-30, 30)),
                RigidBody(restitution=rng.choice([0, 0.9])),
            )
        )
    for _ in range(150):
        world.step()
        assert shapely.contains_xy(pen, [position(world, each) for each in bodies]).all()


@pytest.mark.parametrize("side", [1, -1])
def test_a_sunken_body_leaves_by_the_side_that_its_middle_is_on(side):
    world = physics(gravity=(0, 0))
    terrain(world, [(-5, 0), (5, 0)])
    tip_down = -side * math.pi / 2  # so the shortest way out is through the chain
    sunken = body(world, (0, side * 0.05), TRIANGLE, angle=tip_down, fixed_rotation=True)
    world.step(60)
    assert position(world, sunken).y * side > 0.59


def test_crossing_many_links_is_one_contact():
    world, began = physics(), []
    ground = terrain(world, [(i / 2, 0) for i in range(-5, 60)], friction=0)
    slider = body(world, (0, 0.5), BALL, (10, 0))
    for _ in range(120):
        world.step()
        began += world.events(ContactBegan)
    assert [(event.a, event.b) for event in began] == [(ground, slider)]


def test_a_kinematic_chain_lifts_a_body():
    world = physics()
    world.spawn(
        Transform(), Chain([(-2, 0), (0, 0), (2, 0)]), Velocity((0, 2)), RigidBody("kinematic")
    )
    box = body(world, (0, 0.5), velocity=(0, 2))
    for _ in range(60):
        world.step()
    assert position(world, box) == pytest.approx((0, 2.5), abs=0.005)
