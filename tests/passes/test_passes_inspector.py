"""The inspector counts the window's pixels, whatever the cameras count."""

import pytest

from carom import Camera, ConvexShape, Fill, RenderSystem, Transform, Vec2, Viewport, World
from carom.inspector import Inspector
from tests.support.pictures import picture


def inspected(**settings):
    world = World(RenderSystem("black", **settings))
    world.camera.size = (700, 400)
    inspector = Inspector(world)
    inspector.toggle()
    inspector.overlays.clear()
    return world, inspector


@pytest.mark.parametrize(
    "settings",
    [
        lambda: {"resolution": (160, 90)},
        lambda: {"viewports": [Viewport(Camera((-2, 1), 20), (0, 0, 0.5, 0.8))]},
        lambda: {"resolution": (160, 90), "viewports": [Viewport(Camera(zoom=8), (0, 0, 0.5, 1))]},
    ],
)
@pytest.mark.slow
def test_a_click_picks_what_is_drawn_there_and_the_wheel_zooms_about_it(settings):
    world, inspector = inspected(**settings())
    box = world.spawn(Transform((-0.5, -0.7)), ConvexShape.box(0.4, 0.4), Fill("red"))

    def red_pixels():
        return (picture(world, (700, 400))[:330] == (255, 0, 0)).all(axis=2)

    x, y = red_pixels().nonzero()
    cursor = Vec2(x.mean(), y.mean())
    inspector.move(cursor)
    inspector.scroll(3)
    assert red_pixels()[round(cursor.x), round(cursor.y)]
    assert red_pixels().sum() > len(x)
    inspector.press("mouse_left")
    assert inspector.selected == box


def test_its_cards_are_at_full_size_over_pixel_art():
    (small, _), (plain, _) = inspected(resolution=(160, 90)), inspected()
    assert picture(plain).any()
    assert (picture(small, (700, 400)) == picture(plain)).all()
