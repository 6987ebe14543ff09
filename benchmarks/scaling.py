"""What ten times as many bodies, shapes or projectiles cost, in time and in memory."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from carom import GridRaySystem, Projectile, TileGrid, Transform, Velocity, World

from . import overlaps, scenes
from .timing import Gauge, Work, median_seconds

Scene = Callable[[int], Work]


def bodies(count: int) -> Work:
    base = round((2 * count + 0.25) ** 0.5 - 0.5)
    return scenes.physics_world(scenes.pyramid(base)).step


def projectiles(count: int) -> Work:
    random = np.random.default_rng(1)
    world = World(GridRaySystem())
    world.spawn(Transform(), TileGrid(random.random((512, 512)) < 0.05, solid_border=True))
    world.spawn_many(count, Transform(), Velocity(), Projectile())
    with world.batch(Transform, Velocity) as (transform, velocity):
        transform.position = random.uniform(0, 512, (count, 2))
        velocity.linear = random.uniform(-100, 100, (count, 2))
    return world.step


SCENES: dict[str, tuple[Scene, int]] = {
    "bodies": (bodies, 496),  # pyramids of 496 and 4,950
    "shapes": (overlaps.Ours, 1000),
    "projectiles": (projectiles, 10_000),
}


def _bytes_held(scene: Scene, count: int) -> int:
    """By Python and numpy, after some steps. Room that is reserved but never touched counts too."""
    scene(count)()  # loads the kernels
    tracemalloc.start()
    try:
        step = scene(count)
        median_seconds(step, 20)
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def _more_memory(scene: Scene, count: int) -> float:
    return _bytes_held(scene, 10 * count) / _bytes_held(scene, count)


def _more_time(built: Scene, count: int) -> float:
    return median_seconds(built(10 * count), 9) / median_seconds(built(count), 9)


def rows() -> Iterator[Gauge]:
    for name, (scene, count) in SCENES.items():
        label = f"Ten times {count:,} {name}"
        yield Gauge(f"{label}: time", partial(_more_time, cache(scene), count), "x", rounds=15)
        yield Gauge(f"{label}: memory", partial(_more_memory, scene, count), "x")
    yield Gauge("A body in a pyramid of 5,050", lambda: _bytes_held(bodies, 5050) / 5050e3, " kB")
