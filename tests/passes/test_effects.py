"""Effects over the whole picture."""

import copy
import itertools
import pickle

import numpy as np
import pytest
from PIL import Image

from carom import (
    Bloom,
    CaromError,
    ConvexShape,
    Effect,
    Fill,
    RenderSystem,
    Scenes,
    Sprite,
    Transform,
    Vignette,
)
from carom.engine.assets.watching import FileWatcher
from tests.support.pictures import SIZE, picture, staged


def effect(body, declarations="", **uniforms):
    return Effect(f"{declarations}\nvec4 effect(vec4 color, vec2 uv) {{ {body} }}", **uniforms)


def scene(*effects, color="white", background="black", **settings):
    world = staged(RenderSystem(background, effects=effects, **settings))
    world.spawn(Transform((1, 0)), ConvexShape.box(0.8, 0.8), Fill(color))
    return world


INVERT = effect("return vec4(1.0 - color.rgb, 1.0);")
HALVE = effect("return vec4(color.rgb * 0.4, 1.0);")


def test_effects_run_in_order():
    plain = picture(scene())
    assert (picture(scene(INVERT, HALVE)) == np.round((255 - plain) * 0.4)).all()
    assert (picture(scene(HALVE, INVERT, INVERT, INVERT)) == 255 - np.round(plain * 0.4)).all()


def test_an_effect_reads_anywhere_in_the_picture():
    mirror = effect("return picture(vec2(1.0 - uv.x, uv.y + 3.0 / resolution.y));")
    assert (picture(scene(mirror)) == np.roll(picture(scene())[::-1], -3, axis=1)).all()


def test_an_effect_keeps_inside_a_letterbox():
    world = scene(effect("return vec4(uv, resolution.y / 255.0, 1.0);"))
    world.camera.frame((0, 0), (2, 1), clip=True)
    pixels = picture(world)
    assert not pixels[:, :30].any()
    assert pixels[0, 30].tolist() == [round(255 * 0.5 / 120), round(255 * 0.5 / 60), 60]


def test_with_pixel_art_an_effect_runs_at_full_size_and_knows_the_resolution():
    lines = effect("return vec4(fract(uv.y * resolution.y), 0, 0, 1);", "uniform vec2 resolution;")
    column = picture(scene(lines, resolution=(10, 10)), (40, 40))[0, :, 0]
    assert column.tolist() == [32, 96, 159, 223] * 10


def test_what_is_pinned_is_spared():
    world = scene(INVERT)
    world.spawn(Sprite(Image.new("RGB", (4, 4), "red"), screen="bottom-left", layer=-5))
    assert picture(world)[[0, 4], 0].tolist() == [[255, 0, 0], [255, 255, 255]]


def test_a_scene_beneath_shows_through_and_is_spared():
    swap = effect("return color.gbra;")
    with Scenes(scene(background="blue")) as scenes:
        scenes.push(scene(swap, color="#ff000080", background="transparent"))
        image = scenes.image()
    assert (image.getpixel((0, 0)), image.getpixel((70, 60))) == ((0, 0, 255), (127, 127, 255))


def test_every_kind_of_uniform_and_the_time_reach_the_shader():
    own = effect(
        "return on ? vec4(source + float(count) / 255.0, density.y * tint.g, time * more.w, 1.0) "
        ": vec4(0.0, 0.0, 0.0, 1.0);",
        "uniform float source, unused; uniform int count; uniform bool on; uniform vec2 density;"
        "uniform vec3 tint; uniform vec4 more;",
        source=0.2, count=9, density=(0, 0.5), tint="#00c800", more=(0, 0, 0, 0.4),
    )  # fmt: skip
    world = scene(own)
    world.step(30)
    assert not picture(world).any()
    own.on = True
    assert picture(world)[0, 0].tolist() == [60, 100, 51]
    assert (own.count, own.unused) == (9, 0)


def test_effects_with_one_source_keep_their_own_uniforms():
    def add(**uniforms):
        return effect("return color + more;", "uniform vec4 more;", **uniforms)

    assert picture(scene(add(more=(0.2, 0, 0, 0)), add()))[0, 0].tolist() == [51, 0, 0]


def test_what_is_not_a_number_or_is_transparent_shows_the_background():
    broken = effect("return vec4(sqrt(below));", "uniform float below;", below=-1)
    assert (picture(scene(broken, background="blue")) == (0, 0, 255)).all()


@pytest.mark.parametrize(
    "uniforms",
    [{"amont": 1}, {"amount": "red"}, {"amount": np.nan}, {"amount": (1, 2)}, {"time": 1}],
)
def test_a_bad_uniform_is_refused_at_once(uniforms):
    ((name, value),) = uniforms.items()
    with pytest.raises(CaromError, match=name):
        effect("return color * amount;", "uniform float amount;", **uniforms)
    own = effect("return color * amount;", "uniform float amount;", amount=2)
    with pytest.raises(CaromError, match=name):
        setattr(own, name, value)
    assert own.amount == 2


