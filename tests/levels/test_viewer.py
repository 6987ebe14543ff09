"""`carom view`, on a level of two 16-pixel tiles: a slope and a decoration."""

import pytest
from desktop import box_around, playing
from PIL import Image

from carom import RenderSystem
from carom.cli import main
from carom.cli.viewer import view

GREEN, SKY = (0, 255, 0), (0, 0, 128)
LEVEL = """<map orientation="orthogonal" width="2" height="1" tilewidth="16" tileheight="16"
  backgroundcolor="#000080">
 <tileset firstgid="1" tilewidth="16" tileheight="16">
  <image source="tiles.png"/>
  <tile id="0"><objectgroup>
   <object id="1" x="0" y="0"><polygon points="0,16 16,16 16,0"/></object>
  </objectgroup></tile>
 </tileset>
 <layer name="ground" width="2" height="1"><data encoding="csv">1,2</data></layer>
 <objectgroup name="things"><object id="1" x="24" y="8"><point/></object></objectgroup>
</map>"""
IN_SLOPE, OVER_SLOPE, DECORATION, POINT = (12, 4), (4, 12), (28, 4), (24, 8)


@pytest.fixture
def level(tmp_path):
    Image.new("RGB", (32, 16), GREEN).save(tmp_path / "tiles.png")
    (tmp_path / "level.tmx").write_text(LEVEL)
    return tmp_path / "level.tmx"


def marked(world):
    """Which of the places are not plain green."""
    picture = world.system(RenderSystem).image()
    places = (IN_SLOPE, OVER_SLOPE, DECORATION, POINT)
    pixels = {place: world.camera.to_screen(place) for place in places}
    return {at for at, (x, y) in pixels.items() if picture.getpixel((x, 720 - y)) != GREEN}


def test_c_shows_and_hides_what_collides(level):
    with view(level) as world:
        for expected in (set(), {IN_SLOPE, POINT}, set()):
            assert marked(world) == expected
            world.input.tap("c")
            world.step()


def test_solid_names_the_layers_that_collide(level):
    with view(level, solid=["ground"], colliders=True) as world:
        assert marked(world) == {IN_SLOPE, DECORATION, POINT}


def test_a_screenshot_shows_the_whole_level_on_its_background(level, tmp_path):
    assert main(["view", str(level), "--screenshot", str(tmp_path / "shot.png")]) == 0
    with Image.open(tmp_path / "shot.png") as picture:
        assert [picture.getpixel((x, 360)) for x in (5, 200, 1080, 1275)] == [
            SKY,
            GREEN,
            GREEN,
            SKY,
        ]


def test_a_missing_level_is_one_line_of_explanation(tmp_path, capsys):
    assert main(["view", str(tmp_path / "gone.tmx"), "--screenshot", str(tmp_path / "a.png")]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "gone.tmx" in line


@pytest.mark.slow
def test_the_window_pans_zooms_and_reloads(level):
    with playing("-m", "carom", "view", str(level)) as window:

        def green():
            return window.where("lime")

        window.until(lambda: green().sum() > 400_000)
        whole, left = green().sum(), box_around(green())[0]
        window.do("key c")
        window.until(lambda: green().sum() == pytest.approx(0.75 * whole, rel=0.02))
        window.do("key r")
        window.until(lambda: green().sum() == whole)
        window.do("mousemove 640 360 click 5 click 5")
        window.until(lambda: green().sum() == pytest.approx(whole / 1.15**4, rel=0.02))
        window.hold("Right", lambda: box_around(green())[0] < left)
        assert window.quit() == 0
