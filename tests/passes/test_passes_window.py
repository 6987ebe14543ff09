"""Pixel art and viewports in a real window."""

import os
import subprocess
import sys

import pytest
from desktop import ROOT, box_around, playing

from carom.app.session import Session

# The art is 80 x 60 pixels, on dark blue, with a red square from (38, 28) to (42, 32). The pixel
# under the cursor is white, and a click leaves a green one. P opens a menu at full size, whose
# yellow square follows the cursor.
GAME = """
import math, sys
from carom import *

def dot(world, color, side=1):
    return world.spawn(Transform(), ConvexShape.box(side, side), Fill(color))

def menu():
    def point(world, dt):
        world.get(cursor, Transform).position = world.input.mouse
        if world.input.pressed("p"):
            world.scenes.pop()

    world = World(point, RenderSystem("transparent"))
    cursor = dot(world, "yellow", 0.25)
    return world

def build():
    def play(world, dt):
        corner = [math.floor(each) for each in world.input.mouse]
        world.get(cursor, Transform).position = corner
        if world.input.pressed("mouse_left"):
            world.spawn(Transform(corner), PIXEL, Fill("lime"))
        if world.input.pressed("p"):
            world.scenes.push(menu)

    world = World(play, RenderSystem("navy", resolution=(80, 60)), units_per_metre=16)
    world.camera.size = (350, 250)
    dot(world, "red", 4)
    cursor = world.spawn(Transform(), PIXEL, Fill("white", layer=1))
    return world

PIXEL = ConvexShape([(0, 0), (1, 0), (1, 1), (0, 1)])
if __name__ == "__main__":
    run(build, record=sys.argv[1])
"""


REPLAY = """
import os, runpy, sys
os.chdir(sys.argv[1])
sys.argv[1:] = ["replay", "play.replay", "--game", "game:build"]
runpy.run_module("carom", run_name="__main__")
"""


def shows(window, color, box):
    window.until(lambda: box_around(window.where(color)) == box)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dpi", "opens_at"), [(96, (320, 240)), (144, (480, 360)), (192, (640, 480))]
)
def test_pixel_art_fits_the_window_and_the_mouse_points_at_it(dpi, opens_at, tmp_path):
    (game := tmp_path / "game.py").write_text(GAME)
    with playing(str(game), str(tmp_path / "play.replay"), dpi=dpi) as window:
        shows(window, "navy", (0, 0, *opens_at))
        window.do(f"windowsize {window.id} 700 430")  # 7 times, and bars of 70 and 5
        shows(window, "navy", (70, 5, 630, 425))
        shows(window, "red", (336, 201, 364, 229))
        window.do("mousemove 143 78 click 1")
        shows(window, "white", (140, 75, 147, 82))

        window.do(f"windowsize {window.id} 400 310")  # 5 times, under a cursor that keeps still
        shows(window, "lime", (50, 55, 55, 60))
        window.do("mousemove 302 102")
        shows(window, "white", (300, 100, 305, 105))

        window.do("key p")
        window.until(lambda: window.where("yellow")[102, 302])
        window.do("mousemove 102 202 key p")
        window.until(lambda: not window.where("yellow").any())
        shows(window, "white", (100, 200, 105, 205))
        assert window.quit() == 0

    replay = [sys.executable, "-m", "carom", "replay", "play.replay", "--game", "game:build"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run([*replay, "--headless"], cwd=tmp_path, env=environment, check=True)


@pytest.mark.slow
def test_a_replay_of_pixel_art_fits_its_own_window(tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    exec(GAME, game := {"__name__": "game"})
    with Session(game["build"], record=tmp_path / "play.replay", live=False) as session:
        session.world.input.move_mouse((10.5, 49.5))
        session.world.input.tap("mouse_left")
        session.step()
        session.world.input.move_mouse((0, 0))
        for _ in range(1800):
            session.step()
    with playing("-c", REPLAY, str(tmp_path)) as window:
        shows(window, "lime", (40, 40, 44, 44))
        window.do(f"windowsize {window.id} 700 430")
        shows(window, "lime", (140, 75, 147, 82))
        assert window.quit() == 0
