"""From starting Python to a demo's first frame, drawn with no display and saved."""

import os
import subprocess
import sys
import tempfile
from functools import partial

from .timing import Gauge, Row, median_seconds

COLD_SECONDS = {"playground": 20, "projectiles": 20, "dominoes": 30}
EMPTY_WINDOW = """
import sys, arcade
arcade.Window(1280, 720, antialiasing=False).clear()
arcade.get_image().convert("RGB").save(sys.argv[1])
"""


def _python(*arguments: str, **settings: str) -> None:
    """Run Python with a file for its picture as the last argument."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | settings  # as once installed
        command = [sys.executable, *arguments, os.path.join(folder, "frame.png")]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")


def _demo(name: str, **settings: str) -> None:
    _python("-m", "carom", "demo", name, "--steps=1", "--screenshot", **settings)


def _cold(name: str) -> float:
    with tempfile.TemporaryDirectory() as empty:
        return median_seconds(partial(_demo, name, CAROM_CACHE_DIR=empty), 1)


def rows() -> list[Row | Gauge]:
    empty = partial(_python, "-c", EMPTY_WINDOW, ARCADE_HEADLESS="True")
    warm = [
        Row(f"Warm start of {name}", partial(_demo, name), "empty arcade", empty, 1 / 2.5, rounds=5)
        for name in COLD_SECONDS
    ]
    cold = [
        Gauge(f"Cold start of {name}", partial(_cold, name), " s", limit)
        for name, limit in COLD_SECONDS.items()
    ]
    return [*warm, *cold]
