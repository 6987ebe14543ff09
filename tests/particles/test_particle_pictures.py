"""Particles as pictures. Where a texel lands is worked out from the angle alone."""

import io
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from save_files import SaveFile, sealed

from carom import (
    BadTypeError,
    CaromError,
    Clip,
    DynamicPicture,
    Light,
    ParticleEmitter,
    ParticlePicture,
    ParticleSystem,
    Picture,
    RenderSystem,
    Transform,
    World,
)
from carom.systems.particles.system import pictures_of

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
FLAG = np.array([[RED, GREEN], [BLUE, WHITE]])


def plain(*colors):
    return [np.array([[color]]) for color in colors]


def staged(background="black", **options):
    world = World(ParticleSystem(), RenderSystem(background, **options))
    world.camera.size, world.camera.zoom = (100, 100), 10
    return world


def steady(size=4, speed=0, **settings):
    usual = {"variation": 0, "spread": 0, "lifetime": 2, "end_color": "white"}
    return ParticleEmitter(size, speed, **usual | settings)


def burst(world, picture, count=1, at=(0, 0), **settings):
    world.system(ParticleSystem).burst(steady(**settings), count, at, picture=picture)


def colors_at(world, *points):
    image = world.system(RenderSystem).image()
    return [image.getpixel((int(50 + 10 * x), int(50 - 10 * y)))[:3] for x, y in points]


def has_flag_at(world, angle, center=0j):
    spots = [center + each * np.exp(1j * angle) for each in (-1 + 1j, 1 + 1j, -1 - 1j, 1 - 1j)]
    spots += [center + 2.3 * np.exp(1j * angle)]
    found = colors_at(world, *((each.real, each.imag) for each in spots))
    return found == [RED, GREEN, BLUE, WHITE, BLACK]


def test_a_picture_is_size_high_and_keeps_its_shape_and_takes_the_colour():
    world = staged()
    burst(world, ParticlePicture(np.ones((2, 6))), size=2, color="red", end_color="red")
    pixels = np.asarray(world.system(RenderSystem).image())[..., :3]
    assert (pixels[40:60, 20:80] == RED).all()
    assert pixels.sum() == 255 * 20 * 60


def test_it_spins_from_its_angle():
    world = staged()
    burst(world, ParticlePicture(FLAG), angle=0.3, spin=-2)
    assert has_flag_at(world, 0.3)
    world.step(45)
    assert has_flag_at(world, 0.3 - 1.5)


@pytest.mark.parametrize(("scale", "expected"), [((1, 1), 2), ((-1, 1), 0)])
def test_its_angle_turns_and_mirrors_with_the_entity(scale, expected):
    world = staged()
    pose = Transform((0, 0), 1, scale)
    entity = world.spawn(pose, steady(rate=60, angle=0.5, spin=1), ParticlePicture(FLAG))
    world.step()
    world.despawn(entity)
    world.step(30)
    assert has_flag_at(world, expected)


def test_an_aligned_one_faces_the_way_that_it_moves():
    world = staged()
    burst(world, ParticlePicture(FLAG), speed=1, direction=0, gravity=(0, -2), align=True)
    world.step(60)
    assert has_flag_at(world, math.atan2(-2, 1), center=1 - 1j)


def test_spreads_are_even_and_move_no_particle():
    worlds = staged(), staged()
    settings = {"radius": 3, "angle": 1, "angle_spread": 2, "spin": -5, "spin_spread": 4}
    for world, picture in zip(worlds, (None, ParticlePicture(FLAG)), strict=True):
        burst(world, picture, 4000, **settings)
    discs, flags = (each.system(ParticleSystem).capture_state()["particles"] for each in worlds)
    assert np.array_equal(discs["position"], flags["position"])
    assert np.percentile(flags["angle"], [0, 25, 100]) == pytest.approx([0, 0.5, 2], abs=0.05)
    assert np.percentile(flags["spin"], [0, 25, 100]) == pytest.approx([-7, -6, -3], abs=0.1)


def test_each_takes_one_of_several_images_and_keeps_it():
    world, places = staged(), [(x + 0.5, y + 0.5) for x in range(-5, 5) for y in range(-5, 5)]
    for place in places:
        burst(world, ParticlePicture(plain(RED, GREEN)), at=place, size=1)
    found = colors_at(world, *places)
    assert 35 < found.count(RED) == 100 - found.count(GREEN) < 65
    world.step(100)
    assert colors_at(world, *places) == found


def test_an_animated_one_shares_its_life_out_by_duration():
    world, shown = staged(), []
    burst(world, ParticlePicture(Clip(plain(RED, GREEN, BLUE), [0.1, 0.2, 0.1]), animated=True))
    for steps in 28, 4, 56, 4, 27, 1:
        world.step(steps)
        shown += colors_at(world, (0, 0))
    assert shown == [RED, GREEN, GREEN, BLUE, BLUE, BLACK]


def test_discs_and_pictures_of_any_size_cover_one_another_in_order():
    world, huge = staged(), np.full((1, 1100, 3), BLUE)
    burst(world, ParticlePicture(plain(RED)), size=8)
    burst(world, ParticlePicture(huge), size=6)
    burst(world, None, size=4)
    burst(world, ParticlePicture(plain(GREEN)), size=2)
    found = colors_at(world, (0, 3.5), (0, 2.5), (1.8, 1.8), (0, 1.5), (0, 0))
    assert found == [RED, BLUE, BLUE, WHITE, GREEN]


