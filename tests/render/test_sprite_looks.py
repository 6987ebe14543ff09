"""Blending, flashes, nine-slices, glow and normal maps, against arithmetic."""

import numpy as np
import pytest
from pictures import BOX, SIZE, ink_bounds, picture, staged
from PIL import Image

from carom import (
    Fill,
    Light,
    Lines,
    Outline,
    Picture,
    RenderSystem,
    Sprite,
    Text,
    TileGrid,
    TileImage,
    TileType,
    Transform,
)
from carom.components.sprite import SPRITE
from carom.engine.graphics.scene_quads import QUAD
from carom.engine.graphics.sprite_quads import SpriteQuad, SpriteRow
from carom.engine.jit import dtype_of

MIDDLE = SIZE // 2, SIZE // 2
BEHIND, ART = np.array((40, 100, 200)), np.array((200, 120, 60))
WHITE = Image.new("RGB", (1, 1), "white")
NINE = np.random.default_rng(0).integers(1, 255, (6, 7, 3), np.uint8)  # top row first


@pytest.fixture
def world():
    with staged(RenderSystem("black")) as world:
        yield world


@pytest.mark.parametrize("ambient", [None, "white"])
@pytest.mark.parametrize(
    ("options", "full"),
    [
        ({}, ART),
        ({"blend": "add"}, BEHIND + ART),
        ({"blend": "multiply"}, BEHIND * ART / 255),
        ({"flash": "white"}, 255),
        ({"flash": (0, 255, 0, 51)}, 0.8 * ART + (0, 51, 0)),
    ],
)
def test_blending_and_flashing_at_part_opacity(world, options, full, ambient):
    renderer = world.system(RenderSystem)
    renderer.background, renderer.ambient = tuple(BEHIND), ambient
    world.spawn(Transform(), Sprite(Image.new("RGBA", (1, 1), (*ART, 153)), 4, **options))
    world.spawn(Transform((4, 0)), Sprite(WHITE, 2, tint="black"))  # which must blend as usual
    assert picture(world)[MIDDLE] == pytest.approx(0.6 * full + 0.4 * BEHIND, abs=1.5)
    assert not picture(world)[100, 60].any()


def test_multiplied_sprites_keep_their_places_among_many_others(world):
    world.system(RenderSystem).background, expected = "white", 255
    for number in range(10):
        world.spawn(Transform(), Sprite(WHITE, 2, tint=(128,) * 3, blend="multiply"))
        world.spawn(Transform(), Sprite(WHITE, 2, tint=(10 * number,) * 3, blend="add"))
        expected = expected * 128 / 255 + 10 * number
    assert picture(world)[MIDDLE] == pytest.approx([expected] * 3, abs=1.5)


def sliced(pixels, left, bottom, right, top, across, up):
    """The middle is repeated that many times each way. Indexed as `picture` is."""
    pixels = pixels[::-1].swapaxes(0, 1)
    columns = [1] * left + [across] * (7 - left - right) + [1] * right
    rows = [1] * bottom + [up] * (6 - bottom - top) + [1] * top
    return pixels.repeat(columns, 0).repeat(rows, 1)


@pytest.mark.parametrize("flip", [False, True])
def test_a_nine_slice_stretches_its_middle_alone(world, flip):
    world.camera.zoom = 4
    sprite = Sprite(NINE, (4, 4), border=(1, 2, 3, 2), border_scale=0.5, flip_x=flip)
    world.spawn(Transform((0.1, 0.2)), sprite)
    for number in range(4):  # out of view; and so many that the first is edited by itself
        world.spawn(Transform((99, 0)), Sprite(WHITE, border=number % 2))
    for across, up in ((5, 3), (1, 1), (9, 2)):
        expected = sliced(NINE, 1, 2, 3, 2, across, up).repeat(2, 0).repeat(2, 1)
        sprite.size = np.divide(expected.shape[:2], 4)
        left, bottom, right, top = ink_bounds(pixels := picture(world))
        assert np.array_equal(pixels[left:right, bottom:top], expected[:: -1 if flip else 1])


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "options", [{}, {"border": 2}, {"border": 99}, {"border": 2, "border_scale": 0}]
)
def test_a_bar_shrinks_to_nothing(world, options):
    world.spawn(Transform(), bar := Sprite(NINE, anchor="left", **options))
    for width in (5, 0.2, 0, 3):
        bar.size = width, 5
        assert picture(world).any(axis=2).sum() == width * 10 * 50


@pytest.mark.parametrize(
    "look",
    [
        lambda glow: [Sprite(WHITE, 2, glow=glow)],
        lambda glow: [Sprite(WHITE, 2, glow=glow, blend="add")],
        lambda glow: [BOX, Fill("white", glow=glow)],
        lambda glow: [BOX, Fill("white"), Outline("white", 4, glow=glow)],
        lambda glow: [Lines([(0, 0), (1, 0)], width=4, glow=glow)],
        lambda glow: [Text("H", size=50, glow=glow)],
        lambda glow: [TileGrid([[1]], types={1: TileType(image=TileImage(WHITE, glow=glow))})],
    ],
)
def test_what_glows_shows_in_the_dark(world, look):
    world.system(RenderSystem).ambient = "black"
    for glow in (0, 0.4, 1):
        entity = world.spawn(Transform(), *look(glow))
        assert picture(world).max() == pytest.approx(255 * glow, abs=1)
        world.despawn(entity)


@pytest.mark.parametrize("tiled", [False, True])
@pytest.mark.parametrize(
    ("pose", "facing"),
    [({}, (1, 0)), ({"scale": (-1, 1)}, (-1, 0)), ({"angle": np.pi / 2}, (0, 1))]
    + [({"angle": np.pi / 2, "scale": (-1, 1)}, (0, -1))],
)
def test_normals_turn_and_flip_with_the_picture(world, tiled, pose, facing):
    world.system(RenderSystem).ambient = "black"
    art = Picture.of(WHITE, normals=Image.new("RGB", (1, 1), (218, 128, 218)))
    kind = TileType(image=TileImage(art, offset=(-0.5, -0.5)))
    world.spawn(Transform(**pose), TileGrid([[1]], types={1: kind}) if tiled else Sprite(art))
    world.spawn(lamp := Transform(), Light(9))
    brightness = {}
    for way in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        lamp.position = np.multiply(way, 3)
        brightness[way] = picture(world)[MIDDLE][0]
    assert max(brightness, key=brightness.get) == facing
    assert min(brightness, key=brightness.get) == (-facing[0], -facing[1])


def test_the_kernel_sees_sprites_and_quads_as_they_are_stored():
    assert dtype_of(SpriteRow) == SPRITE
    assert dtype_of(SpriteQuad).itemsize == QUAD.itemsize
