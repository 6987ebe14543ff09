"""Aseprite's files and sheets are followed as they are saved."""

import numpy as np
import pytest
from aseprite_files import export, flipbook
from level_files import layer, tileset, tmx
from pictures import SIZE, picture
from PIL import Image

from carom import Animation, TileGrid

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)

GAME = f"""
HERO = Aseprite("hero.SUFFIX")
def build():
    global hero
    world = World(AnimationSystem(), RenderSystem("black"))
    world.camera.size, world.camera.zoom = ({SIZE}, {SIZE}), 10
    hero = world.spawn(Transform(), Sprite(HERO["run"][0]), Animation(HERO["run"]))
    return world
"""


def save(game, *colors, first=1, milliseconds=1000):
    images = [np.full((8, 8, 4), (*color, 255)) for color in colors]
    parts = images, [milliseconds] * len(images), [("run", first, len(images) - 1, 0, 0)]
    (game.folder / "hero.aseprite").write_bytes(flipbook(*parts))
    export(game.folder, *parts)


def middle(world):
    return tuple(picture(world)[SIZE // 2, SIZE // 2])


@pytest.mark.parametrize("suffix", ["aseprite", "json"])
@pytest.mark.slow
def test_frames_are_repainted_and_play_takes_new_tags(game, suffix):
    save(game, RED, GREEN)
    world = game.start(GAME.replace("SUFFIX", suffix))
    assert middle(world) == GREEN
    save(game, RED, BLUE)
    assert game.reload().restart == []
    game.step()
    assert middle(world) == BLUE
    save(game, GREEN, first=0, milliseconds=40)
    assert game.reload().restart == [f"The tags or durations of hero.{suffix} have changed"]
    world.get(game.module.hero, Animation).play(game.module.HERO["run"])
    game.step()
    assert (middle(world), [*game.module.HERO["run"].durations]) == (GREEN, [0.04])


def test_a_sheets_image_is_followed_by_itself(game):
    save(game, RED, GREEN)
    world = game.start(GAME.replace("SUFFIX", "json"))
    Image.new("RGB", (18, 8), BLUE).save(game.folder / "hero.png")
    assert game.reload()
    assert middle(world) == BLUE


@pytest.mark.slow
def test_a_damaged_save_keeps_the_old_frames_until_it_is_mended(game):
    save(game, RED, GREEN)
    world = game.start(GAME.replace("SUFFIX", "aseprite"))
    path = game.folder / "hero.aseprite"
    path.write_bytes(path.read_bytes()[:-9])
    assert game.reload() is None
    assert middle(world) == GREEN
    save(game, RED, BLUE)
    assert game.reload()
    assert middle(world) == BLUE


def test_a_level_follows_its_aseprite_tileset(game):
    save(game, RED, GREEN)
    tmx(game.folder, tileset().replace("sheet.png", "hero.aseprite"), layer("1"), size=(1, 1))
    world = game.start("def build(): load_level(world := World(), 'map.tmx'); return world")
    save(game, BLUE, GREEN)
    assert game.reload()
    [(_, grid)] = world.query(TileGrid)
    assert grid.type_of(1).image.picture.pixels[:3] == bytes(BLUE)
