"""Levels, pictures and shaders follow their files."""

import shutil
from pathlib import Path

import pytest
from level_files import layer, ldtk, sheet, tileset, tmx
from pictures import SIZE, picture
from PIL import Image

from carom import Animation, Sprite, TileGrid, Transform
from carom.engine.graphics import quads

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)

LEVEL = """
def thing(world, placed):
    look = [Sprite(placed.grid.type_of(1).image.picture)] if placed.grid else []
    return world.spawn(placed.transform, *look)
def build():
    global level
    world = World(PhysicsSystem(), RenderSystem(), units_per_metre=8)
    level = load_level(world, "map.tmx", solid=True, spawn={"hero": thing, "coin": thing})
    return world
"""
HERO = '<object id="1" type="hero" x="4" y="4"/>'
COIN = '<object id="2" type="coin" x="8" y="16" width="8" height="8" gid="1"/>'
SHOWN = f"""
def build():
    world = World(AnimationSystem(), RenderSystem("black"))
    world.camera.size, world.camera.zoom = ({SIZE}, {SIZE}), 10
    world.spawn(Transform(), *look())
    return world
"""


def save_map(game, cells="0 0 / 0 0 / 1 1", objects=HERO + COIN, more=""):
    size = len(cells.split("/")[0].split()), len(cells.split("/"))
    things = f'<objectgroup name="things">{objects}</objectgroup>'
    tmx(game.folder, tileset(), layer(cells), more, things, size=size)


def paint(game, *colors, name="art.png"):
    image = Image.new("RGB", (4 * len(colors), 4))
    for at, color in enumerate(colors):
        image.paste(color, (4 * at, 0, 4 * at + 4, 4))
    image.save(game.folder / name)


