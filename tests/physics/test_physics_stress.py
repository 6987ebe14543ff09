"""The scenes where other engines fail, and the features beyond plain contact."""

import math

import numpy as np
import pytest
from physics_scenes import BALL, BOX, angle, body, ground, physics, position, pyramid, velocity
from pytest import approx  # noqa: PT013

from carom import (
    CollisionFilter,
    ContactBegan,
    ConvexShape,
    Disabled,
    OverlapBegan,
    OverlapEnded,
    PhysicsSystem,
    RigidBody,
    SATCollisionSystem,
    Sensor,
    Transform,
    Velocity,
)

SHOT = ConvexShape.circle(0.05)


@pytest.mark.parametrize("kind", ["static", "kinematic"])
@pytest.mark.parametrize("metre", [1, 32])
@pytest.mark.slow
def test_1000_bullets_stop_at_a_thin_wall_and_are_not_slowed_before(kind, metre):
    world = physics(gravity=(0, 0), metre=metre)
    world.spawn(Transform((50 * metre, 0), scale=metre), ConvexShape.box(0.1, 600), RigidBody(kind))
    speeds = np.random.default_rng(1).uniform(100, 1000, 1000) * metre
    shot = ConvexShape.circle(0.05 * metre)
    for index, speed in enumerate(speeds):
        body(world, (0, (index - 500) * 0.5 * metre), shot, (speed, 0))
    for step in range(1, 40):
        world.step()
        with world.batch(Transform) as (where,):
            expected = np.minimum(speeds * step / 60, 49.9 * metre)
            assert where.x[1:] == approx(expected, abs=0.01 * metre)


@pytest.mark.parametrize("speed", [30, 1000, 1e5])
def test_a_fast_body_bounces_at_the_right_speed(speed):
    world = physics(gravity=(0, 0))
    body(world, (20, 0), ConvexShape.box(0.1, 1e5), kind="static")
    shot = body(world, (0, 0), SHOT, (speed, speed / 2), restitution=0.5, friction=0)
    world.step(50)
    assert velocity(world, shot) == approx((-speed / 2, speed / 2), rel=1e-3)


def test_a_fast_body_passes_close_by_a_corner_undisturbed():
    world = physics(gravity=(0, 0))
    body(world, (20, -0.58), kind="static")
    shot = body(world, (0, 0), SHOT, (500, 0))
    world.step(6)
    assert velocity(world, shot) == (500, 0)


@pytest.mark.parametrize(
    "shape",
    [
        ConvexShape.box(2, 0.04),
        ConvexShape.capsule((-1, 0), (1, 0), 0.02),
        ConvexShape.box(0.1, 0.1),
        SHOT,
    ],
)
@pytest.mark.slow
def test_fast_spinning_bodies_stay_in_a_thin_walled_room(shape):
    rng = np.random.default_rng(2)
    world = physics()
    for turn in range(4):
        where = Transform(angle=turn * math.pi / 2)
        world.spawn(
            where, ConvexShape([(5, -5.1), (5.1, -5.1), (5.1, 5.1), (5, 5.1)]), RigidBody("static")
        )
    for _ in range(150):
        fast = rng.uniform(-1, 1, 2) * rng.choice([30, 300, 1000])
        spinner = body(
            world,
            rng.uniform(-3, 3, 2),
            shape,
            fast,
            rng.uniform(-200, 200),
            rng.uniform(0, 6),
            restitution=rng.choice([0, 0.8]),
        )
        world.add(spinner, CollisionFilter(group=1))
    for _ in range(180):
        world.step()
        with world.batch(Transform) as (where,):
            assert np.abs(where.position).max() < 5


def test_a_body_struck_in_mid_step_does_not_go_through_the_wall_behind_it():
    world = physics(gravity=(0, 0))
    body(world, (3, 0), ConvexShape.box(0.1, 10), kind="static")
    struck = body(world, (2, 0), SHOT)
    body(world, (0, 0), SHOT, (900, 0), bullet=True, restitution=1)
    world.step(10)
    assert position(world, struck).x < 2.95


@pytest.mark.parametrize("bullet", [True, False])
def test_only_a_bullet_is_sure_to_hit_a_dynamic_body(bullet):
    world = physics(gravity=(0, 0))
    plate = body(world, (10, 0), ConvexShape.box(0.1, 2))
    body(world, (0, 0), SHOT, (400, 0), bullet=bullet)
    world.step(5)
    mass = math.pi * 0.05**2
    assert velocity(world, plate).x == approx(bullet * 400 * mass / (mass + 0.2), rel=0.01)


def test_a_fast_paddle_hits_a_sleeping_ball():
    world = physics(gravity=(0, 0))
    wall = body(world, (-5, 0), ConvexShape.box(0.1, 2), kind="kinematic")
    flipper = body(
        world, (0, 20), ConvexShape([(0, 0), (2, 0), (2, 0.1), (0, 0.1)]), kind="kinematic"
    )
    ball, pinball = body(world, (0, 0), SHOT), body(world, (1.5, 20.6), SHOT)
    world.step(60)
    world.get(wall, Velocity).linear = (200, 0)
    world.get(flipper, Velocity).angular = 40
    world.step(4)
    assert position(world, ball).x > position(world, wall).x
    assert velocity(world, pinball).length > 10


def test_a_heavy_box_stands_on_five_light_ones():
    world = physics(sleep=False)
    ground(world)
    for level in range(5):
        body(world, (0, level + 0.5))
    heavy = body(world, (0, 5.5), density=100)
    world.step(600)
    assert abs(position(world, heavy).x) < 0.1
    assert 5.5 - position(world, heavy).y < 0.33


