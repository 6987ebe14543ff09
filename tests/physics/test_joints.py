import math

import esper
import numpy as np
import pytest
from physics_scenes import BALL, angle, awake, body, ground, physics, position, velocity
from pytest import approx  # noqa: PT013

from carom import (
    CaromError,
    ChildOf,
    ConvexShape,
    Disabled,
    DistanceJoint,
    JointBroke,
    MouseJoint,
    PhysicsSystem,
    PrismaticJoint,
    RevoluteJoint,
    RigidBody,
    Transform,
    Velocity,
    WeldJoint,
    WheelJoint,
    World,
)


def period(world, measure, steps=900):
    """From the times at which `measure` rises through zero."""
    values = []
    for _ in range(steps):
        world.step()
        values.append(measure())
    values = np.array(values)
    rises = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    times = (rises - values[rises] / (values[rises + 1] - values[rises])) * world.dt
    assert len(times) >= 3
    return (times[-1] - times[0]) / (len(times) - 1)


@pytest.mark.parametrize("metre", [1, 32])
@pytest.mark.parametrize("hinged", [True, False])
def test_a_pendulum_has_the_period_of_the_closed_form(metre, hinged):
    world = physics(metre=metre, sleep=False)
    at = (2 * metre * math.sin(0.1), -2 * metre * math.cos(0.1))
    bob = body(world, at, ConvexShape.circle(0.5 * metre))
    world.spawn(
        RevoluteJoint(0, bob, anchor=(0, 0)) if hinged else DistanceJoint(0, bob, (0, 0), at)
    )
    length = 2 + hinged * (0.5**2 / 2) / 2  # a hinged disc must turn as it swings
    expected = math.tau * math.sqrt(length / 10) * (1 + 0.1**2 / 16)
    assert period(world, lambda: position(world, bob).x) == approx(expected, rel=0.003)


@pytest.mark.parametrize("hertz", [0.5, 2])
@pytest.mark.parametrize(
    "spring",
    [
        lambda b, hertz: DistanceJoint(0, b, (-5, 0), (0, 0), hertz=hertz),
        lambda b, hertz: PrismaticJoint(0, b, (0, 0), (1, 0), hertz=hertz),
        lambda b, hertz: WheelJoint(0, b, (0, 0), (1, 0), hertz=hertz, damping_ratio=0),
    ],
)
@pytest.mark.slow
def test_a_spring_has_its_frequency(spring, hertz):
    world = physics(gravity=(0, 0), sleep=False)
    mass = body(world, (0, 0), velocity=(2, 0), density=7)
    world.spawn(spring(mass, hertz))
    assert period(world, lambda: position(world, mass).x, 500) == approx(1 / hertz, rel=0.01)


@pytest.mark.parametrize(("link", "metre"), [(1, 1), (0.5, 1), (0.5, 32)])
@pytest.mark.slow
def test_a_chain_of_30_holds_20_times_a_links_mass(link, metre):
    world = physics(metre=metre, sleep=False)
    link *= metre
    shape, above = ConvexShape.box(link / 5, link), 0
    for index in range(31):
        this = body(world, (0, -(index + 0.5) * link), shape, density=20 if index == 30 else 1)
        world.spawn(RevoluteJoint(above, this, anchor=(0, -index * link)))
        above = this
    lowest = 0
    for _ in range(600):
        world.step()
        lowest = min(lowest, position(world, above).y)
    assert -lowest / (30.5 * link) - 1 < 0.02


def test_a_rope_goes_slack_and_a_rod_does_not():
    world = physics()
    on_rope, on_rod = body(world, (0, 2)), body(world, (5, 2))
    world.spawn(DistanceJoint(0, on_rope, (0, 0), (0, 2), rope=True))
    world.spawn(DistanceJoint(0, on_rod, (5, 0), (5, 2)))
    world.step(120)
    assert position(world, on_rope) == approx((0, -2), abs=0.005)
    assert position(world, on_rod) == approx((5, 2), abs=0.005)


