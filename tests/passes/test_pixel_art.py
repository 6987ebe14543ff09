"""Drawing at a low resolution."""

import pickle

import numpy as np
import pytest
from PIL import Image

from carom import (
    Camera,
    CaromError,
    ConvexShape,
    Fill,
    Lines,
    RenderSystem,
    Scenes,
    Sprite,
    Text,
    TileGrid,
    TileImage,
    TileType,
    Transform,
    World,
)
from tests.support.pictures import ink_bounds, picture

RESOLUTION = (32, 18)
ART = np.random.default_rng(1).integers(1, 256, (6, 8, 3), np.uint8)


def pixel_world(background="black", **settings):
    renderer = RenderSystem(background, resolution=RESOLUTION, **settings)
    return World(renderer, units_per_metre=16)


def enlarge(pixels, scale):
    return pixels.repeat(scale, axis=0).repeat(scale, axis=1)


def art_at(left, bottom):
    expected = np.zeros((*RESOLUTION, 3), int)
    expected[left : left + 8, bottom : bottom + 6] = ART[::-1].swapaxes(0, 1)
    return expected


@pytest.mark.parametrize(
    ("size", "scale"), [((32, 18), 1), ((96, 54), 3), ((127, 200), 3), ((301, 73), 4)]
)
def test_the_picture_is_enlarged_by_a_whole_number_between_black_bars(size, scale):
    world = pixel_world("blue")
    world.spawn(Transform((3, -2)), Sprite(ART))
    small = art_at(15, 4)
    small[~small.any(axis=2)] = (0, 0, 255)
    expected = np.zeros((*size, 3), int)
    left, bottom = (size[0] - 32 * scale) // 2, (size[1] - 18 * scale) // 2
    expected[left : left + 32 * scale, bottom : bottom + 18 * scale] = enlarge(small, scale)
    assert (picture(world, size) == expected).all()


def test_a_window_smaller_than_the_resolution_shrinks_it():
    world = pixel_world()
    world.spawn(Transform((8, 0)), ConvexShape.box(8, 6), Fill("red"))
    assert ink_bounds(picture(world, (16, 9))).tolist() == [10, 3, 14, 6]
    assert picture(world, (1, 1)).shape == (1, 1, 3)


@pytest.mark.parametrize("ambient", [None, "white"])
def test_entities_are_drawn_at_the_nearest_whole_pixel(ambient):
    world = pixel_world(ambient=ambient)
    pose = world.get(world.spawn(Transform(), Sprite(ART)), Transform)
    for x, y in np.random.default_rng(2).uniform(-5, 5, (10, 2)):
        pose.position = x, y
        assert (picture(world, (64, 36)) == enlarge(art_at(12 + round(x), 6 + round(y)), 2)).all()
        assert pose.position == (x, y)


@pytest.mark.parametrize("far", [0, -1e7])
def test_the_camera_slides_the_picture_by_the_windows_pixels(far):
    world = pixel_world("blue")
    world.spawn(Transform((far, far)), Sprite(ART))
    world.camera.center = (far, far)
    still = picture(world, (128, 72))
    for step in range(-5, 6):
        world.camera.center = (far + step / 4, far - step / 2)
        assert (picture(world, (128, 72)) == np.roll(still, (-step, 2 * step), (0, 1))).all()


@pytest.mark.parametrize("zoom", [1, 10, 12, 7.3])
@pytest.mark.slow
def test_nothing_changes_its_pixels_as_the_camera_creeps(zoom):
    """Odd sizes put edges half way between pixels, where rounding could go either way."""
    world = World(RenderSystem("black", resolution=(49, 32)))
    world.camera.zoom, pixel = zoom, 1 / zoom
    world.spawn(Transform((-9 * pixel, 0)), Sprite(ART[:5, :7], 5 * pixel))
    world.spawn(Transform((0, 6 * pixel)), ConvexShape.box(5 * pixel, 3 * pixel), Fill("red"))
    world.spawn(Transform((9 * pixel, 5 * pixel)), ConvexShape.circle(3.3 * pixel), Fill("lime"))
    world.spawn(Lines(np.array([(-9, -6), (-2, -6), (3, -4)]) * pixel, width=1))
    types = {1: TileType(image=TileImage(ART[:3, :3]))}
    grid = TileGrid.from_rows(["1.", "11"], tile_size=3 * pixel, types=types)
    world.spawn(Transform((6.4 * pixel, -7 * pixel)), grid)
    still = picture(world, (147, 96))
    for step in range(1, 15):
        world.camera.center = (step / 3 * pixel, -step / 3 * pixel)
        moved = picture(world, (147, 96))
        assert (moved == np.roll(still, (-step, step), (0, 1))).all()


