"""Several cameras at once."""

import io
import itertools
import pickle

import numpy as np
import pytest
from PIL import Image

from carom import (
    Camera,
    CameraFollow,
    CaromError,
    ChildOf,
    Component,
    DynamicPicture,
    Fill,
    Hidden,
    MovementSystem,
    RenderSystem,
    Sprite,
    Transform,
    Velocity,
    Viewport,
    Vignette,
    World,
)
from carom.replay.rewind import RewindBuffer
from tests.support.pictures import BOX, centroid, frame, ink_bounds, picture, staged

LEFT, RIGHT = (0, 0, 0.5, 1), (0.5, 0, 0.5, 1)


class Marker(Component):
    pass


def scenery(*viewports, **settings):
    world = staged(MovementSystem(), RenderSystem("black", viewports=viewports, **settings))
    rng = np.random.default_rng(0)
    for place in rng.uniform(-6, 6, (12, 2)):
        world.spawn(Transform(place, 0.3), BOX, Fill(rng.integers(50, 256, 3).tolist()))
    return world


def alone(camera, **settings):
    """What a world shows through a camera like it."""
    world = scenery(**settings)
    world.camera = Camera(camera.center, camera.zoom, camera.size)
    return picture(world)


def dot(color, **options):
    return Sprite(Image.new("RGB", (4, 4), color), **options)


@pytest.mark.parametrize("settings", [{}, {"ambient": "orange", "effects": [Vignette()]}])
def test_each_part_shows_what_its_camera_would_alone(settings):
    a, b = Camera((2, 1), 8), Camera((-3, 0), 15)
    world = scenery(Viewport(a, LEFT), Viewport(b, RIGHT), **settings)
    pixels = picture(world)
    assert a.size == b.size == (60, 120)
    assert (pixels == np.concatenate([alone(a, **settings), alone(b, **settings)])).all()


def test_a_minimap_lies_over_the_worlds_own_view_and_can_do_without_its_passes():
    settings = {"ambient": "gray", "effects": [Vignette()]}
    small = Viewport(Camera(zoom=2), (0.7, 0.1, 0.25, 0.2), lit=False, effects=False, border="red")
    pixels, expected = picture(scenery(small, **settings)), picture(scenery(**settings))
    expected[84:114, 12:36] = (255, 0, 0)
    expected[86:112, 14:34] = alone(small.camera)[2:-2, 2:-2]
    assert (pixels == expected).all()


@pytest.mark.parametrize("width", [100, 101, 119])
@pytest.mark.parametrize("settings", [{}, {"resolution": (47, 7)}])
def test_parts_that_meet_leave_no_gap(width, settings):
    thirds = [Viewport(Camera(), (n / 3, 0, 1 / 3, 1), background="#ff000080") for n in range(3)]
    world = World(RenderSystem("black", viewports=thirds, **settings))
    world.camera.size = (width, 14)
    reds = picture(world, (width, 14))[:, 0, 0]
    assert set(reds.tolist()) <= {0, 128}
    assert (reds == 128).sum() == (94 if settings else width)
    assert sum(each.camera.size[0] for each in thirds) == world.camera.size[0]


def test_viewports_keep_inside_a_letterbox():
    world = staged(RenderSystem("black", viewports=[Viewport(Camera(), RIGHT, background="red")]))
    world.camera.frame((0, 0), (2, 1), clip=True)
    assert ink_bounds(picture(world)).tolist() == [60, 30, 120, 90]


def test_a_hud_is_pinned_to_its_own_viewport_and_the_rest_to_the_window():
    world = staged(renderer := RenderSystem("black"))
    red = world.spawn(Transform(), dot("red", screen="top-right"))
    world.spawn(Transform(), ChildOf(red), dot("red", screen="bottom-left"))
    green = world.spawn(dot("lime", screen="bottom-left"))
    world.spawn(dot("blue", screen="center"))
    gone = world.spawn(dot("white", screen="center"), Hidden())
    renderer.viewports = [
        Viewport(Camera(), LEFT, hud=[red, gone, 999]),
        Viewport(Camera(), RIGHT, hud=[green]),
    ]
    expected = np.zeros((120, 120, 3), int)
    expected[56:60, 116:, 0] = expected[:4, :4, 0] = expected[60:64, :4, 1] = 255
    expected[58:62, 58:62, 2] = 255
    assert (picture(world) == expected).all()


def test_classes_of_component_choose_what_a_viewport_shows():
    view = Viewport(Camera(zoom=5), (0, 0, 0.25, 0.25), hud=[Marker], hide=[Velocity])
    world = staged(MovementSystem(), RenderSystem("black", viewports=[view]))
    world.spawn(Transform(), BOX, Fill("red"), Marker())
    world.spawn(Transform((1, 1)), BOX, Fill("blue"), Velocity())
    pixels = picture(world)
    assert ink_bounds(pixels[..., :1]).tolist() == [10, 10, 20, 20]
    assert ink_bounds(pixels[..., 2:]).tolist() == [60, 60, 80, 80]


def split_screen():
    world = staged(MovementSystem(), renderer := RenderSystem("black"))
    renderer.viewports = [Viewport(Camera(zoom=10), area) for area in (LEFT, RIGHT)]
    for view, speed in zip(renderer.viewports, (-60, 120), strict=True):
        player = world.spawn(Transform(), Velocity((speed, 0)), BOX, Fill("red"))
        world.add_system(CameraFollow(0, camera=view.camera, target=player), before=renderer)
    return world, *(view.camera for view in renderer.viewports)


