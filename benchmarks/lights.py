"""Frames of shadowed lights, beside a step of physics: CPU time, with nothing rasterised."""

import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

import numpy as np

from carom import ConvexShape, Light, Occluder, RenderSystem, TileGrid, Transform, World
from carom.engine.graphics.context import any_context

from . import scenes
from .state import resident_pages
from .timing import Gauge, Row, Seconds, Work

LIGHTS, RADIUS, ZOOM = 256, 6, 20  # the radius is in cells, and a cell is ZOOM pixels
SIZE = 1280, 720


class Cave:
    """Each call moves every light and crate, and draws a frame. It returns the time to draw."""

    def __init__(
        self, cells: int = 128, crates: int = 0, digging: bool = False, lit: bool = True
    ) -> None:
        self.digging, self.lit = digging, lit
        self.cells, self.crates, self.frames = cells, crates, 0
        self.random = np.random.default_rng(0)

    @cached_property
    def world(self) -> World:
        """One cell in five is rock, at random, which makes more edges than a real cave has."""
        world = World(RenderSystem(ambient="#202030" if self.lit else None))
        world.camera.size, world.camera.zoom = SIZE, ZOOM
        self.grid = TileGrid(self.random.random((self.cells, self.cells)) < 0.2)
        world.spawn(Transform((-self.cells / 2, -self.cells / 2)), self.grid, Occluder())
        shapes = ConvexShape.box(0.6, 0.6), ConvexShape.circle(0.3), ConvexShape.regular(6, 0.3)
        things: list[tuple[object, ...]] = [
            (Light(RADIUS, "orange"),) * self.lit for _ in range(LIGHTS)
        ]
        things += [(shapes[n % 3], Occluder()) for n in range(self.crates)]
        self.homes = self.random.uniform(-0.5, 0.5, (len(things), 2)) * SIZE / ZOOM
        self.phases = np.exp(1j * self.random.uniform(0, 7, len(things)))
        for parts in things:
            world.spawn(Transform(), *parts)
        return world

    @cached_property
    def target(self) -> Any:
        with any_context() as context:
            return context.framebuffer(color_attachments=[context.texture(SIZE)])

    def __call__(self) -> Seconds:
        world, self.frames = self.world, self.frames + 1
        with world.batch(Transform, without=TileGrid) as (pose,):
            circling = self.phases * np.exp(self.frames * 0.05j)
            pose.position = self.homes + circling.view(float).reshape(-1, 2)
            pose.angle += 0.01
        if self.digging:
            cell = self.cells // 2 + self.frames % 23, self.cells // 2 + self.frames % 13
            self.grid[cell] = 1 - self.grid[cell]
        world.step()
        with any_context(), self.target.activate(), _rasterising_discarded():
            return _cpu_time(lambda: world.system(RenderSystem).draw(0.5))


@contextmanager
def _rasterising_discarded() -> Iterator[None]:
    """Every call is made. Leaving out only the draws would still have software GL clear targets."""
    from pyglet import gl

    gl.glEnable(gl.GL_RASTERIZER_DISCARD)
    try:
        yield
    finally:
        gl.glDisable(gl.GL_RASTERIZER_DISCARD)


def _cpu_time(work: Work) -> Seconds:
    started = time.process_time()
    work()
    return Seconds(time.process_time() - started)


def _added_by_lights(**options: Any) -> Work:
    lit, unlit = Cave(**options), Cave(**options, lit=False)
    return lambda: Seconds(lit() - unlit())


def _growth() -> float:
    cave, readings = Cave(crates=100, digging=True), []
    for frames in (500, 10_000):
        for _ in range(frames):
            cave()
        readings.append(resident_pages() * resource.getpagesize())
    return (readings[1] - readings[0]) / 1e6


def rows() -> Iterator[Row | Gauge]:
    pile = cache(lambda: scenes.physics_world(scenes.pyramid(44)))
    for label, ours in (
        ("among tiles, the whole frame", Cave()),
        ("among tiles, less an unlit frame", _added_by_lights()),
        ("in 4,096 x 4,096 being dug, likewise", _added_by_lights(cells=4096, digging=True)),
        ("and 200 moving occluders, likewise", _added_by_lights(crates=200)),
        ("and 1,000 moving occluders, likewise", _added_by_lights(crates=1000)),
    ):
        label = f"{LIGHTS} lights {label}"
        yield Row(label, ours, "990 bodies", lambda: _cpu_time(pile().step), calls=10)
    yield Gauge("Lights: memory after 10,000 frames", _growth, " MB more")
