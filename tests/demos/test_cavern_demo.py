"""The cavern, played with no window and in one."""

import numpy as np
import pytest
from desktop import playing

from carom import RenderSystem, Sprite, TileGrid, Transform, Velocity
from carom.demos import cavern

pytestmark = pytest.mark.slow


def walk_and_dig(world, key, swings):
    world.input.press(key)
    for _ in range(swings):
        world.step(20)
        world.input.press("space")
        world.step()
        world.input.release("space")
    world.input.release(key)


def test_digging_into_a_sealed_room_lets_its_light_out():
    with cavern.build() as world:
        for entity, _ in list(world.query(cavern.Slime)):
            world.despawn(entity)
        miner = world.system(cavern.Miner)
        world.get(miner.hero, Transform).position = 8.5 * cavern.CELL, 9.5 * cavern.CELL
        world.get(miner.torch, cavern.Light).radius = 0

        def green_by_the_hero():
            x, y = world.camera.to_screen((8.5 * cavern.CELL, 9.5 * cavern.CELL))
            return world.system(RenderSystem).image().getpixel((x - 6, 180 - y + 4))[1]

        world.step(2)
        sealed = green_by_the_hero()
        walk_and_dig(world, "left", 2)
        world.step(60)
        assert cavern.report(world) == "Cells dug: 2"
        assert green_by_the_hero() > 1.5 * sealed


def test_the_outer_wall_cannot_be_dug():
    with cavern.build() as world:
        walk_and_dig(world, "down", 16)
        miner = world.system(cavern.Miner)
        assert world.get(miner.cave, TileGrid)[:, 0].all()
        assert world.get(miner.hero, Transform).y == pytest.approx(cavern.CELL + 5, abs=0.5)


def test_a_slime_that_is_struck_flashes_and_flies_off():
    with cavern.build() as world:
        slime, _, pose = next(iter(world.query(cavern.Slime, Transform)))
        pose.position = world.get(world.system(cavern.Miner).hero, Transform).position + (12, 0)
        world.input.press("space")
        world.step(3)
        assert world.get(slime, Sprite).flash.a > 150
        assert world.get(slime, Velocity).linear.x > cavern.KNOCK / 2
        world.step(20)
        assert world.get(slime, Sprite).flash.a == 0


def test_the_miner_walks_to_the_green_room_in_a_window():
    with playing("-m", "carom", "demo", "cavern") as window:

        def green_column():
            """Where the picture is greenest, from 0 at its left to 1."""
            red, green, blue = np.asarray(window.picture(), int).T
            return (green - np.maximum(red, blue)).clip(0).sum(axis=1).argmax() / len(red)

        window.until(lambda: 0 < green_column() < 0.12)
        window.hold("Left", lambda: 0.2 < green_column() < 0.5)
        assert window.quit() == 0