def test_each_camera_follows_its_own_target_between_steps_too():
    world, left, right = split_screen()
    world.step(9)
    frame(world, 1)
    world.step()
    assert (left.center.x, right.center.x, world.camera.center.x) == pytest.approx((-10, 20, 0))
    for blend in (0, 0.4):
        pixels = frame(world, blend)
        assert centroid(pixels * (np.arange(120) < 60)[:, None, None]) == pytest.approx((-3, 0))
    world.despawn(2)
    world.step()
    assert right.center.x == pytest.approx(20)


def test_a_viewports_shake_dies_away():
    world, left, _ = split_screen()
    world.step(10)
    still = picture(world)
    left.shake(5, 0.1)
    world.step()
    assert (picture(world) != still).any(axis=(1, 2)).nonzero()[0].max() < 60
    world.step(10)
    assert (picture(world) == still).all()


def test_rewinding_takes_the_cameras_back():
    world, left, _ = split_screen()
    past = RewindBuffer(world, 0)
    for step in range(5):
        world.step()
        past.keep(step + 1)
    past.back()
    assert left.center.x == pytest.approx(-4)


def test_the_mouse_points_through_the_topmost_viewport_that_takes_it():
    over = Viewport(Camera((100, 0), 2), (0.5, 0.5, 0.5, 0.5))
    world = scenery(Viewport(Camera((7, 0), 5), RIGHT), over)

    def under(pixel):
        world.input.move_mouse(pixel)
        world.step()
        assert world.input.mouse_screen == pixel
        return world.input.mouse

    assert [under((30, 60)), under((95, 50)), under((92, 90))] == [(-3, 0), (8, -2), (101, 0)]
    over.camera.center = (200, 0)
    world.step()
    assert world.input.mouse == (201, 0)
    over.mouse = False
    assert under((90, 90)) == (7, 6)


def test_a_viewport_draws_into_a_picture_that_a_sprite_shows_in_the_same_frame():
    feed = DynamicPicture((40, 30))
    world = scenery(view := Viewport(Camera((1, 2), 4), picture=feed))
    world.spawn(Sprite(feed, screen="bottom-left"))
    pixels, expected = picture(world), picture(scenery())
    expected[:40, :30] = alone(view.camera)
    assert (pixels == expected).all()


def test_a_picture_keeps_the_opacity_of_what_is_drawn():
    feed = DynamicPicture((8, 8))
    view = Viewport(Camera(zoom=2), picture=feed, background="transparent")
    world = staged(RenderSystem(viewports=[view]))
    world.spawn(Transform((0, 1)), BOX, Fill("#ff000080"))
    picture(world)
    assert [feed.image().getpixel((4, y)) for y in (1, 6)] == [(255, 0, 0, 128), (0, 0, 0, 0)]


def test_viewports_are_no_part_of_the_state_and_are_copied_with_the_world():
    world, *_ = split_screen()
    world.step(5)
    bare = World(MovementSystem())
    world.save(file := io.BytesIO())
    bare.load(io.BytesIO(file.getvalue()))
    assert bare.state_hash() == world.state_hash()
    twin = pickle.loads(pickle.dumps(world))
    twin.step(5)
    assert twin.system(RenderSystem).viewports[0].camera.center.x == pytest.approx(-10)
    world.step(5)
    assert (picture(twin) == picture(world)).all()


def test_a_camera_serves_one_view():
    world = scenery(view := Viewport(Camera(), LEFT))
    renderer, main = world.system(RenderSystem), world.camera
    for camera in (main, view.camera):
        with pytest.raises(CaromError, match="its own"):
            renderer.viewports += (Viewport(camera),)
    with pytest.raises(CaromError, match="its own"):
        world.camera = view.camera
    assert (renderer.viewports, world.camera) == ((view,), main)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Viewport(LEFT),
        lambda: Viewport(Camera(), (0, 0, 640, 720)),
        lambda: Viewport(Camera(), (0.5, 0, 1, 1)),
        lambda: Viewport(Camera(), (0, 0, 0, 1)),
        lambda: Viewport(Camera(), (0, 0, np.nan, 1)),
        lambda: Viewport(Camera(), ((0, 0), (1, 1))),
        lambda: Viewport(Camera(), ((0, 0), 1, 1, 1)),
        lambda: Viewport(Camera(), "left"),
        lambda: Viewport(Camera(), picture=Image.new("RGB", (4, 4))),
        lambda: Viewport(Camera(), hud=["score"]),
        lambda: Viewport(Camera(), hide=itertools.count(1)),
        lambda: RenderSystem(viewports=[Camera()]),
        lambda: RenderSystem(viewports=[Viewport(Camera()) for _ in range(17)]),
        lambda: CameraFollow(camera=Viewport(Camera())),
        lambda: CameraFollow(target="player"),
    ],
)
def test_bad_arguments_are_refused(make):
    with pytest.raises(CaromError):
        make()


def test_a_world_whose_camera_is_replaced_each_step_is_still_interpolated():
    world = staged(RenderSystem("black"))
    world.spawn(Transform(), BOX, Fill("red"))
    frame(world, 1)
    world.camera = Camera((2, 0), 10, world.camera.size)
    world.step()
    assert centroid(frame(world, 0.5)) == pytest.approx((-1, 0))


def test_a_world_keeps_its_viewports_when_another_borrows_its_camera():
    world = scenery(Viewport(Camera(zoom=3), LEFT), resolution=(40, 40))
    before = picture(world, (120, 120))
    with World(RenderSystem()) as other:
        other.camera = world.camera
    assert (picture(world, (120, 120)) == before).all()