def test_smooth_blends_texels_and_glow_adds():
    world = staged((0, 0, 100))
    burst(world, ParticlePicture(np.array([[RED, GREEN]]), smooth=True), glow=1)
    assert colors_at(world, (-1, 0))[0] == pytest.approx((255 * 0.7375, 255 * 0.2625, 100), abs=1.5)


def test_a_dynamic_picture_is_followed():
    world, picture = staged(), DynamicPicture(FLAG)
    burst(world, ParticlePicture(picture))
    assert has_flag_at(world, 0)
    picture.update(np.rot90(FLAG))
    assert has_flag_at(world, math.pi / 2)


@pytest.mark.parametrize("picture", [None, ParticlePicture(plain(WHITE))])
def test_in_the_dark_only_glowing_ones_show(picture):
    world = staged(ambient="black")
    burst(world, picture, at=(-2, 0), size=2)
    burst(world, picture, at=(2, 0), size=2, glow=1)
    assert colors_at(world, (-2, 0), (2, 0)) == [BLACK, WHITE]


def test_a_normal_map_turns_with_its_particle():
    facing_right = Picture.of(*plain(WHITE), normals=np.array([[(240, 128, 180)]]))
    world = staged(ambient="black")
    world.spawn(Transform((0, 0)), Light(20))
    burst(world, ParticlePicture(facing_right), at=(0, -4), size=1, angle=math.pi / 2)
    burst(world, ParticlePicture(facing_right), at=(0, 4), size=1, angle=math.pi / 2)
    towards, away = colors_at(world, (0, -4), (0, 4))
    assert towards[0] > away[0] + 50


@pytest.mark.slow
def test_particles_keep_the_picture_of_their_birth_and_then_it_is_forgotten():
    world = staged()
    entity = world.spawn(Transform(), steady(1, 6, rate=60, direction=0, lifetime=0.75))
    for images in plain(RED), None, plain(BLUE):
        world.add(entity, ParticlePicture(images)) if images else world.remove(
            entity, ParticlePicture
        )
        world.step(15)
    assert colors_at(world, (4, 0), (2.5, 0), (1, 0)) == [RED, WHITE, BLUE]
    for step in range(200):
        world.add(entity, ParticlePicture(plain((step, 0, 0))))
        world.step()
    assert len(pictures_of(world.system(ParticleSystem))) == 45
    assert colors_at(world, (0, 0)) == [(199, 0, 0)]


@pytest.mark.slow
def test_pictures_and_spin_survive_snapshots_saves_and_pickling():
    def play(world):
        world.despawn(first)
        world.spawn(Transform(), ParticleEmitter(1, 2), ParticlePicture(plain(GREEN)))
        world.step(50)
        return world.state_hash(), world.system(RenderSystem).image().tobytes()

    world, loaded = staged(), staged()
    emitter = ParticleEmitter(0.8, 3, rate=77, spin=2, spin_spread=9, angle_spread=6)
    first = world.spawn(Transform(), emitter, ParticlePicture(FLAG))
    world.spawn(Transform((1, 1)), emitter, ParticlePicture(plain(RED, BLUE)))
    burst(world, ParticlePicture(plain(GREEN)), 5, size=1, speed=2, spread=6, lifetime=0.6)
    world.step(20)
    snapshot, twin = world.snapshot(), pickle.loads(pickle.dumps(world))
    world.save(file := io.BytesIO())
    file.seek(0)
    loaded.load(file)
    expected = play(world)
    world.restore(snapshot)
    assert [play(each) for each in (world, twin, loaded)] == [expected] * 3


def test_a_save_from_before_pictures_goes_on_as_it_did():
    """The release that wrote it then had these 30 steps end at this mean position."""
    world = World(ParticleSystem())
    world.load(Path(__file__).parents[1] / "data" / "version_1_particles.save")
    world.step(30)
    assert world.system(ParticleSystem).positions.mean(axis=0).tolist() == [
        0.601495217037139,
        2.646527248138682,
    ]


def test_bad_input_is_refused():
    world = World(ParticleSystem())
    with pytest.raises(BadTypeError, match=r"ParticlePicture\('leaf.png'\)"):
        burst(world, "leaf.png")
    for attempt in lambda: ParticlePicture([]), lambda: steady(spin=math.inf):
        with pytest.raises(CaromError, match=r"frames|spin"):
            attempt()


def test_a_save_with_other_pictures_is_refused_or_shows_discs(tmp_path):
    world = staged()
    burst(world, ParticlePicture(FLAG))
    world.save(path := tmp_path / "flags")
    file = SaveFile(path)
    saved = file.document["systems"]["ParticleSystem"]["saved"]
    saved["_shown"] = "leaf.png"
    path.write_bytes(sealed(file.body()))
    with pytest.raises(CaromError, match="a particle's picture"):
        world.load(path)
    assert has_flag_at(world, 0)
    del saved["_shown"]
    path.write_bytes(sealed(file.body()))
    (later := staged()).load(path)
    assert colors_at(later, (-1, 1)) == [WHITE]
