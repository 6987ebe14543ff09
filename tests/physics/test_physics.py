"""Bodies against closed forms."""

import math

import numpy as np
import pytest
import random_shapes
import shapely
from physics_scenes import BALL, BOX, angle, body, ground, physics, position, pyramid, velocity
from pytest import approx  # noqa: PT013

from carom import ConvexShape, PhysicsSystem, RigidBody, Transform, Vec2, Velocity


@pytest.mark.parametrize("metre", [1, 32])
def test_free_fall(metre):
    world = physics(metre=metre)
    falling = world.spawn(Transform(), BOX, RigidBody())
    world.step(120)
    assert velocity(world, falling) == approx((0, -20 * metre), rel=1e-5)
    # Semi-implicit Euler is ahead by half a sub-step.
    assert position(world, falling).y == approx(-10 * 2 * (2 + 1 / 240) / 2 * metre, rel=1e-5)


def on_incline(shape, slope, friction):
    world = physics(sleep=False)
    world.spawn(
        Transform(angle=-slope), ConvexShape.box(400, 1), RigidBody("static", friction=friction)
    )
    return world, body(world, Vec2(0, 1).rotated(-slope), shape, angle=-slope, friction=friction)


@pytest.mark.parametrize(("slope", "friction"), [(0.5, 0), (0.5, 0.3), (0.6, 0.6)])
def test_a_box_slides_down_an_incline(slope, friction):
    world, box = on_incline(BOX, slope, friction)
    world.step(180)
    expected = 3 * 10 * (math.sin(slope) - friction * math.cos(slope))
    assert velocity(world, box).length == approx(expected, rel=0.01)


def test_a_box_sticks_just_below_the_angle_of_friction():
    world, box = on_incline(BOX, math.atan(0.6) - 0.02, 0.6)
    world.step(60)
    settled = position(world, box)
    world.step(600)
    assert (position(world, box) - settled).length < 1e-3
    assert abs(settled.length - 1) < 0.01


def test_a_disc_rolls_at_two_thirds_of_the_sliding_rate():
    world, disc = on_incline(BALL, 0.4, 0.6)
    world.step(300)
    speed = 5 * 10 * math.sin(0.4) * 2 / 3
    assert velocity(world, disc).length == approx(speed, rel=0.005)
    assert world.get(disc, Velocity).angular == approx(-speed / 0.5, rel=0.005)


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
@pytest.mark.parametrize("shape", [BALL, BOX])
def test_a_head_on_collision(shape, restitution):
    world = physics(gravity=(0, 0))
    light = body(world, (-2, 0), shape, (5, 0), restitution=restitution)
    heavy = body(world, (2, 0), shape, (-1, 0), density=3)
    world.step(90)
    together = (5 - 3) / 4
    assert velocity(world, light) == approx((together - restitution * 6 * 3 / 4, 0), abs=0.03)
    assert velocity(world, heavy) == approx((together + restitution * 6 / 4, 0), abs=0.02)


@pytest.mark.slow
def test_glancing_collisions_keep_momentum():
    rng = np.random.default_rng(5)
    for _ in range(20):
        world = physics(gravity=(0, 0), sleep=False)
        for side in (-1, 1):
            where = random_shapes.transform(rng, 0.2)
            where.x += 3 * side
            moving = Velocity((-4 * side, 0), rng.uniform(-3, 3))
            world.spawn(where, random_shapes.any_shape(rng), moving, RigidBody(restitution=0.4))

        def momenta(world=world):
            total = np.zeros(3)
            for _, rigid, moving in world.query(RigidBody, Velocity):
                linear = moving.linear * rigid.mass
                total += (
                    *linear,
                    rigid.center_of_mass.cross(linear) + rigid.inertia * moving.angular,
                )
            return total

        before = momenta()
        world.step(70)
        assert momenta()[:2] == approx(before[:2], abs=1e-4)
        assert momenta()[2] == approx(before[2], abs=0.3)


def test_mass_centre_and_inertia_follow_the_scaled_shape():
    rng = np.random.default_rng(6)
    world = physics()
    for _ in range(60):
        shape, where = random_shapes.any_shape(rng), random_shapes.transform(rng, 3)
        rigid = world.get(world.spawn(where, shape, RigidBody(density=2)), RigidBody)
        outline = random_shapes.outline(shape, where)
        ring = shapely.get_coordinates(outline) - outline.centroid.coords[0]
        a, b = ring[:-1], ring[1:]
        twice_areas = a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
        second_moment = abs((twice_areas * (a * a + a * b + b * b).sum(axis=1)).sum()) / 12
        assert rigid.mass == approx(2 * outline.area, rel=1e-3)
        assert rigid.center_of_mass == approx(outline.centroid.coords[0], abs=1e-3)
        assert rigid.inertia == approx(2 * second_moment, rel=1e-3)


