"""`run(watch=True)` in a real window."""

import pytest
from desktop import box_around, playing

from carom.app.problem_screen import FAULT

SCRIPT = """
from carom import *

COLOR = "red"

def paint(world, dt):
    world.get(1, Fill).color = COLOR
    world.get(1, Transform).x += world.input.pressed("right")

def build():
    world = World(paint, RenderSystem("black"))
    world.camera.size = (800, 600)
    world.spawn(Transform(), ConvexShape.box(2, 2), Fill("white"))
    return world

"""


@pytest.mark.slow
@pytest.mark.parametrize("guard", ["", "if __name__ == '__main__':\n    "], ids=["bare", "guarded"])
def test_a_script_is_edited_broken_and_mended_as_it_plays(tmp_path, guard, capfd):
    path = tmp_path / "main.py"
    path.write_text(f"{SCRIPT}{guard}run(build, watch=True)\nprint('over')\n")

    def save(old, new):
        path.with_suffix(".new").write_text(path.read_text().replace(old, new))
        path.with_suffix(".new").replace(path)

    with playing(str(path)) as window:

        def shows(color, left):
            window.until(lambda: box_around(window.where(color))[0] == left)

        shows("red", 360)
        window.do("key Right")
        shows("red", 400)
        save('"red"', '"lime"')
        shows("lime", 400)
        for good, bad, mended, color in [
            ('"lime"', '"lime', '"blue"', "blue"),
            ("= COLOR", "= COLOUR", "= 'cyan'", "cyan"),
        ]:
            save(good, bad)
            shows(FAULT, 44)
            window.do("key Right")
            save(bad, mended)
            shows(color, 400)
        save("Transform(),", "Transform((1 / 0, 0)),")
        shows(FAULT, 44)
        window.do("key r")
        save("1 / 0", "-1")
        save("watch=True", "watch=True, title='carom again'")
        window.until(lambda: window.where("cyan").any())
        window.do("key r")
        shows("cyan", 320)
        assert window.do("search --onlyvisible --name carom") == window.id
        assert window.quit() == 0
    printed = capfd.readouterr()
    assert (printed.out, printed.err.count("NameError")) == ("over\n", 1)


@pytest.mark.slow
def test_an_error_in_drawing_waits_too(tmp_path):
    path = tmp_path / "main.py"
    unplaced = "    if not world.steps:\n        world.spawn(Text('nowhere'))\n"
    script = SCRIPT.replace("\ndef build", f"{unplaced}\ndef build")
    path.write_text(f"{script}run(build, watch=True)")
    with playing(str(path)) as window:
        window.until(lambda: window.where("#ff6b81").any())
        mend = "for entity, _ in world.query(Text):\n        world.despawn(entity)\n    if False:"
        path.write_text(path.read_text().replace("if not world.steps:", mend))
        window.until(lambda: window.where("red").any())
        assert window.quit() == 0
