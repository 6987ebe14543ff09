"""A game's own fragment shaders."""

import copy
import io
import math
import pickle

import numpy as np
import pytest
from pictures import BOX, SIZE, ZOOM, picture, staged
from PIL import Image

from carom import (
    CaromError,
    CompoundShape,
    Fill,
    Material,
    RenderSystem,
    Sprite,
    Text,
    Transform,
    World,
)
from carom.engine.assets.watching import FileWatcher
from carom.engine.graphics.quads import Quads

WHITE = Image.new("RGB", (1, 1), "white")
PAINT = "uniform vec4 ink;\nvec4 material(vec4 color, vec2 uv) { return color * ink; }"
UV = "vec4 material(vec4 color, vec2 uv) { return vec4(uv, 0.0, 1.0); }"
EVERY = """
uniform float width, scale; uniform highp int kind;  // names that carom's own shader has too
uniform bool on; uniform vec2 x; uniform vec3 origin; uniform vec4 tone; uniform float time;
#define bounds 2.0
const float density = 0.5, corner[2] = float[2](1.0, 2.0);
float rotate(float a) { return a * density * bounds; }
vec4 material(vec4 color, vec2 uv) {
    return vec4(rotate(width + scale) + x.x, on ? float(kind) / 10.0 : 0.0, origin.z + time, 1.0);
}"""


@pytest.fixture
def world():
    with staged(RenderSystem("black", y_sort={0})) as world:
        yield world


def at(pixels, x, y):
    return tuple(pixels[int(SIZE / 2 + x * ZOOM), int(SIZE / 2 + y * ZOOM)])


def test_each_entity_has_its_own_uniforms_in_one_call(world, monkeypatch):
    calls, draw = [], Quads.draw
    monkeypatch.setattr(Quads, "draw", lambda *given: (calls.append(len(given[1])), draw(*given)))
    expected, materials = {}, []
    for x, y in np.ndindex(10, 10):
        look = [Sprite(WHITE, 1)] if x % 2 else [BOX, Fill("white")]
        entity = world.spawn(Transform((x - 5, y - 5), scale=1 if x % 2 else 0.5), *look)
        expected[x - 5, y - 5] = color = (x * 20, y * 20, 7) if (x + y) % 3 else (255, 255, 255)
        if (x + y) % 3:
            materials.append(Material(PAINT, ink="#{:02x}{:02x}{:02x}".format(*color)))
            world.add(entity, materials[-1])
    world.spawn(Transform((0, 5.5)), Text("."))
    pixels = picture(world)
    assert calls == [101]
    assert {place: at(pixels, *place) for place in expected} == expected
    materials[0].ink, expected[-5, -4] = (0, 1, 0, 1), (0, 255, 0)
    world.remove(1 + 2, Material)
    expected[-5, -3] = 255, 255, 255
    pixels = picture(world)
    assert {place: at(pixels, *place) for place in expected} == expected


def test_every_type_of_uniform_arrives_whatever_it_is_called(world):
    given = {"width": 0.1, "scale": 0.1, "kind": 4, "on": True, "x": (0.2, 9), "origin": "#000033"}
    world.spawn(Transform(), Sprite(WHITE, 2), Material(EVERY, **given))
    world.step(24)
    assert at(picture(world), 0, 0) == (102, 102, 153)


@pytest.mark.parametrize("shaped", [False, True])
def test_uv_runs_across_the_whole_of_it(world, shaped):
    outline = [(-4, -2), (4, -2), (4, 2), (0, 1.5), (-4, 2)]
    look = [CompoundShape.from_outline(outline), Fill("red")] if shaped else [Sprite(WHITE, (8, 4))]
    world.spawn(Transform(), Material(UV), *look)
    pixels = picture(world)
    for x, y in ((-3, -1), (3, 1), (1, 0)):
        wanted = 255 * (x + 4.05) / 8, 255 * (y + 2.05) / 4, 0
        assert at(pixels, x, y) == pytest.approx(wanted, abs=1)


