"""Each demo's real window, played with real keys and mouse."""

import numpy as np
import pytest
from desktop import PATIENCE, box_around, playing
from pytest import approx  # noqa: PT013


def demo(name, *options):
    return playing("-m", "carom", "demo", name, *options)


@pytest.mark.slow
def test_a_window_closes_after_the_steps_asked_for():
    with demo("playground", "--steps", "240") as window:
        assert window.game.wait(PATIENCE) == 0


@pytest.mark.slow
def test_playground():
    with demo("playground") as window:

        def selection():
            """The box around the white outline, below the white text."""
            white = window.where("white")
            white[:90] = False
            return box_around(white)

        def tint():
            left, top, right, bottom = selection()
            red, green, *_ = window.picture().getpixel(((left + right) // 2, (top + bottom) // 2))
            return "red" if red > green + 50 else "green" if green > red + 50 else None

        def size():
            left, top, right, bottom = selection()
            return right - left, bottom - top

        # A 3 x 2 box at (-7.5, 2), in a view 22.4 wide whose top is at 6.6.
        start = approx(np.array([2.2, 3.6, 5.2, 5.6]) * 1280 / 22.4, abs=2)
        window.until(lambda: selection() == start and tint() == "red")

        # Growing, unlike moving, cannot overshoot on a slow machine.
        window.hold("e", lambda: tint() == "green")
        window.hold("q", lambda: tint() == "red" and size()[0] < 100)
        window.hold("c", lambda: size()[1] > 140)
        window.hold("z", lambda: size()[1] < 100)
        window.do("key r")
        window.until(lambda: selection() == start)
        window.hold("a", lambda: size()[1] > 150)
        window.hold("Right", lambda: selection()[0] > 200)
        window.do("key r")
        window.until(lambda: selection() == start)

        window.do("key space key space")  # the circle, which starts inside the hexagon
        window.until(lambda: size() == approx((171, 171), abs=3) and tint() == "green")
        assert window.quit() == 0


@pytest.mark.slow
def test_projectiles():
    with demo("projectiles") as window:

        def cleared(x, y):
            return window.where("white")[y, x]

        def tiles_left():
            return window.where("lightgreen")[10::20, 10::20].sum()

        assert window.size == (1000, 1000)
        window.until(lambda: cleared(310, 210) and tiles_left() > 2000)
        for color in ("red", "blue", "hotpink", "black"):
            window.until(lambda color=color: window.where(color).any())

        assert not cleared(810, 710)
        window.do("mousemove 810 710 click 1")
        window.until(lambda: cleared(810, 710))

        window.do("key space")
        window.until(lambda: window.where("red").sum() > 5000 and tiles_left() < 1000)
        window.do("key g")  # without gravity they would stay evenly spread
        window.until(lambda: np.median(np.nonzero(window.where("red"))[0]) > 700)

        window.do("key r")
        window.until(lambda: tiles_left() > 2000 and not cleared(810, 710))
        assert window.quit() == 0


@pytest.mark.slow
def test_dominoes():
    with demo("dominoes") as window:

        def roof_top():
            return box_around(window.where("#d95a4b", tolerance=1))[1]

        def block():
            return box_around(window.where("#8e6bd8", tolerance=1))

        def horizon():
            return box_around(window.where("#6fae5c", tolerance=1))[1]

        # The view is 44 m wide and its top is 16 m up; the roof's peak is at 6.5 m.
        zoom = 1280 / 44
        ground, peak = approx(16 * zoom, abs=2), approx(9.5 * zoom, abs=6)
        window.until(lambda: roof_top() == peak and horizon() == ground)

        window.do("mousemove 1260 260 mousedown 1 mousemove 1200 220")
        window.until(lambda: block() == approx((1200, 220, 1260, 260), abs=2))
        assert not window.where("#8e6bd8")[240, 1230], "a preview is see-through"
        window.do("mouseup 1")
        window.until(lambda: block()[3] > 350)  # on the ground, or on rubble
        assert window.where("#8e6bd8").sum() == approx(60 * 40, rel=0.15)

        # Where rubble comes to rest is chaotic, so the scripted tests judge the toppling.
        window.do("key r")
        window.until(lambda: roof_top() == peak and not any(block()))
        window.do("mousemove 864 320 mousedown 1 mousemove 864 120")
        window.until(lambda: 0 < roof_top() < 150)
        assert not any(block())
        window.do("mouseup 1")
        window.do("key r")
        window.until(lambda: roof_top() == peak and not any(block()))

        assert window.cursor_visible()
        window.do("key space")
        window.until(lambda: not window.cursor_visible())
        window.do("key space")
        window.until(window.cursor_visible)

        window.do("mousemove 600 300 mousedown 3 mousemove 600 200 mouseup 3")
        window.until(lambda: horizon() == approx(16 * zoom - 100, abs=2))
        window.do("click 4 click 4")
        window.until(lambda: horizon() == approx(200 + (16 * zoom - 300) * 1.15**2, abs=2))
        assert window.quit() == 0


@pytest.mark.slow
def test_machines():
    with demo("machines") as window:

        def car():
            """The middle of its paint, in metres. The view is 36 m wide, and 11.8 m at the top."""
            left, top, right, bottom = box_around(window.where("#ef476f", tolerance=1))
            return (left + right) / 2 / zoom, 11.8 - (top + bottom) / 2 / zoom

        zoom, parked = 1280 / 36, approx((3, 1.1), abs=0.3)
        window.until(lambda: car() == parked)
        window.hold("Right", lambda: car()[0] > 22)
        window.do("key r")
        window.until(lambda: car() == parked)

        window.do("mousemove 105 385 mousedown 1 mousemove 320 200")
        window.until(lambda: car() == approx((320 / zoom, 11.8 - 200 / zoom), abs=0.8))
        window.do("mouseup 1")
        window.until(lambda: 0 < car()[1] < 3)
        assert window.quit() == 0


@pytest.mark.slow
def test_a_demo_rewinds_saves_and_loads(tmp_path):
    start = f"from carom import cli; import os; os.chdir({str(tmp_path)!r})"
    with playing("-c", f"{start}; exit(cli.main(['demo', 'playground']))") as window:

        def selection():
            white = window.where("white")
            white[:90] = False
            return box_around(white)

        first = window.until(lambda: any(box := selection()) and box)
        window.hold("Right", lambda: selection()[0] > first[0] + 20)
        window.do("key F5")
        window.until((tmp_path / "carom-playground.save").exists)
        window.hold("BackSpace", lambda: selection() == first)
        window.do("key F9")
        window.until(lambda: selection()[0] > first[0] + 20)
        assert window.quit() == 0