def test_limits_hold_a_hinge_and_a_slide():
    world = physics()
    arm, slider = body(world, (2, 0), ConvexShape.box(4, 0.2)), body(world, (9, 0), spin=5)
    hinge = RevoluteJoint(0, arm, anchor=(0, 0), lower=-0.5, upper=0.5)
    world.spawn(hinge)
    world.spawn(PrismaticJoint(0, slider, anchor=(9, 0), axis=(-3, -4), upper=5))
    world.step(240)
    assert angle(world, arm) == approx(-0.5, abs=0.005)
    assert (*position(world, slider), angle(world, slider)) == approx((6, -4, 0), abs=0.005)
    assert hinge.reaction_force == approx((0, 8), abs=0.05)
    assert hinge.reaction_torque == approx(8 * 2 * math.cos(0.5), rel=0.01)


def test_a_motor_reaches_its_speed_with_no_more_than_its_strength():
    world = physics()
    wheel = body(world, (0, 0), BALL)
    inertia = math.pi * 0.5**4 / 2
    motor = RevoluteJoint(0, wheel, anchor=(0, 0), motor_speed=3, motor_strength=2 * inertia)
    world.spawn(motor)
    world.step(60)
    assert world.get(wheel, Velocity).angular == approx(2, rel=1e-3)
    world.step(60)
    assert world.get(wheel, Velocity).angular == approx(3, rel=1e-3)
    motor.motor_speed = 0
    world.step(200)
    assert not awake(world, wheel)
    motor.motor_speed = -0.01
    world.step(120)
    assert world.get(wheel, Velocity).angular == approx(-0.01, rel=1e-3)


def test_a_weld_holds_a_cantilever_on_a_scaled_and_turned_wall():
    world = physics()
    wall = world.spawn(Transform((-1, 1), 0.7, (-2, 3)), BALL, RigidBody("static"))
    beam = body(world, (1, 0), ConvexShape.box(2, 0.5))
    weld = WeldJoint(wall, beam, anchor=(0, 0))
    world.spawn(weld)
    world.step(120)
    assert (*position(world, beam), angle(world, beam)) == approx((1, 0, 0), abs=0.005)
    assert (*weld.reaction_force, weld.reaction_torque) == approx((0, 10, 10), abs=0.05)


def test_a_car_drives_at_its_wheels_speed():
    world = physics()
    ground(world)
    chassis = body(world, (0, 1), ConvexShape.box(3, 0.4))
    for x in (-1, 1):
        wheel = body(world, (x, 0.5), BALL)
        world.spawn(WheelJoint(chassis, wheel, (x, 0.5), motor_speed=-10, motor_strength=2))
    world.step(300)
    assert velocity(world, chassis) == approx((5, 0), abs=0.02)


def test_a_mouse_joint_brings_the_point_it_holds_to_the_target():
    world = physics()
    box = body(world, (0, 0), angular_damping=3)
    mouse = MouseJoint(box, target=(0.4, 0.4))
    world.spawn(mouse)
    world.step()
    mouse.target = (6, 3)
    world.step(400)
    assert world.get(box, Transform).to_world((0.4, 0.4)) == approx((6, 3), abs=0.03)


def test_a_joint_breaks_past_its_force():
    world = physics()
    held, dropped = body(world, (0, 0)), body(world, (5, 0), density=3)
    strong = world.spawn(WeldJoint(0, held, (0, 0), break_force=20))
    weak = world.spawn(WeldJoint(0, dropped, (5, 0), break_force=20))
    world.step()
    (event,) = world.events(JointBroke)
    assert (event.joint, event.a, event.b) == (weak, 0, dropped)
    assert event.force == approx((0, 30), rel=0.1)
    world.step(60)
    assert (world.alive(strong), world.alive(weak)) == (True, False)
    assert position(world, dropped).y < -4


def test_a_broken_joint_takes_its_children_but_not_a_body_that_holds_it():
    world = physics()
    first, second = body(world, (0, 0)), body(world, (5, 0))
    joint = world.spawn(WeldJoint(0, first, (0, 0), break_force=1), Transform())
    marker = world.spawn(ChildOf(joint))
    world.add(second, WeldJoint(0, second, (5, 0), break_force=1))
    world.step(2)
    assert [world.alive(each) for each in (joint, marker, second)] == [False, False, True]
    assert not world.has(second, WeldJoint)


@pytest.mark.parametrize("plain_esper", [False, True])
def test_a_joint_goes_with_either_body_and_the_other_wakes(plain_esper):
    world = physics()
    hook, weight = body(world, (0, 3), kind="static"), body(world, (0, 0))
    joint = world.spawn(DistanceJoint(hook, weight, (0, 3), (0, 0)))
    world.step(90)
    assert not awake(world, weight)
    esper.delete_entity(hook, immediate=True) if plain_esper else world.despawn(hook)
    assert not world.alive(joint)
    world.step(60)
    assert position(world, weight).y < -4