def middle(world):
    return tuple(picture(world)[SIZE // 2 + 1, SIZE // 2 + 1])


def test_a_saved_map_collides_anew_and_keeps_what_play_has_done(game):
    save_map(game)
    world = game.start(LEVEL)
    level = game.module.level
    grid, hero = world.get(level.grid("a"), TileGrid), level.object("hero").entity
    grid[0, 0], grid.solid_border = 0, True
    world.get(hero, Transform).x = 99
    assert not world.at_point((12, 12))
    save_map(game, "0 0 / 0 2 / 1 1")
    assert game.reload().restart == []
    assert world.at_point((12, 12)) == [level.grid("a")]
    assert (grid.tiles.tolist(), grid.solid_border) == ([[0, 0, 0], [1, 2, 0]], True)
    assert world.get(hero, Transform).x == 99


def test_a_map_can_grow_and_gain_and_lose_layers(game):
    save_map(game)
    world = game.start(LEVEL)
    level = game.module.level
    grid = world.get(level.grid("a"), TileGrid)
    game.step()
    save_map(game, "0 0 1 / 0 0 1 / 1 1 1", more=layer("3 0 0 / 0 0 0 / 0 0 0", name="b"))
    assert game.reload()
    game.step()
    assert (grid.width, level.size, world.at_point((20, 20))) == (3, (24, 24), [level.grid("a")])
    assert world.at_point((4, 20)) == [level.grid("b")]
    save_map(game)
    assert game.reload()
    assert (world.count(TileGrid), len(level.grids), len(level.entities)) == (1, 1, len(world))


def test_objects_come_go_and_move_but_the_player_stays(game):
    save_map(game)
    world = game.start(LEVEL)
    level = game.module.level
    hero, coin = (level.object(name).entity for name in ("hero", "coin"))
    world.get(hero, Transform).x = 99
    extra = '<object id="3" name="new" type="coin" x="1" y="2"/>'
    save_map(
        game, objects=(HERO + COIN).replace('x="4"', 'x="5"').replace('x="8"', 'x="0"') + extra
    )
    assert game.reload().restart == ["The level's hero objects have changed"]
    assert (world.get(hero, Transform).x, world.get(coin, Transform).x) == (99, 4)
    added = level.object("new").entity
    assert (world.get(added, Transform).position, level.object("hero").position.x) == ((1, 22), 5)
    save_map(game, objects=HERO)
    assert game.reload()
    assert [world.alive(each) for each in (hero, coin, added)] == [True, False, False]


def test_a_tilesets_image_reaches_tiles_and_sprites_made_from_it(game):
    save_map(game)
    world = game.start(LEVEL)
    sheet(game.folder / "sheet.png", seed=2)
    assert game.reload().restart == []
    expected = Image.open(game.folder / "sheet.png").crop((0, 0, 8, 8)).convert("RGBA").tobytes()
    [(_, grid)], [(_, sprite)] = world.query(TileGrid), world.query(Sprite)
    assert grid.type_of(1).image.picture.pixels == sprite.image.pixels == expected


def test_a_broken_map_is_reported_and_the_old_one_stays(game):
    save_map(game)
    world = game.start(LEVEL)
    assert "map.tmx" in game.spoil("</map>", "", file="map.tmx").message
    assert world.at_point((4, 4))
    save_map(game, "0 0 / 0 0 / 0 1")
    assert game.reload()
    assert not world.at_point((4, 4))


def test_an_ldtk_level_that_was_loaded_before_the_watching_follows(game):
    ldtk(game.folder)
    world = game.start("world = World()\nload_level(world, 'game.ldtk')", scene="world")
    assert not world.at_point((20, 4))
    game.edit("[0, 0, 2, 1, 0, 0]", "[0, 0, 2, 1, 0, 1]", file="game.ldtk")
    assert world.at_point((20, 4))


@pytest.mark.parametrize(
    "look",
    [
        "def look(): return [Sprite('art.png', 8)]",
        "KEPT = Sprite('art.png', 8, trim=True)\ndef look(): return [KEPT]",
        "FRAMES = sprite_sheet('art.png', (4, 4))\n"
        "def look(): return Sprite(FRAMES[0], 8), Animation(FRAMES[1:])",
        "def look(): return [TileGrid([[1]], 4, types={1: TileType(image=TileImage('art.png'))})]",
    ],
)
@pytest.mark.slow
def test_a_saved_picture_is_drawn(game, look):
    paint(game, RED, RED)
    world = game.start(look + SHOWN)
    for color in (GREEN, RED, BLUE):
        game.step()
        before = middle(world)
        paint(game, color, color)
        assert game.reload()
        assert before != middle(world) == color


@pytest.mark.slow
def test_each_frame_follows_its_own_part_and_a_twin_file_is_left_alone(game):
    paint(game, RED, RED)
    paint(game, RED, RED, name="twin.png")
    look = "def look(): return Sprite('twin.png', 8), Animation(sprite_sheet('art.png', (4, 4)), 0)"
    world = game.start(look + SHOWN)
    paint(game, GREEN, BLUE)
    assert game.reload()
    frames = world.get(1, Animation).frames
    assert ([tuple(each.pixels[:3]) for each in frames], middle(world)) == ([GREEN, BLUE], RED)


@pytest.mark.slow
def test_a_picture_from_a_saved_game_follows_too(game):
    paint(game, RED)
    world = game.start("def look(): return [Sprite('art.png', 8)]" + SHOWN)
    world.save("save")
    world.despawn(1)
    world.load("save")
    paint(game, GREEN)
    assert game.reload()
    assert middle(world) == GREEN


@pytest.mark.slow
def test_half_a_picture_is_reported_and_the_old_one_stays(game):
    paint(game, RED)
    world = game.start("def look(): return [Sprite('art.png', 8)]" + SHOWN)
    path = game.folder / "art.png"
    path.write_bytes(path.read_bytes()[:45])
    assert game.reload() is None
    assert ("art.png" in game.problem.message, middle(world)) == (True, RED)
    paint(game, BLUE)
    assert game.reload()
    assert middle(world) == BLUE


def test_the_game_goes_on_once_a_missing_picture_is_made(game):
    game.start("def build(): return World(lambda world, dt: world.spawn(Sprite('art.png')))")
    game.step()
    assert game.problem.kind == "MissingFileError"
    paint(game, RED)
    assert game.reload()


def test_a_saved_shader_is_used_and_a_broken_one_is_not(game, monkeypatch, request):
    for path in Path(quads.__file__).parent.glob("*.glsl"):
        shutil.copy(path, game.folder)
    monkeypatch.setattr(quads.resources, "files", lambda package: game.folder)
    quads._compiled.cache_clear()
    request.addfinalizer(quads._compiled.cache_clear)
    world = game.start("def look(): return ConvexShape.box(8, 8), Fill('red')" + SHOWN)
    assert middle(world) == RED
    source = (game.folder / "scene.glsl").read_text()
    end = source[source.rindex("}") :]
    green = f"OUTPUT = OUTPUT.grba;{end}"
    (game.folder / "scene.glsl").write_text(source.removesuffix(end) + green)
    assert game.reload() is None
    assert ("scene.glsl" in game.problem.message, middle(world)) == (True, RED)
    game.edit("OUTPUT", "out_color", file="scene.glsl")
    assert middle(world) == GREEN
