import math
import random

import pytest

from carom import Camera, CameraControls, CaromError, World


def test_a_pixel_and_its_world_point_convert_both_ways():
    camera = Camera(center=(100, 50), zoom=2, size=(800, 600))
    assert camera.to_world((600, 400)) == (200, 100)
    assert camera.to_screen((200, 100)) == (600, 400)
    assert camera.bounds == ((-100, -100), (300, 200))


def test_panning_carries_the_picture_along():
    camera = Camera(zoom=4, size=(800, 600))
    camera.pan((30, -20))
    assert camera.to_screen((0, 0)) == (430, 280)


def test_zooming_leaves_the_point_under_the_cursor_in_place():
    rng = random.Random(1)
    for _ in range(200):
        camera = Camera((rng.uniform(-99, 99), rng.uniform(-99, 99)), zoom=10)
        pixel, factor = (rng.uniform(0, 1280), rng.uniform(0, 720)), rng.uniform(0.1, 10)
        point = camera.to_world(pixel)
        camera.zoom_by(factor, about=pixel)
        assert camera.zoom == pytest.approx(10 * factor)
        assert camera.to_screen(point) == pytest.approx(pixel)


def test_a_larger_window_shows_more_unless_a_rectangle_is_framed():
    camera = Camera(zoom=10, size=(100, 100))
    camera.size = (200, 100)
    assert camera.bounds == ((-10, -5), (10, 5))


@pytest.mark.parametrize(("size", "zoom"), [((400, 400), 20), ((900, 100), 10), ((40, 20), 2)])
def test_a_framed_rectangle_fits_at_any_size(size, zoom):
    camera = Camera()
    camera.frame((30, 0), (10, 10))
    camera.size = (1, 1)
    camera.size = size
    assert camera.center == (20, 5)
    assert camera.zoom == pytest.approx(zoom)


def test_resizing_keeps_the_players_own_pan_and_zoom():
    camera = Camera(size=(100, 100))
    camera.frame((0, 0), (10, 10))
    camera.zoom_by(2, about=(0, 0))
    camera.size = (300, 300)
    assert camera.bounds == ((0, 0), (5, 5))


@pytest.mark.parametrize(
    "mistake",
    [
        lambda camera: setattr(camera, "zoom", 0),
        lambda camera: setattr(camera, "zoom", math.nan),
        lambda camera: setattr(camera, "center", (math.inf, 0)),
        lambda camera: setattr(camera, "size", (0, 600)),
        lambda camera: setattr(camera, "size", (800.5, 600)),
        lambda camera: setattr(camera, "size", 800),
        lambda camera: camera.zoom_by(-1),
        lambda camera: camera.zoom_by(2, about=(math.nan, 0)),
        lambda camera: camera.pan("left"),
        lambda camera: camera.frame((1, 1), (1, 5)),
    ],
)
def test_a_bad_value_is_refused_and_changes_nothing(mistake):
    camera = Camera()
    with pytest.raises(CaromError):
        mistake(camera)
    assert repr(camera) == repr(Camera())


@pytest.fixture
def world():
    with World(CameraControls(min_zoom=10, max_zoom=100)) as world:
        yield world


def test_a_right_drag_pans_by_just_the_distance_dragged(world):
    world.input.move_mouse((100, 100))
    world.input.press("mouse_right")
    world.input.move_mouse((180, 60))
    world.input.release("mouse_right")
    world.input.move_mouse((500, 500))
    world.step(4)
    assert world.camera.center == (-2, 1)


def test_the_wheel_zooms_about_the_cursor_within_the_limits(world):
    world.input.move_mouse((840, 360))
    for notches, zoom in [(1, 46), (1e6, 100), (-1e6, 10)]:
        world.input.turn_wheel(notches)
        world.step()
        assert world.camera.zoom == pytest.approx(zoom)
        assert world.camera.to_screen((5, 0)) == pytest.approx((840, 360))
