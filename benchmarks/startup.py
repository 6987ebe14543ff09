"""From starting Python to a demo's first frame, drawn with no display and saved."""

import os
import subprocess
import sys
import tempfile
from functools import partial

from .timing import Row

COLD_SECONDS = {"playground": 20, "projectiles": 20, "dominoes": 45}
EMPTY_WINDOW = """
import sys, arcade
arcade.Window(1280, 720, antialiasing=False).clear()
arcade.get_image().convert("RGB").save(sys.argv[1])
"""


def _python(*arguments: str, **settings: str) -> None:
    """Run Python with a file for its picture as the last argument."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, *arguments, os.path.join(folder, "frame.png")]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")


def _demo(name: str, **settings: str) -> None:
    _python("-m", "carom", "demo", name, "--steps=1", "--screenshot", **settings)


def _cold(name: str) -> None:
    with tempfile.TemporaryDirectory() as empty:
        _demo(name, CAROM_CACHE_DIR=empty)


def rows() -> list[Row]:
    empty = partial(_python, "-c", EMPTY_WINDOW, ARCADE_HEADLESS="True")
    warm = [
        Row(f"Warm start of {name}", partial(_demo, name), "empty arcade", empty, 1 / 2.5, rounds=5)
        for name in COLD_SECONDS
    ]
    cold = [
        Row(f"Cold start of {name}", partial(_cold, name), "", None, limit, rounds=1, warm_up=False)
        for name, limit in COLD_SECONDS.items()
    ]
    return warm + cold
