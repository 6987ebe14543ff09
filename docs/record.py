"""Make the pictures in docs/images: `python docs/record.py [DEMO ...]`."""

import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from PIL import Image

from carom import ParticleEmitter, ParticleSystem, RenderSystem, RigidBody, Text, Transform, World
from carom.inspector import Inspector
from carom.recording import Recording

IMAGES = Path(__file__).parent / "images"

# For each demo: the picture's longest side, then a key to hold, or None, and for how many steps.
SCRIPTS = {
    "dominoes": (880, [(None, 750)]),
    "machines": (880, [(None, 75), ("right", 270), (None, 45), ("left", 240), (None, 30)]),
    "projectiles": (400, [(None, 180), ("space", 75)]),
    "playground": (
        560,
        [("right", 36), ("a", 36), ("c", 30), ("down", 48), ("left", 39), ("space", 12),
         ("e", 48), ("d", 48), ("right", 42), (None, 30)],
    ),
}  # fmt: skip


def play(world: World, script: list[tuple[str | None, int]]) -> Iterator[None]:
    """Yields after each step."""
    for key, steps in script:
        if key:
            world.input.press(key)
        for _ in range(steps):
            world.step()
            yield
        if key:
            world.input.release(key)


def record(name: str) -> None:
    longest_side, script = SCRIPTS[name]
    recording = Recording(longest_side)
    with import_module(f"carom.demos.{name}").build() as world:
        for entity, text in world.query(Text):
            if text.screen:  # too small to read at this size
                world.remove(entity, Text)
        for _ in play(world, script):
            if world.steps % 3 == 0:
                recording.add(world.system(RenderSystem).image())
    recording.save(IMAGES / f"{name}.gif", colors=96)


def photograph_inspector() -> None:
    with import_module("carom.demos.dominoes").build() as world:
        for entity, text in world.query(Text):
            if text.screen:
                world.remove(entity, Text)
        inspector = Inspector(world)
        inspector.toggle()
        world.step(440)
        world.camera.frame((3, -1.5), (33, 9))
        moving = [entity for entity, body in world.query(RigidBody) if body.awake]
        inspector.select(moving[-1])
        for _ in range(2):  # so that the values which change are lit
            world.step()
            picture = world.system(RenderSystem).image()
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(IMAGES / "inspector.png", optimize=True)


def photograph_particles() -> None:
    fire = ParticleEmitter(
        1.3, 2, rate=150, spread=0.7, radius=0.45, gravity=(0, 3), end_scale=0.3,
        color="#ff9a30c0", end_color="#ff200000", softness=1, glow=0.9,
    )  # fmt: skip
    fountain = ParticleEmitter(
        0.12, 10, rate=500, lifetime=2, spread=0.35, variation=0.2, gravity=(0, -10),
        color="lightcyan", end_color="#2060ff40",
    )  # fmt: skip
    sparks = ParticleEmitter(0.2, 9, variation=0.8, drag=3, end_scale=0, color="gold", glow=1)
    with World(particles := ParticleSystem(), render := RenderSystem()) as world:
        world.camera.size = (720, 320)
        world.spawn(Transform((-6.5, -2.5)), fire)
        world.spawn(Transform((-1, -3.5)), fountain)
        world.step(160)
        particles.burst(sparks, 200, (5.5, 0))
        world.step(14)
        render.image().save(IMAGES / "particles.png", optimize=True)


STILLS = {"inspector": photograph_inspector, "particles": photograph_particles}

if __name__ == "__main__":
    for name in sys.argv[1:] or [*SCRIPTS, *STILLS]:
        STILLS[name]() if name in STILLS else record(name)