def test_the_picture_can_be_read_elsewhere_and_is_clear_beyond_its_edge(world):
    art = Image.fromarray(np.array([[(255, 0, 0), (0, 255, 0)]], np.uint8))
    shift = "vec4 material(vec4 c, vec2 uv) { return picture(uv + vec2(texel_size.x, 0.0)); }"
    world.spawn(Transform(), Sprite(art, 2), Material(shift))
    assert (at(picture(world), -1, 0), at(picture(world), 1, 0)) == ((0, 255, 0), (0, 0, 0))


def test_a_material_can_glow(world):
    world.system(RenderSystem).ambient = "black"
    half = "vec4 material(vec4 color, vec2 uv) { glow = step(0.5, uv.x); return color; }"
    world.spawn(Transform(), Sprite(WHITE, 4), Material(half))
    assert (at(picture(world), -1, 0), at(picture(world), 1, 0)) == ((0, 0, 0), (255, 255, 255))


@pytest.mark.parametrize("line", ["  return colour;", "  return color }", "  return 1.0;"])
def test_a_compile_error_names_the_games_own_line(world, tmp_path, line):
    path = tmp_path / "hit.glsl"
    path.write_text(
        f"/* a\nb */ uniform\nfloat a;\nvec4 material(vec4 color, vec2 uv) {{\n{line}\n}}"
    )
    entity = world.spawn(Transform(), Sprite(WHITE, 2), Material(path))
    with pytest.raises(CaromError, match=rf"hit\.glsl, line 5: .+\n +{line.strip()}"):
        picture(world)
    world.remove(entity, Material)
    assert at(picture(world), 0, 0) == (255, 255, 255)


def test_a_saved_file_is_used(world, tmp_path, request):
    watcher = FileWatcher()
    request.addfinalizer(watcher.close)
    (path := tmp_path / "paint.glsl").write_text(PAINT)
    world.spawn(Transform(), Sprite(WHITE, 2), Material(path, ink="red"))
    assert at(picture(world), 0, 0) == (255, 0, 0)
    path.write_text("uniform float added;\n" + PAINT.replace("* ink", "* ink.grba + added"))
    watcher.poll()
    for action in watcher.poll()[path]:
        action()
    assert at(picture(world), 0, 0) == (0, 255, 0)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Material(PAINT, inc="red"), "Did you mean 'ink'"),
        (lambda: Material(PAINT, ink=1), "is a vec4"),
        (lambda: Material(PAINT, ink=(1, 1, 1, math.nan)), "nan"),
        (lambda: Material(EVERY, kind=0.5), "whole number"),
        (lambda: Material(EVERY, time=1), "carom sets"),
        (lambda: setattr(Material(EVERY), "width", "wide"), "must be a number"),
        (lambda: setattr(Material(EVERY), "glsl", UV), "another Material"),
        (lambda: Material("\nuniform sampler2D noise;" + UV), "line 2"),
        (lambda: Material("uniform float a = 1.0;" + UV), "no value"),
        (lambda: Material("#version 330\n" + UV), "line 1"),
        (lambda: Material("void main() {}"), "must define vec4 material"),
        (lambda: Material("missing.glsl"), "no shader file"),
        (lambda: Material("notes.txt"), "neither GLSL"),
        (lambda: Material(None), "not None"),
        (lambda: Material(UV + " " * 100_000), "100,000"),
        (lambda: Material("".join(f"uniform int u{n};" for n in range(33)) + UV), "most is 32"),
    ],
)
def test_bad_input_is_refused_at_once(make, words):
    with pytest.raises(CaromError, match=words):
        make()


def test_it_is_part_of_the_state(world):
    entity = world.spawn(Transform(), Sprite(WHITE, 2), material := Material(PAINT, ink="red"))
    moment, file = world.snapshot(), io.BytesIO()
    world.save(file)
    material.ink = (0, 0, 1, 1)
    assert (at(picture(world), 0, 0), world.state_hash() == moment.hash()) == ((0, 0, 255), False)
    world.restore(moment)
    assert world.get(entity, Material) is material
    assert at(picture(world), 0, 0) == (255, 0, 0)
    file.seek(0)
    (loaded := World()).load(file)
    for other in (loaded, copy.deepcopy(world), pickle.loads(pickle.dumps(world))):
        assert other.state_hash() == moment.hash()
