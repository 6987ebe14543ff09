"""Picking bodies up, with scripted input."""

import math

import pytest
from pytest import approx  # noqa: PT013

from carom import (
    CaromError,
    ConvexShape,
    DistanceJoint,
    Lines,
    MouseDrag,
    MouseJoint,
    PhysicsSystem,
    RigidBody,
    Transform,
    World,
)


@pytest.fixture
def world():
    with World(MouseDrag(color="red"), PhysicsSystem(gravity=(0, 0))) as made:
        yield made


def box(world, kind="dynamic"):
    size = 2 * world.units_per_metre
    return world.spawn(Transform(), ConvexShape.box(size, size), RigidBody(kind))


def drag(world, start, end, button="mouse_left"):
    world.input.move_mouse(world.camera.to_screen(start))
    world.input.press(button)
    world.input.move_mouse(world.camera.to_screen(end))


@pytest.mark.parametrize("metre", [1, 64])
def test_the_point_held_follows_the_cursor_until_the_button_is_released(metre):
    dragging = MouseDrag("mouse_right")
    with World(dragging, PhysicsSystem(), units_per_metre=metre) as world:
        body = box(world)
        pose = world.get(body, Transform)
        drag(world, (0, 0.5 * metre), (0, 4 * metre), "mouse_right")
        world.step(120)
        assert dragging.held == body
        assert pose.to_world((0, 0.5 * metre)) == approx((0, 4 * metre), abs=0.03 * metre)
        world.input.release("mouse_right")
        world.step(60)
        assert (dragging.held, len(world)) == (None, 1)
        assert pose.y / metre == approx(3.5 - 10 / 2, abs=0.1)


def test_a_sleeper_is_picked_up_and_follows_again_after_resting_in_the_hand(world):
    body = box(world)
    world.step(60)
    assert not world.get(body, RigidBody).awake
    drag(world, (0, 0), (3, 0))
    world.step(200)
    world.input.move_mouse(world.camera.to_screen((3, 2)))
    world.step(90)
    assert world.get(body, Transform).position == approx((3, 2), abs=0.02)


def test_the_newest_dynamic_body_under_the_cursor_is_taken(world):
    _, top, _, _ = (box(world, kind) for kind in ("dynamic", "dynamic", "static", "kinematic"))
    world.spawn(Transform(), ConvexShape.circle(1))
    drag(world, (0, 0), (0, 0))
    world.step()
    assert world.system(MouseDrag).held == top


def test_a_drag_from_empty_space_takes_nothing_on_its_way(world):
    box(world)
    drag(world, (5, 0), (0, 0))
    world.step(5)
    assert world.system(MouseDrag).held is None


def test_the_line_runs_from_the_point_held_to_the_cursor(world):
    box(world)
    drag(world, (0.5, 0.5), (4, 1))
    world.step(2)
    [(_, lines)] = world.query(Lines)
    assert lines.points.ravel() == approx([0.5, 0.5, 4, 1])


def test_a_click_within_one_step_holds_nothing(world):
    box(world)
    world.input.tap("mouse_left")
    world.step(2)
    assert len(world) == 1


def test_the_body_may_be_despawned_while_held(world):
    body = box(world)
    drag(world, (0, 0), (3, 0))
    world.step(3)
    world.despawn(body)
    world.step()
    assert (world.system(MouseDrag).held, len(world)) == (None, 0)


def test_removing_the_system_lets_go_of_its_own_joint_only(world):
    own = world.spawn(MouseJoint(box(world), (0, 0)))
    drag(world, (0, 0), (3, 0))
    world.step(3)
    world.remove_system(MouseDrag)
    assert [entity for entity, _ in world.query(MouseJoint)] == [own]


@pytest.mark.parametrize("options", [{"button": "mouse_lfet"}, {"color": "rde"}])
def test_bad_options_are_refused_at_the_call(options):
    with pytest.raises(CaromError, match=next(iter(options.values()))):
        MouseDrag(**options)


def test_a_joints_anchors_move_with_its_bodies(world):
    body = box(world, "static")
    rope = DistanceJoint(0, body, (0, 9), (1, 0), rope=True)
    assert rope.anchors == ((0, 9), (1, 0))
    world.spawn(rope)
    world.step()
    pose = world.get(body, Transform)
    pose.position, pose.angle = (2, 3), math.pi / 2
    assert [*rope.anchors[0], *rope.anchors[1]] == approx([0, 9, 2, 4])
