"""What jumps is not seen on the way."""

import numpy as np
import pytest
from pictures import BOX, centroid, frame, staged
from PIL import Image

from carom import (
    CameraFollow,
    CameraTarget,
    CaromError,
    ChildOf,
    Fill,
    ParticleEmitter,
    ParticleSystem,
    RenderSystem,
    Sprite,
    Transform,
    World,
)  # fmt: skip

RED = Image.new("RGB", (2, 2), "red")


@pytest.fixture
def world():
    with staged(RenderSystem("black")) as world:
        yield world


@pytest.mark.parametrize("renderer_first", [False, True])
def test_a_teleported_entity_and_its_child_are_not_seen_on_the_way(renderer_first):
    def jump(world, dt):
        world.get(1, Transform).x += 8 if world.steps == 0 else -2
        world.teleport(np.array([1] if world.steps == 0 else [], int))

    systems = [jump, RenderSystem("black")]
    world = staged(*(systems[::-1] if renderer_first else systems))
    world.spawn(ChildOf(world.spawn(Transform((-4, 1)), Sprite(RED)), (0, -2)), BOX, Fill("red"))
    frame(world, 1)
    for halfway in (4, 3):
        world.step()
        assert centroid(frame(world, 0.5)) == pytest.approx((halfway, 0), abs=0.01)


def test_a_camera_that_snaps_after_a_teleport_keeps_its_target_in_the_middle():
    world = staged(follow := CameraFollow(), RenderSystem("black"))
    hero = world.spawn(Transform(), Sprite(RED), CameraTarget())
    world.step()
    frame(world, 1)
    world.get(hero, Transform).x = 8
    world.teleport(hero)
    follow.snap()
    world.step()
    assert centroid(frame(world, 0.5)) == pytest.approx((0, 0), abs=0.01)


def test_a_teleport_leaves_no_particles_on_the_way_even_across_a_save(tmp_path):
    world = World(ParticleSystem())
    ship = world.spawn(Transform((-9, 0)))
    world.spawn(ChildOf(ship), ParticleEmitter(1, 0, rate=600))
    world.step()
    world.get(ship, Transform).x = 9
    world.teleport(ship)
    world.save(tmp_path / "game.save")
    loaded = World(ParticleSystem())
    loaded.load(tmp_path / "game.save")
    for each in (world, loaded):
        each.step()
        assert each.system(ParticleSystem).positions[:, 0].tolist() == [-9] * 10 + [9] * 10
        each.get(ship, Transform).x = 19
        each.step()
        assert each.system(ParticleSystem).positions[20:, 0] == pytest.approx(range(10, 20))


@pytest.mark.parametrize("bad", [7, [1, 7], np.array([True]), 1.0, None, "1", np.array(7)])
def test_teleport_takes_only_living_ids(world, bad):
    world.spawn(Transform())
    with pytest.raises(CaromError):
        world.teleport(bad)
