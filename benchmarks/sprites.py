"""Getting moving sprites ready to draw, up to and including the upload. Nothing is rasterised."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from carom import ChildOf, ParticleEmitter, ParticleSystem, RenderSystem, Sprite, Transform, World
from carom.engine.graphics.context import any_context
from carom.engine.graphics.view import View
from carom.engine.jit.buffer import raw_bytes

from .timing import Row

COUNT = 10_000
IMAGES = [f":resources:images/items/{name}.png" for name in ("coinGold", "gemBlue", "star")]
SIZE = (1280, 720)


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
        world.system(RenderSystem).image(SIZE)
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
        with any_context():
            render._check()
            moment, view = render._moment(0.5), View(self.world.camera.center, 1, SIZE, 1)
            render._before_step = moment.end  # so that the next frame blends, as in a window
            painters: Any = render._painters
            layers = [painter.prepare(view, moment) for painter in painters]
            batch = painters[np.argmax([len(each) for each in layers])]._batch
            batch._quads._buffer.orphan(batch._instances.nbytes)
            batch._quads._buffer.write(raw_bytes(batch._instances).data)

    def arcade(self) -> None:
        with any_context():
            sprites, steps = self.listed
            for sprite, (dx, dy) in zip(sprites, steps, strict=True):
                x, y = sprite.position
                sprite.position = x + dx, y + dy
                if self.turning:
                    sprite.angle += 0.5
            sprites.write_sprite_buffers_to_gpu()


class Stepped:
    """A world that is built when it is first stepped."""

    @cached_property
    def fountain(self) -> World:
        world = World(ParticleSystem())
        world.spawn(Transform(), ParticleEmitter(0.1, 5, rate=COUNT, gravity=(0, -10)))
        world.step(90)
        return world

    @cached_property
    def family(self) -> World:
        world = World(lambda world, dt: setattr(world.get(1, Transform), "angle", world.time))
        entities = [world.spawn(Transform())]
        for at in range(COUNT):
            entities.append(world.spawn(ChildOf(entities[at // 4], (1, 0), 0.1)))
        return world


def rows() -> Iterator[Row]:
    for label, flock in (("moving", Flock(False)), ("turning", Flock(True))):
        yield Row(
            f"Prepare 10,000 {label} sprites", flock.ours, "SpriteList", flock.arcade, 20, calls=5
        )
    worlds = Stepped()
    yield Row("Step 10,000 particles", lambda: worlds.fountain.step(), "", None, None, calls=10)
    yield Row("Place 10,000 children", lambda: worlds.family.step(), "", None, None, calls=10)
