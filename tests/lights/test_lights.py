"""What lights add to a picture, against closed forms."""

import pickle
import warnings

import numpy as np
import pytest
from lighting import PIXELS, at, dark, eased, even
from pictures import BOX, frame, picture, staged

from carom import (  # isort: skip
    BadValueError, ChildOf, Fill, Hidden, Light, Local, Occluder, Picture, RenderSystem, Sprite,
    TileGrid, TimerSystem, Transform, Tween, World,
)  # fmt: skip


def distance_from(point):
    return np.linalg.norm(PIXELS - point, axis=2)


def assert_shows(world, light, where=...):
    """To within the rounding of a half float and of a byte."""
    assert abs(picture(world) - 255 * np.minimum(light, 1))[where].max() <= 1


@pytest.mark.parametrize("falloff", [0.5, 1, 1.5, 4])
def test_a_light_fades_as_its_falloff_says(falloff):
    with dark() as world:
        world.spawn(Transform((1, -2), scale=3), Light(5, falloff=falloff))
        away = distance_from((1, -2))
        assert_shows(world, ((1 - away / 5).clip(0) ** falloff)[..., None], abs(away - 5) > 0.05)


def test_with_no_falloff_a_light_is_a_disc_with_a_smooth_rim():
    with dark() as world:
        world.spawn(Transform(), even(4))
        assert_shows(world, (0.5 - (distance_from((0, 0)) - 4) * 10).clip(0, 1)[..., None])


def test_colours_add_to_the_ambient_and_multiply_the_scene():
    with dark(ambient=(20, 40, 60)) as world:
        world.system(RenderSystem).background = 200, 100, 150
        world.spawn(Transform((-2, 0)), Light(9, (255, 128, 0), intensity=3, falloff=1))
        world.spawn(Transform((3, 1)), Light(6, (0, 50, 255, 102), falloff=1))
        light = np.array([20.0, 40, 60])
        light = light + (1 - distance_from((-2, 0)) / 9).clip(0)[..., None] * (765, 384, 0)
        light = light + (1 - distance_from((3, 1)) / 6).clip(0)[..., None] * (0, 20, 102)
        assert_shows(world, light / 255 * (200, 100, 150) / 255)


@pytest.mark.parametrize(
    ("pose", "direction", "aim"),
    [
        (Transform(), 0, 0),
        (Transform(angle=1), 2, 3),
        (Transform(scale=(-1, 1)), 0.5, np.pi - 0.5),
        (Transform((-40, -30)), 0.6, 0.6),
    ],
)
@pytest.mark.parametrize(("spread", "feather"), [(0.3, 1), (1.5, 0.5), (6, 0.2)])
@pytest.mark.slow
def test_a_cone_turns_and_mirrors_with_its_entity(pose, direction, aim, spread, feather):
    with dark() as world:
        world.spawn(pose, even(direction=direction, spread=spread, feather=feather))
        x, y = (PIXELS - pose.position).transpose(2, 0, 1)
        off = abs(np.angle((x + 1j * y) * np.exp(-1j * aim)))
        expected = eased((spread / 2 - off) / (spread / 2 * feather))
        assert_shows(world, expected[..., None], np.hypot(x, y) > 1)


@pytest.mark.parametrize(
    ("pose", "flip", "tilt"),
    [
        (Transform(), False, (0.6, 0.2)),
        (Transform(), True, (-0.6, 0.2)),
        (Transform(angle=np.pi / 2), False, (-0.2, 0.6)),
    ],
)
@pytest.mark.parametrize("spot", [(2, -1), (-50, 20)])
def test_a_normal_map_shades_by_the_cosine_and_turns_with_its_sprite(pose, flip, tilt, spot):
    normals = np.full((4, 4, 3), (204, 153, 255), np.uint8)  # 0.6 to the right, and 0.2 up
    slope = Picture.of(np.full((4, 4, 3), 255, np.uint8), normals=normals)
    with dark() as world:
        world.spawn(pose, Sprite(slope, 20, flip_x=flip))
        world.spawn(Transform(spot), even(intensity=0.4, height=3))
        to_light = np.dstack((spot - PIXELS, np.full(PIXELS.shape[:2], 3)))
        to_light /= np.linalg.norm(to_light, axis=2, keepdims=True)
        cosine = to_light @ (*tilt, np.sqrt(0.6))
        assert_shows(world, 0.4 * (1 + cosine - to_light[..., 2])[..., None])


@pytest.mark.parametrize(("glow", "red"), [(0, 40), (0.5, 120), (1, 200)])
def test_what_glows_keeps_its_colour_in_the_dark(glow, red):
    with dark(ambient=(51, 51, 51)) as world:
        world.spawn(Transform(), Sprite(np.full((2, 2), 200, np.uint8), 4, glow=glow))
        pixels = picture(world)
    assert (at(pixels, 0, 0), at(pixels, 4, 0)) == (red, 51)


