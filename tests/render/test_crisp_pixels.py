"""Pixel art at a whole zoom, with no `resolution`."""

import numpy as np
import pytest
from pictures import ink_bounds, picture, staged
from PIL import Image

from carom import ConvexShape, Fill, RenderSystem, Sprite, TileGrid, TileImage, TileType, Transform

BOARD = Image.fromarray((np.indices((7, 5)).sum(0) % 2 * -255 + 255).astype("uint8"))
WHITE = Image.new("RGB", (4, 4), "white")


@pytest.fixture
def world():
    with staged(RenderSystem("black")) as world:
        yield world


@pytest.mark.parametrize("zoom", [1, 2, 3])
@pytest.mark.parametrize("quarters", [0, 1])
def test_a_picture_keeps_its_pixels_wherever_it_lies(world, zoom, quarters):
    world.camera.zoom = zoom
    pose = Transform(angle=quarters * np.pi / 2)
    world.spawn(pose, Sprite(BOARD))
    expected = np.rot90(np.asarray(BOARD).T, quarters).repeat(zoom, 0).repeat(zoom, 1)
    for place in [(0, 0), (0.5, 0.25), *np.random.default_rng(0).uniform(-3, 3, (6, 2))]:
        pose.position, world.camera.center = place, (place[1], 0.3)
        pixels = picture(world)
        left, bottom, right, top = ink_bounds(pixels)
        assert np.array_equal(pixels[left:right, bottom:top, 0], expected)


@pytest.mark.parametrize("ground", ["pictures", "colours", "shape"])
def test_a_sprite_does_not_wobble_against_the_ground(world, ground):
    world.camera.zoom = 2
    kind = (
        TileType(image=TileImage(BOARD.resize((4, 4), 0))) if ground == "pictures" else TileType()
    )
    grid = [TileGrid(np.ones((3, 3), int), 4, types={1: kind})]
    world.spawn(
        Transform((-6.2, -6)),
        *([ConvexShape.box(9, 9), Fill("gray")] if ground == "shape" else grid),
    )
    world.spawn(Transform((0.3, 1.6)), Sprite(WHITE, tint="red"))
    seen = set()
    for step in range(16):
        world.camera.center = step * 0.07, step * -0.11
        left, bottom, right, top = ink_bounds(pixels := picture(world))
        seen.add(pixels[left:right, bottom:top].tobytes())
    assert len(seen) == 1
