"""What each optional pass costs, beside the same frame without it. These do rasterise."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from carom import (
    Bloom,
    Camera,
    Effect,
    RenderSystem,
    Sprite,
    Transform,
    Viewport,
    Vignette,
    World,
)
from carom.engine.graphics.context import any_context
from carom.engine.graphics.offscreen import Offscreen

from .sprites import IMAGES
from .timing import Row

COUNT = 1_000
GREY = "vec4 effect(vec4 color, vec2 uv) { return vec4(color.ggg, 1.0); }"


class Frame:
    def __init__(self, size: tuple[int, int] = (1280, 720), **settings: Any) -> None:
        self.size, self.renderer = size, RenderSystem(**settings)

    @cached_property
    def target(self) -> Offscreen:
        self.world = World(self.renderer)
        self.world.camera.zoom = self.world.camera.size[0] / 32
        for at, place in enumerate(np.random.default_rng(0).uniform(-1, 1, (COUNT, 2)) * (16, 9)):
            self.world.spawn(Transform(place), Sprite(IMAGES[at % 3], 1))
        with any_context() as context:
            return Offscreen(context)

    def draw(self) -> None:
        target = self.target
        with any_context() as context, target.drawing(self.size):
            self.renderer.draw()
            context.finish()


def rows() -> Iterator[Row]:
    halves = [Viewport(Camera(), (side / 2, 0, 0.5, 1)) for side in (0, 1)]
    for label, frame in {
        "pixel art": Frame(resolution=(320, 180)),
        "pixel art, with bars": Frame((1366, 768), resolution=(320, 180)),
        "bloom and a vignette": Frame(effects=[Bloom(), Vignette()]),
        "a game's own effect": Frame(effects=[Effect(GREY)]),
        "split screen": Frame(viewports=halves),
    }.items():
        yield Row(f"A frame with {label}", frame.draw, "without", Frame(frame.size).draw, rounds=7)