@pytest.mark.slow
def test_thousands_of_shadowed_lights_all_reach_one_spot():
    """They need several batches of shadow maps. Each adds a power of two, which sums exactly."""
    with dark() as world:
        world.spawn(Transform((3, 0)), BOX, Occluder())
        for color, count in (("red", 2000), ("lime", 1500), ("blue", 1000)):
            world.spawn_many(count, Transform(), even(color=color, intensity=2**-11))
        pixels = picture(world, (24, 24))
    assert pixels[5, 5].tolist() == [round(255 * count / 2048) for count in (2000, 1500, 1000)]
    assert pixels[22, 12].tolist() == [0, 0, 0]


def test_lights_that_sum_past_a_half_float_leave_black_black():
    with dark() as world:
        world.spawn(Transform(), BOX, Fill("#ff0000"))
        world.spawn_many(1000, Transform(), even(intensity=100))
        assert picture(world, (12, 12))[6, 6].tolist() == [255, 0, 0]


@pytest.mark.parametrize("zoom", [1e-4, 10, 1e5])
@pytest.mark.parametrize(("radius", "red"), [(0, 30), (1e-9, 30), (1e9, 255)])
def test_tiny_lights_add_nothing_and_huge_ones_fill_the_view(zoom, radius, red):
    with dark(ambient=(30, 0, 0)) as world:
        world.camera.zoom = zoom
        world.spawn(Transform((-9e8, 0)), TileGrid(np.ones((2, 2))), Occluder())
        world.spawn(Transform(), Light(radius, softness=1e9, penetration=1e9, height=0))
        assert (picture(world)[..., 0] == red).all()


def test_lights_are_batched_tweened_carried_and_hidden():
    with dark(TimerSystem()) as world:
        bearer = world.spawn(Transform((3, 0)))
        torch = world.spawn(Local(), ChildOf(bearer, (0, 2)), even(1))
        assert (at(picture(world), 3, 2), at(picture(world), 3, 0)) == (255, 0)
        with world.batch(Light) as (light,):
            light.intensity = 0.4
        assert at(picture(world), 3, 2) == 102
        world.add(torch, Tween(Light, "radius", 3, 0.1))
        world.step(10)
        assert at(picture(world), 3, 0) == 102
        world.add(bearer, Hidden())
        assert picture(world).max() == 0


def test_the_defaults_follow_the_size_of_a_metre():
    pictures = []
    for metre in (1, 64):
        with World(RenderSystem("white", ambient="black"), units_per_metre=metre) as world:
            world.camera.size = 160, 120
            world.spawn(Transform((metre, 0), 0.3, metre / 4), BOX, Occluder())
            world.spawn(Transform(), light := Light(3 * metre))
            assert (light.softness, light.penetration) == (0.4 * metre, 0.75 * metre)
            pictures.append(picture(world))
    assert abs(pictures[0] - pictures[1]).max() <= 1


@pytest.mark.parametrize(
    "bad",
    [{"radius": -1}, {"radius": np.nan}, {"intensity": 1e6}, {"spread": 7}, {"softness": -1}],
)
def test_a_bad_value_is_refused_by_name(bad):
    with pytest.raises(BadValueError, match=f"Light.{next(iter(bad))}"):
        Light(**{"radius": 1} | bad)


def test_drawing_changes_no_state_and_a_copy_or_a_save_looks_the_same(tmp_path):
    with dark() as world, dark() as later:
        world.spawn(Transform((1, 1)), BOX, Occluder())
        world.spawn(Transform((-3, -3)), TileGrid(np.eye(3)), Occluder())
        world.spawn(Transform((-2.5, -2.5)), Light(9, "gold", spread=4, height=2))  # in a tile
        before, pixels = world.state_hash(), picture(world)
        frame(world, 0.5)
        assert world.state_hash() == before
        world.save(tmp_path / "lit.save")
        later.load(tmp_path / "lit.save")
        with pickle.loads(pickle.dumps(world)) as twin:
            assert pixels.max() > 100
            assert (picture(later) == pixels).all()
            assert (picture(twin) == pixels).all()


def test_a_light_with_no_ambient_warns_once():
    with staged(RenderSystem()) as world:
        world.spawn(Transform(), Light(3))
        with pytest.warns(UserWarning, match="Entity 1's Light does nothing.*ambient=") as caught:  # noqa: PT031
            picture(world)
            world.step(2)
        assert len(caught) == 1


def test_neither_a_server_nor_a_game_that_ends_its_night_is_warned():
    with World() as server, dark() as game, warnings.catch_warnings(action="error"):
        for world in (server, game):
            world.spawn(Transform(), Light(3))
            world.step()
        game.system(RenderSystem).ambient = None
        game.step()
        assert picture(game).min() == 255
