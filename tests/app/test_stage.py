"""A world inside an arcade view."""

import pytest
from desktop import box_around, playing
from pytest import approx  # noqa: PT013

from carom import CaromError, Stage, World


def test_time_becomes_whole_steps_and_a_new_scene_starts_with_no_backlog():
    def leave(world, dt):
        if world.steps == 5:
            world.scenes.push(lambda: World(dt=1 / 64))

    stage = Stage(World(leave, dt=1 / 64))
    steps = []
    for elapsed in (9, 2.5 / 64, 0.5 / 64, 6 / 64, 9, 9):
        stage.update(elapsed)
        steps.append([world.steps for world in stage.scenes])
    assert steps == [[1], [3], [4], [6, 0], [6, 1], [6, 7]]
    with pytest.raises(CaromError, match="elapsed"):
        stage.update(float("nan"))
    with pytest.raises(CaromError, match="RenderSystem"):
        stage.draw()
    stage.scenes.quit()
    stage.update(1)
    assert stage.world.steps == 7


@pytest.mark.slow
def test_beside_arcades_own_drawing_cameras_and_gui():
    with playing("tests/support/arcade_game.py") as window:

        def shows(color, box):
            return lambda: box_around(window.where(color)) == approx(box, abs=1)

        window.until(shows("red", (160, 160, 240, 240)))  # not squeezed into the inset
        window.until(shows("lime", (0, 190, 400, 210)))
        window.until(shows("yellow", (40, 40, 80, 80)))
        # Drawn after the world, through the inset, and with arcade's blending.
        window.until(lambda: window.where((128, 128, 128))[20:40, 360:380].all())
        window.hold("Right", shows("red", (280, 160, 360, 240)))
        window.do("mousemove 45 380 click 1")
        window.until(shows("red", (280, 80, 360, 160)))
        window.do("mousemove 200 300 click 1")
        window.until(shows("blue", (180, 280, 220, 320)))  # and none from the button's click
        assert window.quit() == 0
