import math
import pickle
import random

import pytest

from carom import BadTypeError, BadValueError, World


@pytest.fixture
def world():
    with World() as world:
        yield world


def next_step(world, name):
    world.step()
    return [ask for ask in ("pressed", "held", "released") if getattr(world.input, ask)(name)]


@pytest.mark.parametrize("name", ["space", "mouse_left"])
def test_a_key_is_pressed_once_then_held_then_released_once(world, name):
    world.input.press(name)
    assert not world.input.held(name)
    assert next_step(world, name) == ["pressed", "held"]
    world.input.press(name)  # as a keyboard's auto-repeat does
    assert next_step(world, name) == ["held"]
    world.input.release(name)
    assert next_step(world, name) == ["released"]
    world.input.release(name)
    assert next_step(world, name) == []


def test_a_tap_between_steps_is_not_lost(world):
    world.input.tap("a")
    assert next_step(world, "a") == ["pressed", "held", "released"]
    assert next_step(world, "a") == []


def test_every_system_sees_each_press_once_however_presses_and_steps_interleave(world):
    rng = random.Random(2)
    tapped, first, second = [], [], []
    for seen in (first, second):
        world.add_system(
            lambda world, dt, seen=seen: seen.extend(filter(world.input.pressed, "ab"))
        )
    for _ in range(300):
        tapped.append(rng.choice("ab"))
        world.input.tap(tapped[-1])
        world.step(rng.choice([0, 0, 0, 1, 5]))
    world.step(20)
    assert sorted(first) == sorted(second) == sorted(tapped)


def test_a_whole_drag_within_one_frame_keeps_both_its_ends(world):
    world.input.move_mouse((10, 10))
    world.input.press("mouse_left")
    world.input.move_mouse((50, 50))
    world.input.move_mouse((90, 70))
    world.input.release("mouse_left")
    world.input.move_mouse((0, 0))
    assert next_step(world, "mouse_left") == ["pressed", "held"]
    assert world.input.mouse_screen == (10, 10)
    assert next_step(world, "mouse_left") == ["released"]
    assert world.input.mouse_screen == (90, 70)
    world.step()
    assert world.input.mouse_screen == (0, 0)


def test_the_mouse_is_in_the_world_where_the_camera_says(world):
    world.camera.size, world.camera.center, world.camera.zoom = (800, 600), (100, 50), 2
    world.input.move_mouse((600, 400))
    world.step()
    assert world.input.mouse == (200, 100)
    world.camera.center = (0, 0)
    world.step()
    assert world.input.mouse == (100, 50)


def test_the_wheel_adds_up_for_one_step(world):
    world.input.turn_wheel(2)
    world.input.turn_wheel(-0.5)
    world.step()
    assert world.input.scroll == 1.5
    world.step()
    assert world.input.scroll == 0


def test_opposite_keys_cancel_on_an_axis(world):
    for act, name, expected in [("press", "a", -1), ("press", "d", 0), ("release", "a", 1)]:
        getattr(world.input, act)(name)
        world.step()
        assert world.input.axis("a", "d") == expected


def test_input_pickles_with_what_is_still_waiting(world):
    world.input.press("a")
    world.step()
    world.input.press("b")
    world.input = pickle.loads(pickle.dumps(world.input))
    world.step()
    assert world.input.held("a")
    assert world.input.pressed("b")


@pytest.mark.parametrize(
    ("wrong", "right"),
    [("spcae", "space"), ("W", "w"), ("esc", "escape"), ("return", "enter"), (" ", "space")],
)
def test_an_unknown_name_is_answered_with_the_nearest(world, wrong, right):
    for use in (world.input.held, world.input.pressed, world.input.released, world.input.press):
        with pytest.raises(BadValueError, match=f"Did you mean '{right}'"):
            use(wrong)


def test_key_codes_and_nan_are_refused(world):
    with pytest.raises(BadTypeError, match="by name"):
        world.input.held(32)
    with pytest.raises(BadValueError):
        world.input.move_mouse((math.nan, 0))
    with pytest.raises(BadValueError):
        world.input.turn_wheel(math.inf)
