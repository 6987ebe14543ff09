"""What the passes take from OpenGL, they give back."""

import gc

import pytest

from carom import (
    Bloom,
    Camera,
    CaromError,
    DynamicPicture,
    Effect,
    Fill,
    RenderSystem,
    Text,
    Transform,
    Viewport,
    Vignette,
)
from carom.engine.graphics.context import any_context
from tests.support.pictures import BOX, staged

SAME = "vec4 effect(vec4 color, vec2 uv) { return color; }"


def held(collect=False):
    """How many of each kind of object there are, by arcade's count of those made and freed."""
    with any_context() as context:
        if collect:
            gc.collect()
        context.gc()
        kinds = ("texture", "framebuffer", "buffer", "vertex_array", "program")
        return {kind: int.__sub__(*getattr(context.stats, kind)) for kind in kinds}


def with_everything(renderer):
    renderer.resolution, renderer.ambient = (24, 16), "gray"
    renderer.effects = [Bloom(), Effect(SAME), Vignette()]
    renderer.viewports = [
        Viewport(Camera(), (0, 0, 0.5, 0.5), hud=[Text], border="red"),
        Viewport(Camera(), picture=DynamicPicture((8, 8))),
    ]


def simple():
    world = staged(renderer := RenderSystem())
    world.spawn(Transform(), BOX, Fill("white"))
    world.spawn(Text("Hi", size=4, screen="top"))
    return world, renderer


@pytest.mark.slow
def test_a_game_that_uses_no_pass_has_no_target():
    before = held(collect=True)["framebuffer"]
    _, renderer = simple()
    renderer.image()
    assert held()["framebuffer"] == before
    with_everything(renderer)
    renderer.image()
    assert held()["framebuffer"] > before
    renderer.resolution = renderer.ambient = None
    renderer.effects = renderer.viewports = ()
    renderer.image()
    assert held()["framebuffer"] == before


@pytest.mark.slow
def test_resizing_and_changing_the_settings_leave_nothing_behind():
    """With the collector off: it sees small objects, and not the textures that they hold."""
    world, renderer = simple()
    counts = []
    gc.collect()
    gc.disable()
    try:
        for _ in range(4):
            with_everything(renderer)
            for width in range(50, 80, 5):
                world.step()
                renderer.image((width, 50))
            counts.append(held())
    finally:
        gc.enable()
    assert counts[1] == counts[2] == counts[3]


@pytest.mark.slow
def test_a_closed_world_leaves_nothing_behind():
    counts = []
    for _ in range(3):
        world, renderer = simple()
        with_everything(renderer)
        renderer.image((50, 50))
        world.close()
        counts.append(held(collect=True))
    assert counts[1] == counts[2]


def test_a_size_past_the_drivers_limit_is_refused_and_drawing_goes_on(monkeypatch):
    _, renderer = simple()
    with any_context() as context:
        monkeypatch.setattr(context.info, "MAX_TEXTURE_SIZE", 2048)
    renderer.resolution = (2048, 8)  # which needs a column to spare
    with pytest.raises(CaromError, match="at most 2,048 pixels each way, not 2,049"):
        renderer.image((2048, 8))
    with pytest.raises(CaromError, match="3,000 x 8"):
        renderer.image((3000, 8))
    renderer.resolution = None
    assert renderer.image().getpixel((60, 60)) == (255, 255, 255)
