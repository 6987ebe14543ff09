"""Following and shaking."""

import math
import pickle

import numpy as np
import pytest

from carom import (
    CameraFollow,
    CameraTarget,
    CaromError,
    ConvexShape,
    Fill,
    RenderSystem,
    Transform,
    Velocity,
    World,
)


def following(*settings, dt=1 / 60, **options):
    """A view of 32 x 18 units, on a target at the origin."""
    world, place = World(CameraFollow(*settings, **options), dt=dt), Transform()
    world.spawn(place, CameraTarget())
    world.step()
    return world, place


@pytest.mark.parametrize("rate", [30, 60, 240])
def test_smoothing_is_the_same_at_any_step_length(rate):
    world, place = following(0.5, dt=1 / rate)
    place.x = 10
    world.step(rate)
    assert world.camera.center == pytest.approx((10 * (1 - math.exp(-2)), 0))


def test_it_snaps_at_first_and_when_told_and_stays_when_the_target_goes():
    world, place = World(CameraFollow()), Transform((50, 5))
    entity = world.spawn(place, CameraTarget((0, 2)))
    world.step()
    assert world.camera.center == (50, 7)
    place.x = -80
    world.system(CameraFollow).snap()
    world.step()
    world.despawn(entity)
    world.step()
    assert world.camera.center == (-80, 7)


def test_the_dead_zone_holds_the_camera_still():
    world, place = following(0, dead_zone=(4, 2))
    place.position = (1.9, -3)
    world.step()
    assert world.camera.center == (0, -2)


def test_it_looks_ahead_and_between_targets():
    world, _ = following(0, look_ahead=0.5)
    world.spawn(Transform((1, 0)), CameraTarget())
    world.spawn(Transform((6, 2)), Velocity((8, 0)), CameraTarget())
    world.step()
    assert world.camera.center == (5, 1)


def test_the_view_keeps_inside_the_bounds_and_is_centred_where_they_are_too_small():
    world, place = following(bounds=((100, 10), (0, 0)))
    assert world.camera.center == (16, 5)
    place.x = 500
    for _ in range(200):
        world.step()
        assert world.camera.bounds[1].x <= 100
    assert world.camera.center == pytest.approx((84, 5))


@pytest.mark.parametrize(
    "make",
    [
        lambda: CameraFollow(-1),
        lambda: CameraFollow(bounds=(0, 0, 9, 9)),
        lambda: CameraFollow(bounds=[(0, 0)]),
        lambda: CameraFollow(dead_zone=(-1, 0)),
        lambda: World().camera.shake(math.nan),
    ],
)
def test_bad_values_are_refused(make):
    with pytest.raises(CaromError):
        make()


def test_following_carries_on_in_a_pickle_and_after_a_load(tmp_path):
    world, place = following(0.5, bounds=((-50, -50), (50, 50)))
    place.x = 10
    world.step(30)
    world.save(tmp_path / "game")
    copy, loaded = pickle.loads(pickle.dumps(world)), World(CameraFollow())
    copy.step(30)
    assert copy.camera.center == pytest.approx((10 * (1 - math.exp(-2)), 0))
    loaded.load(tmp_path / "game")
    loaded.step()
    assert loaded.camera.center == (10, 0)
    assert loaded.state_hash() == (world.step() or world.state_hash())


@pytest.mark.slow
def test_a_shake_moves_the_picture_and_nothing_else():
    world = World(RenderSystem("black"))
    world.camera.size = (200, 200)
    world.spawn(Transform(), ConvexShape.box(1, 1), Fill("white"))
    world.input.move_mouse((140, 100))
    chance = world.random.getstate()
    world.camera.shake(20, 0.25)
    world.camera.shake(1, 5)  # too weak to take over
    offsets = []
    for _ in range(16):
        world.step()
        lit = np.argwhere(np.array(world.system(RenderSystem).image())[..., 0] > 127)
        offsets.append(np.abs(lit.mean(axis=0) - 99.5).max())
        assert (world.input.mouse, world.camera.center) == ((1, 0), (0, 0))
    assert 8 < max(offsets) <= 20
    assert offsets[-1] == 0
    assert world.random.getstate() == chance
