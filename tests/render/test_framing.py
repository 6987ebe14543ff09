"""Letterboxing a picture, and trimming a sprite."""

import numpy as np
import pytest
from pictures import ink_bounds, picture, staged
from PIL import Image

from carom import (
    RenderSystem,
    Sprite,
    Transform,
)  # fmt: skip
from carom.components.sprite import extent_of

RED = Image.new("RGB", (2, 2), "red")


@pytest.fixture
def world():
    with staged(RenderSystem("black")) as world:
        yield world


@pytest.mark.parametrize(
    ("size", "inside"), [((200, 120), (40, 0, 160, 120)), ((120, 160), (0, 20, 120, 140))]
)
def test_a_clipped_frame_has_bars_and_keeps_what_is_pinned_inside(world, size, inside):
    world.system(RenderSystem).background = "blue"
    world.camera.frame((0, 0), (1, 1), clip=True)
    world.camera.size = size
    world.spawn(Sprite(RED, 10, screen="top-right"))
    pixels = picture(world)
    assert tuple(ink_bounds(pixels)) == inside
    right, top = inside[2:]
    assert tuple(ink_bounds(pixels * (1, 0, 0))) == (right - 10, top - 10, right, top)
    assert np.ravel(world.camera.bounds) == pytest.approx((0, 0, 1, 1))
    world.camera.frame((0, 0), (1, 1))
    assert tuple(ink_bounds(picture(world))) == (0, 0, *size)


def test_a_trimmed_sprite_is_sized_and_anchored_by_what_shows(world):
    image = Image.new("RGBA", (16, 16))
    image.paste("red", (1, 3, 5, 5))
    sprite = Sprite(image, 2, anchor="bottom-left", trim=True)
    world.spawn(Transform(), sprite)
    assert tuple(ink_bounds(picture(world))) == (60, 60, 100, 80)
    assert set(sprite.convex_shape().points) == {(0, 0), (4, 0), (4, 2), (0, 2)}
    assert extent_of(Sprite(Image.new("RGBA", (3, 2)), trim=True)) == (3, 2)