@pytest.mark.parametrize("height", [2, 5, 10])
@pytest.mark.parametrize("radius", [0.05, 0.5])
@pytest.mark.slow
def test_restitution_1_keeps_the_height_for_20_bounces(height, radius):
    world = physics()
    ground(world)
    ball = body(world, (0, height + radius), ConvexShape.circle(radius), restitution=1)
    peaks = []
    while len(peaks) < 20 and world.time < 70:
        rising = velocity(world, ball).y > 0
        world.step()
        if rising and velocity(world, ball).y <= 0:
            peaks.append(position(world, ball).y - radius)
    assert peaks == approx([height] * 20, rel=0.005)


@pytest.mark.slow
def test_200_bodies_spawned_inside_one_another_part_calmly():
    rng = np.random.default_rng(3)
    world = physics(gravity=(0, 0))
    for index in range(200):
        body(world, rng.uniform(-0.5, 0.5, 2), (BOX, BALL)[index % 2], angle=rng.uniform(0, 6))
    fastest = 0
    for _ in range(600):
        world.step()
        with world.batch(Velocity) as (moving,):
            fastest = max(fastest, np.hypot(*moving.linear.T).max())
    world.add_system(SATCollisionSystem())
    world.step()
    assert fastest < 5
    assert world.system(SATCollisionSystem).depths.max(initial=0) < 0.02


@pytest.mark.parametrize(("at", "metre"), [(1e5, 1), (0, 32), (3.2e6, 32)])
@pytest.mark.slow
def test_a_pyramid_behaves_the_same_far_away_and_in_pixels(at, metre):
    def settled(at, metre):
        world = physics(metre=metre, sleep=False)
        ground(world, (at, at))
        boxes = pyramid(world, 20, (at, at))
        world.step(300)
        return (np.array([position(world, box) for box in boxes]) - at) / metre

    assert settled(at, metre) == approx(settled(0, 1), abs=1e-3)


@pytest.mark.parametrize("speed", [100, 300, 900])
def test_a_falling_body_does_not_sink(speed):
    world = physics(metre=32, gravity=(0, -1500))
    ground(world)
    box = body(world, (0, 17), ConvexShape.box(24, 24), (0, -speed))
    for _ in range(30):
        world.step()
        assert position(world, box).y - 12 > -0.5


def test_there_is_no_hidden_speed_limit():
    world = physics(metre=32, gravity=(0, 0))
    box = body(world, (0, 0), velocity=(3000, 0), spin=500)
    world.step(60)
    assert (*position(world, box), angle(world, box)) == approx((3000, 0, 500))


@pytest.mark.parametrize(("take_off", "lands"), [(468, False), (600, True)])
def test_a_one_way_platform_stops_only_what_comes_from_above(take_off, lands):
    def jump(platform):
        world = physics(metre=32, gravity=(0, -1500))
        ground(world)
        if platform:
            body(world, (0, 92), ConvexShape.box(200, 8), kind="static", one_way=True)
        box = body(world, (0, 12), ConvexShape.box(24, 24), (0, take_off))
        feet = []
        for _ in range(90):
            world.step()
            feet.append(position(world, box).y - 12)
        return max(feet), feet[-1]

    assert jump(True) == approx((jump(False)[0], 96 * lands), abs=0.1)


def test_a_conveyor_carries_a_box_to_the_right():
    world = physics()
    ground(world, surface_speed=2)
    box = body(world, (0, 0.5))
    world.step(120)
    assert velocity(world, box) == approx((2, 0), abs=1e-3)


def test_rolling_resistance_stops_a_ball():
    world = physics()
    ground(world)
    ball = body(world, (0, 0.5), BALL, (3, 0), -6, rolling_resistance=0.1)
    world.step(360)
    assert position(world, ball).x == approx(3**2 / (2 * 0.1 * 10 * 2 / 3), rel=0.02)


def test_a_disabled_body_stands_still_and_carries_on_afterwards():
    world = physics()
    box = body(world, (0, 0), velocity=(1, 0))
    world.add(box, Disabled())
    world.step(30)
    assert position(world, box) == (0, 0)
    world.remove(box, Disabled)
    world.step(60)
    assert position(world, box) == approx((1, -5), abs=0.03)


@pytest.mark.parametrize("with_sat", [False, True])
@pytest.mark.parametrize("extra", [(), (RigidBody("static"),)])
def test_a_sensor_reports_what_passes_its_mask_once_and_stops_nothing(with_sat, extra):
    events = []

    def listen(world, dt):
        for kind in (OverlapBegan, OverlapEnded, ContactBegan):
            events.extend((kind, event.a, event.b) for event in world.events(kind))

    world = physics(*[SATCollisionSystem()] * with_sat, listen)
    gate = world.spawn(
        Transform(), ConvexShape.box(9, 1), Sensor(), CollisionFilter(mask=1), *extra
    )
    seen, unseen = body(world, (-2, 2)), body(world, (2, 2))
    world.add(unseen, CollisionFilter(layer=2))
    world.step(60)
    assert events == [(OverlapBegan, gate, seen), (OverlapEnded, gate, seen)]
    assert velocity(world, seen).y == approx(-10)


def test_current_contacts_carry_the_weight():
    world = physics()
    floor, lower, upper = ground(world), body(world, (3, 0.5)), body(world, (3, 1.5), density=2)
    world.step(120)
    below, above = world.system(PhysicsSystem).contacts(lower)
    assert (below.other, above.other) == (floor, upper)
    assert (*below.point, *below.normal) == approx((3, 0, 0, 1), abs=0.01)
    assert (*below.impulse, *above.impulse) == approx((0, 30 / 60, 0, -20 / 60), abs=0.005)