def test_without_a_smooth_camera_what_it_is_locked_to_keeps_still():
    world = pixel_world(smooth_camera=False)
    pose = world.get(world.spawn(Transform(), Sprite(ART)), Transform)
    for place in np.random.default_rng(3).uniform(-50, 50, (10, 2)):
        pose.position = world.camera.center = place
        assert (picture(world, (96, 54)) == enlarge(art_at(12, 6), 3)).all()


@pytest.mark.parametrize("place", [{}, {"screen": "center", "panel": False}])
def test_text_is_as_sharp_as_at_full_size(place):
    world, plain = pixel_world(), World(RenderSystem("black"))
    plain.camera.size = (128, 72)
    world.spawn(Transform(), Text("Hi", size=6, **place))
    plain.spawn(Transform(), Text("Hi", size=24, **place))
    assert picture(plain).any()
    assert (picture(world, (128, 72)) == picture(plain)).all()


def test_text_in_the_world_slides_with_the_picture():
    world = pixel_world()
    world.spawn(Transform((0.3, 0)), Text("Hi", size=4))
    still = picture(world, (128, 72))
    world.camera.center = (0.75, 0)
    assert (picture(world, (128, 72)) == np.roll(still, -3, 0)).all()


def test_what_is_pinned_keeps_to_the_corner_of_the_picture():
    world = pixel_world()
    world.spawn(Sprite(Image.new("RGB", (2, 3), "red"), screen="top-left"))
    world.camera.center = (0.4, 0.4)
    assert ink_bounds(picture(world, (140, 80))).tolist() == [6, 64, 14, 76]


def test_the_cameras_size_is_the_resolution_for_as_long_as_there_is_one():
    world = pixel_world()
    renderer = world.system(RenderSystem)
    world.camera.size = (640, 400)
    assert (world.camera.size, world.camera.zoom) == (RESOLUTION, 1)
    assert pickle.loads(pickle.dumps(world)).camera.size == RESOLUTION
    renderer.resolution = None
    assert renderer.image().size == (640, 400)
    renderer.resolution = (10, 20)
    world.camera = Camera()
    assert renderer.image().size == (10, 20)
    world.remove_system(renderer)
    assert world.camera.size == (1280, 720)


def test_scenes_each_have_their_own_resolution():
    menu = World(RenderSystem("transparent"))
    menu.spawn(Sprite(Image.new("RGB", (1, 1), "red"), screen="bottom-left"))
    game = pixel_world("blue")
    game.camera.size = (70, 40)
    with Scenes(game) as scenes:
        scenes.push(menu)
        expected = np.zeros((40, 70, 3), int)
        expected[2:38, 3:67], expected[-1, 0] = (0, 0, 255), (255, 0, 0)
        assert (np.asarray(scenes.image()) == expected).all()


@pytest.mark.parametrize("bad", [(0, 10), (4097, 10), (1.5, 2), 320, (1, 2, 3), (np.nan, 1), "ab"])
def test_a_bad_resolution_is_refused_and_changes_nothing(bad):
    world = pixel_world()
    with pytest.raises(CaromError, match="resolution"):
        world.system(RenderSystem).resolution = bad
    assert world.system(RenderSystem).resolution == world.camera.size == RESOLUTION


def test_a_pinned_texts_margin_suits_the_small_screen():
    world = World(renderer := RenderSystem("white", resolution=(80, 45)))
    world.spawn(Text("Hi", size=6, screen="top-left"))
    rows, columns = (np.asarray(renderer.image((320, 180)))[..., 0] < 250).nonzero()
    assert (rows.min(), columns.min()) == (3 * 4, 3 * 4)