def test_a_compile_error_names_the_games_own_line_and_drawing_recovers():
    source = "// mine\n\nvec4 effect(vec4 color, vec2 uv) {\n    return colour;\n}"
    world = scene(Effect(source))
    for _ in range(2):
        with pytest.raises(CaromError, match=r"line 4: .*colour.*\n +return colour;"):
            picture(world)
    world.system(RenderSystem).effects = [INVERT]
    assert (picture(world) == 255 - picture(scene())).all()


@pytest.mark.parametrize("source", ["void main() {}", "float effect(float x) { return x; }"])
def test_a_shader_without_the_function_is_told_what_to_define(source):
    with pytest.raises(CaromError, match=r"vec4 effect\(vec4 color, vec2 uv\)"):
        picture(scene(Effect(source)))


def test_a_saved_file_is_compiled_again(tmp_path):
    path = tmp_path / "own.glsl"

    def save(result):
        path.write_text(f"uniform float x;\nvec4 effect(vec4 c, vec2 uv) {{\nreturn {result};\n}}")
        for _ in range(2):
            for action in itertools.chain(*watcher.poll().values()):
                action()

    watcher = FileWatcher()
    try:
        save("vec4(x, 0, 0, 1)")
        world = scene(Effect(path, x=1))
        assert picture(world)[0, 0].tolist() == [255, 0, 0]
        save("oops")
        with pytest.raises(CaromError, match=r"own\.glsl, line 3"):
            picture(world)
        save("vec4(0, x, 0, 1)")
        assert picture(world)[0, 0].tolist() == [0, 255, 0]
    finally:
        watcher.close()


def test_a_vignette_follows_its_formula():
    world = staged(RenderSystem("white", effects=[Vignette(0.8, "red", radius=0.25)]))
    x, y = (np.indices((SIZE, SIZE // 2)) + 0.5) / [[[SIZE / 2]], [[SIZE / 4]]] - 1
    way = ((np.hypot(x, y) / np.sqrt(2) - 0.25) / 0.75).clip(0, 1)
    pixels = picture(world, (SIZE, SIZE // 2))
    assert (pixels[..., 0] == 255).all()
    assert np.abs(pixels[..., 1] - 255 * (1 - 0.8 * way**2 * (3 - 2 * way))).max() <= 1


def test_bloom_leaves_alone_what_is_under_the_threshold():
    assert (picture(scene(Bloom(5), color="gray")) == picture(scene(color="gray"))).all()


@pytest.mark.parametrize("size", [(120, 120), (241, 241)])
def test_bloom_spreads_as_much_light_as_it_is_given_about_its_source(size):
    """The box is dim, so that adding to it clips nothing."""
    dim = {"color": (100, 0, 0)}
    plain = picture(scene(**dim), size)
    added = (picture(scene(Bloom(threshold=0), **dim), size) - plain)[..., 0]
    assert added.sum() / plain.sum() == pytest.approx(1, abs=0.05)
    middle = ((np.indices(size) + 0.5) * added).sum((1, 2)) / added.sum() * SIZE / size[0]
    assert middle == pytest.approx((70, 60), abs=0.5)


def test_the_reach_of_bloom_grows_with_its_radius_and_not_with_the_window():
    def reach(radius, side):
        light = picture(scene(Bloom(4, radius=radius)), (side, side))[side * 7 // 12, :, 0]
        return (light > 10).sum() / side

    assert reach(0.05, 120) < reach(0.1, 120) < reach(0.15, 120) < reach(0.3, 120)
    assert reach(0.2, 120) == pytest.approx(reach(0.2, 400), rel=0.1)


@pytest.mark.parametrize("radius", [0, 1])
def test_effects_work_on_a_picture_of_one_pixel(radius):
    world = scene(Bloom(0, radius=radius), Vignette(radius=radius), INVERT)
    world.camera.center = (1e4, 0)
    assert picture(world, (1, 1)).tolist() == [[[255, 255, 255]]]


def test_effects_are_copied_with_the_world_and_are_no_part_of_its_state():
    own = effect("return color * amount;", "uniform float amount;", amount=0.5)
    world = scene(Bloom(), Vignette(), own)
    assert world.state_hash() == scene().state_hash()
    for twin in (copy.deepcopy(world), pickle.loads(pickle.dumps(world))):
        assert (picture(twin) == picture(world)).all()
        twin.system(RenderSystem).effects[2].amount = 1
        assert own.amount == 0.5


@pytest.mark.parametrize(
    "make",
    [
        lambda: Bloom(-1),
        lambda: Bloom(radius=40),
        lambda: Vignette(np.nan),
        lambda: setattr(Bloom(), "strenght", 1),
        lambda: Effect("missing.glsl"),
        lambda: RenderSystem(effects=Bloom()),
        lambda: RenderSystem(effects=[Bloom]),
        lambda: RenderSystem(effects=itertools.repeat(Bloom())),
        lambda: RenderSystem(y_sort=itertools.count()),
        lambda: RenderSystem(y_sort=[0.5]),
        lambda: RenderSystem(ambient="dusk"),
    ],
)
def test_bad_settings_are_refused(make):
    with pytest.raises(CaromError):
        make()