def test_a_body_spins_about_its_centre_of_mass():
    world = physics(gravity=(0, 0))
    lopsided = body(world, (0, 0), ConvexShape.circle(1, center=(3, 0)), spin=math.pi)
    world.step(60)
    assert position(world, lopsided) == approx((6, 0), abs=1e-5)


def test_every_kind_of_shape_comes_to_rest_on_the_ground():
    rng = np.random.default_rng(7)
    world = physics()
    ground(world, width=2000)
    for index in range(60):
        where = random_shapes.transform(rng, 0.1)
        where.position += (index * 15 - 450, 3)
        world.spawn(where, random_shapes.any_shape(rng), RigidBody(angular_damping=2))
    world.step(900)
    for entity, shape, where in list(world.query(ConvexShape, Transform))[1:]:
        assert random_shapes.outline(shape, where).bounds[1] == approx(0, abs=0.01), entity


def test_forces_torques_and_impulses():
    world = physics(gravity=(0, 0))
    box = world.spawn(Transform((5, 0)), ConvexShape.box(2, 1), RigidBody())
    rigid, inertia = world.get(box, RigidBody), 2 * (4 + 1) / 12
    rigid.apply_impulse((0, 4), point=(6, 0))
    moving = world.get(box, Velocity)
    assert (*moving.linear, moving.angular) == approx((0, 2, 4 / inertia))
    for _ in range(60):
        rigid.apply_force((6, 0))
        rigid.apply_torque(-4)
        world.step()
    world.step(10)  # the force lasts one step only
    assert (*moving.linear, moving.angular) == approx((3, 2, 0), abs=1e-3)


def test_damping_gravity_scale_mass_override_and_fixed_rotation():
    world = physics()
    damped = body(
        world, (0, 0), BOX, (4, 0), 4, linear_damping=1, angular_damping=2, gravity_scale=0
    )
    fixed = body(world, (0, -5), fixed_rotation=True, mass_override=8, gravity_scale=0.5)
    world.get(fixed, RigidBody).apply_impulse((8, 0), point=(0, 0))
    world.step(60)
    assert velocity(world, damped) == approx((4 / math.e, 0), rel=0.01)
    assert world.get(damped, Velocity).angular == approx(4 / math.e**2, rel=0.01)
    assert (*velocity(world, fixed), angle(world, fixed)) == approx((1, -5, 0), rel=1e-4)


def test_a_kinematic_body_carries_and_is_not_slowed():
    world = physics()
    lift = body(world, (0, 0), ConvexShape.box(6, 1), (0.5, 0.02), kind="kinematic")
    rider = body(world, (0, 1), density=100)
    world.step(300)
    assert position(world, lift) == approx((2.5, 0.1))
    assert position(world, rider) == approx((2.5, 1.1), abs=0.03)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_a_column_of_20_stands_for_a_minute(seed):
    rng = np.random.default_rng(seed)
    world = physics(sleep=False)
    ground(world)
    boxes = [body(world, (rng.uniform(-0.01, 0.01), level + 0.5)) for level in range(20)]
    world.step(3600)
    assert position(world, boxes[-1]) == approx((0, 19.5), abs=0.2)


@pytest.mark.slow
def test_the_top_of_a_990_box_pyramid_barely_drifts():
    world = physics(sleep=False)
    ground(world)
    top = pyramid(world, 44)[-1]
    world.step(300)
    assert (position(world, top) - (0, 43.5)).length < 0.15


@pytest.mark.slow
def test_a_5050_box_pyramid_drifts_no_more_than_in_box2d():
    world = physics(sleep=False)
    ground(world)
    top = pyramid(world, 100)[-1]
    world.step(300)
    assert (position(world, top) - (0, 99.5)).length < 0.731  # as pyb2d3 0.11 does


def test_30_dominoes_all_fall():
    world = physics(sleep=False)
    ground(world)
    dominoes = [body(world, (0.7 * index, 0.5), ConvexShape.box(0.15, 1)) for index in range(30)]
    world.get(dominoes[0], RigidBody).apply_impulse((0.1, 0), point=(0, 1))
    world.step(900)
    assert all(angle(world, domino) < -1 for domino in dominoes)


def test_a_plank_carries_more_boxes_than_there_are_colours():
    world = physics()
    ground(world)
    body(world, (0, 0.5), ConvexShape.box(300, 1))
    boxes = [body(world, (2 * index - 140, 1.5)) for index in range(140)]
    world.step(120)
    assert [position(world, box).y for box in boxes] == approx([1.5] * 140, abs=0.01)


def test_gravity_can_be_changed():
    world = physics()
    ground(world)
    box = body(world, (0, 0.5))
    world.step(60)
    world.system(PhysicsSystem).gravity = (0, 6)
    world.step(60)
    assert velocity(world, box) == approx((0, 6), abs=0.05)
