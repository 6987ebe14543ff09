"""Make the pictures in docs/images: `python docs/record.py [DEMO ...]`."""

import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from carom import RenderSystem, Text, World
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


if __name__ == "__main__":
    for name in sys.argv[1:] or SCRIPTS:
        record(name)
