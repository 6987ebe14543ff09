"""Getting moving sprites ready to draw, up to and including the upload. Nothing is rasterised."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from carom import RenderSystem, Sprite, Transform, World
from carom.engine.graphics.context import any_context

from .timing import Row

COUNT = 10_000
IMAGES = [f":resources:images/items/{name}.png" for name in ("coinGold", "gemBlue", "star")]


class Flock:
    """Each call moves every sprite, and turns it too if `turning`."""

    def __init__(self, turning: bool) -> None:
        generator = np.random.default_rng(0)
        self.turning = turning
        self.places = generator.uniform(-300, 300, (COUNT, 2))
        self.steps = generator.uniform(-1, 1, (COUNT, 2))

    @cached_property
    def world(self) -> World:
        world = World(RenderSystem(), units_per_metre=40)
        for at, place in enumerate(self.places):
            world.spawn(Transform(place), Sprite(IMAGES[at % 3], 16))
        world.camera.size = (16, 16)  # that of the hidden window, so a unit is a pixel
        return world

    @cached_property
    def listed(self) -> Any:
        import arcade  # only now: any_context has chosen how it reaches OpenGL

        sprites: Any = arcade.SpriteList(capacity=COUNT)
        textures = [arcade.load_texture(name) for name in IMAGES]
        for at, (x, y) in enumerate(self.places.tolist()):
            sprites.append(arcade.Sprite(textures[at % 3], 1 / 8, x, y))
        return sprites, self.steps.tolist()

    def ours(self) -> None:
        render = self.world.system(RenderSystem)
        with self.world.batch(Transform) as (transform,):
            transform.position += self.steps
            if self.turning:
                transform.angle += 0.01
        with _without_rasterising():
            render._before_step = render._latest  # as a step would leave it
            render.draw(0.5)

    def arcade(self) -> None:
        with _without_rasterising():
            sprites, steps = self.listed
            for sprite, (dx, dy) in zip(sprites, steps, strict=True):
                x, y = sprite.position
                sprite.position = x + dx, y + dy
                if self.turning:
                    sprite.angle += 0.5
            sprites.draw()


@contextmanager
def _without_rasterising() -> Iterator[None]:
    """Both sides run their whole `draw` but for the last call, which software GL does in line."""
    with any_context():
        from arcade.gl.backends.opengl.vertex_array import OpenGLGeometry

        render, OpenGLGeometry.render = OpenGLGeometry.render, lambda *_, **__: None  # type: ignore[method-assign]
        try:
            yield
        finally:
            OpenGLGeometry.render = render  # type: ignore[method-assign]


def rows() -> Iterator[Row]:
    for label, flock in (("moving", Flock(False)), ("turning", Flock(True))):
        yield Row(
            f"Prepare 10,000 {label} sprites", flock.ours, "SpriteList", flock.arcade, calls=5
        )