def test_a_sleeper_follows_its_anchor_and_falls_when_that_is_disabled():
    world = physics()
    hook, weight = body(world, (0, 3), kind="kinematic"), body(world, (0, 0))
    world.spawn(DistanceJoint(hook, weight, (0, 3), (0, 0)))
    world.step(90)
    world.get(hook, Velocity).linear = (0, 1)
    world.step(60)
    assert position(world, weight) == approx((0, 1), abs=0.01)
    world.add(hook, Disabled())
    world.step(60)
    assert position(world, weight).y < -2


def test_jointed_bodies_collide_only_when_asked_or_set_free():
    world = physics(gravity=(0, 0))
    a, b = body(world, (0, 0), kind="static"), body(world, (0.5, 0))
    slide = PrismaticJoint(a, b, (0, 0), (1, 0))
    world.spawn(slide)
    world.step(60)
    assert position(world, b) == (0.5, 0)
    slide.collide_connected = True
    world.step(60)
    assert position(world, b).x == approx(1, abs=0.02)


def test_joints_that_cannot_work_are_clear_errors():
    world = physics()
    a, b, dead = body(world, (0, 0)), body(world, (2, 0)), body(world, (4, 0))
    world.despawn(dead)
    with pytest.raises(CaromError, match=f"Entity {dead} was despawned"):
        world.spawn(RevoluteJoint(a, dead, anchor=(0, 0)))
    with pytest.raises(CaromError, match="two different bodies"):
        RevoluteJoint(a, a, anchor=(0, 0))
    with pytest.raises(CaromError, match=r"crossed: lower is 1.0 and upper is -1.0"):
        RevoluteJoint(a, b, anchor=(0, 0), lower=1, upper=-1)
    with pytest.raises(CaromError, match="no direction"):
        PrismaticJoint(a, b, (0, 0), axis=(0, 0))
    hinge = RevoluteJoint(a, world.spawn(Transform()), anchor=(0, 0), upper=1)
    entity = world.spawn(hinge)
    with pytest.raises(CaromError, match=f"joint on entity {entity}.*has no RigidBody"):
        world.step()
    hinge.b, hinge.lower = b, 2
    with pytest.raises(CaromError, match="crossed"):
        world.step()
    hinge.lower = 0
    world.step()


def test_a_game_with_no_joints_does_not_compile_them():
    world = physics()

    def names():
        return {each.function.__name__ for each in world.systems[0].required_kernels()}

    assert "solve_joints" not in names()
    world.spawn(MouseJoint(body(world, (0, 0)), (0, 0)))
    assert "solve_joints" in names()


def test_a_brake_that_is_let_off_leaves_no_torque():
    with World(PhysicsSystem(sleep=False)) as world:
        arm = world.spawn(Transform((1, 0)), ConvexShape.box(2, 0.5), RigidBody())
        world.spawn(hinge := RevoluteJoint(0, arm, (0, 0), motor_strength=100))
        world.step(30)
        assert hinge.reaction_torque == approx(10, rel=0.01)  # 1 kg at 1 m
        hinge.motor_strength = 0
        world.step()
        assert hinge.reaction_torque == 0


def test_a_motor_that_can_move_nothing_keeps_nothing_awake():
    world = physics()
    crate = body(world, (0, 0.5))
    ground(world)
    platform = body(world, (9, 9), kind="kinematic")
    world.spawn(RevoluteJoint(0, platform, (9, 9), motor_speed=1, motor_strength=5))
    world.step(90)
    assert not awake(world, crate)


def test_a_joint_bears_nothing_while_its_body_is_disabled_and_still_does_while_it_sleeps():
    world = physics()
    bob = body(world, (0, -1))
    joint = world.get(world.spawn(RevoluteJoint(0, bob, (0, 0))), RevoluteJoint)
    body(world, (9, 9))  # it falls for ever, so the solver keeps running
    world.step(90)
    assert (awake(world, bob), joint.reaction_force.length) == (False, approx(10, rel=0.01))
    world.add(bob, Disabled())
    world.step()
    assert joint.reaction_force == (0, 0)
