"""The order in which things are drawn, and how many calls that takes."""

import random

import numpy as np
import pytest
from pictures import SIZE, ZOOM, picture, staged
from PIL import Image

from carom import (
    ChildOf,
    ConvexShape,
    Fill,
    Lines,
    Material,
    Outline,
    RenderSystem,
    Sprite,
    Text,
    TileGrid,
    TileImage,
    TileType,
    Transform,
)
from carom.engine.graphics.quads import Quads

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
WHITE = Image.new("RGB", (1, 1), "white")
TILE, SHAPE, SPRITE = range(3)  # back to front


@pytest.fixture
def world():
    with staged(RenderSystem("black", y_sort={0, 2})) as world:
        yield world


@pytest.fixture
def calls(monkeypatch):
    made, draw = [], Quads.draw
    monkeypatch.setattr(Quads, "draw", lambda *given: (made.append(len(given[1])), draw(*given)))
    return made


def at(world, x, y):
    return tuple(picture(world)[int(SIZE / 2 + x * ZOOM), int(SIZE / 2 + y * ZOOM)])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_a_crowd_is_drawn_as_a_plain_sort_would(world, seed):
    draw, things, boxes = random.Random(seed), [], {}
    for _ in range(80):
        kind, layer = draw.choice((TILE, SHAPE, SPRITE)), draw.randrange(3)
        x, y, w, h = draw.randint(-4, 4), draw.randint(-4, 4), *draw.choices((2, 4), k=2)
        color = tuple(draw.randrange(256) for _ in "rgb")
        parent = draw.choice(list(boxes)) if boxes and kind and draw.random() < 0.3 else None
        if kind == TILE:
            art = TileImage(Image.new("RGB", (1, 1), color), size=(w, h))
            grid = TileGrid([[1], [0]], types={1: TileType(image=art)}, layer=layer)
            entity = world.spawn(Transform((x - w / 2, y - h / 2)), grid)
            things.append((layer, y - h / 2, entity, kind, entity, (x, y, w, h), color))
            continue
        sprite = [Sprite(WHITE, (w, h), tint=color, layer=layer)]
        look = sprite if kind == SPRITE else [ConvexShape.box(w, h), Fill(color, layer=layer)]
        if parent:
            px, py, feet, root = boxes[parent]
            entity = world.spawn(ChildOf(parent, (x - px, y - py)), *look)
        else:
            root = entity = world.spawn(Transform((x, y)), *look)
            feet = y - h / 2
        boxes[entity] = x, y, feet, root
        things.append((layer, feet, root, kind, entity, (x, y, w, h), color))

    def key(thing):
        layer, feet, root, kind, entity, *_ = thing
        return (layer, 0, 0, kind, entity) if layer == 1 else (layer, -feet, root, kind, entity)

    expected = np.zeros((SIZE, SIZE, 3), int)
    for *_, (x, y, w, h), color in sorted(things, key=key):
        left, bottom = (int(SIZE / 2 + each * ZOOM) for each in (x - w / 2, y - h / 2))
        expected[left : left + w * ZOOM, bottom : bottom + h * ZOOM] = color
    assert (picture(world) == expected).all()


def test_the_order_follows_moves_and_the_setting(world):
    low = world.spawn(Transform((0, -0.5)), Sprite(WHITE, 4, tint=RED))
    world.spawn(Transform(), ConvexShape.box(4, 4), Fill(GREEN))
    assert at(world, 0, 0) == RED
    world.get(low, Transform).y = 0.5
    assert at(world, 0, 0) == GREEN
    world.system(RenderSystem).y_sort = ()
    assert at(world, 0, 0) == RED


def test_a_child_goes_with_whichever_parent_it_has(world):
    front, back = (world.spawn(Transform((0, y))) for y in (-5, 5))
    world.spawn(Transform(), Sprite(WHITE, 4, tint=GREEN))
    child = world.spawn(ChildOf(front, (0, 5)), ConvexShape.box(2, 2), Fill(RED))
    assert at(world, 0, 0) == RED
    world.attach(child, back)
    assert at(world, 0, 0) == GREEN


def test_a_text_is_sorted_by_its_position_and_what_is_pinned_covers_all(world):
    world.spawn(Transform((0, 3)), Sprite(WHITE, 10, tint=BLUE))  # its feet are at -2
    label = world.spawn(Transform((0, -1.9)), Text("H", RED, 40, anchor="bottom"))
    assert not picture(world)[..., 0][:, SIZE // 2 - 15 :].any()
    world.get(label, Transform).y = -2.1
    assert picture(world)[..., 0][:, SIZE // 2 - 15 :].any()
    world.spawn(Transform((0, 9)), Sprite(WHITE, 500, tint=GREEN, screen="center"))
    assert at(world, 4, 4) == GREEN


def test_flat_tiles_are_ground_and_tall_ones_stand(world):
    tall = TileImage(Image.new("RGB", (1, 1), GREEN), size=(1, 3))
    flat = TileImage(Image.new("RGB", (1, 1), BLUE))
    types = {1: TileType(image=flat), 2: TileType(image=tall)}
    world.spawn(Transform((-1, -2)), TileGrid.from_rows(["11", "11", "12", "11"], types=types))
    hero = world.spawn(Transform((0, -0.9)), Sprite(WHITE, 2, tint=RED, anchor="bottom"))
    assert (at(world, -0.5, 0), at(world, 0.5, 0)) == (RED, GREEN)
    world.get(hero, Transform).y = -1.1
    assert (at(world, -0.5, -1.05), at(world, 0.5, 0)) == (RED, RED)


def test_the_camera_does_not_decide_a_tie(world):
    art = TileImage(Image.new("RGB", (1, 1), GREEN), size=(3, 3))
    world.spawn(Transform((-1, -0.7)), TileGrid([[1], [0]], types={1: TileType(image=art)}))
    world.spawn(Transform((0, -0.7)), Sprite(WHITE, 3.05, tint=RED, anchor="bottom"))
    for step in range(12):
        world.camera.center = 0, step * 0.0137
        assert at(world, 0, 0.5) == RED


@pytest.mark.parametrize("by_layers", [False, True])
def test_sprites_over_their_own_shadows_take_one_call(world, calls, by_layers):
    for number in range(100):
        layer = number * by_layers
        body = world.spawn(Transform((0, number / 50)), Sprite(WHITE, 1, layer=layer))
        world.spawn(ChildOf(body), ConvexShape.circle(0.5), Fill("black", layer=layer))
        world.spawn(ChildOf(body), Text("x", layer=layer), Lines([(0, 0), (1, 1)], layer=layer))
    picture(world)
    assert calls == [400]


def test_things_look_the_same_in_one_call_as_in_many(world, calls, monkeypatch):
    draw = random.Random(1)
    art = ":resources:images/items/star.png"
    for _ in range(12):
        for look in (
            [Sprite(art, 3, tint="#ffffffc0")],
            [ConvexShape.circle(1), Fill("#ff000080"), Outline("white")],
            [ConvexShape.hull([(0, 0), (2, 0), (1, 2)]), Fill("teal")],
            [Text("Hi", outline="black")],
            [Lines([(0, 0), (1, 2), (2, 0)], "#00ff0080", 4)],
        ):
            world.spawn(Transform((draw.uniform(-5, 5), draw.uniform(-5, 5)), draw.random()), *look)
    together = picture(world)
    assert len(calls) == 1
    monkeypatch.setattr("carom.engine.graphics.calls.FEW_CALLS", 1000)
    assert np.abs(picture(world) - together).max() <= 1
    assert len(calls) > 30


def test_editing_a_few_sprites_gives_what_a_fresh_world_shows(world):
    draw = random.Random(2)
    images = [Image.new("RGB", (n, n), (n, 255 - n, 99)) for n in range(1, 250, 9)]
    sprites = [Sprite(WHITE, 2) for _ in range(30)]
    for sprite in sprites:
        world.spawn(Transform((draw.uniform(-5, 5), draw.uniform(-5, 5))), sprite)
    edits = {"image": images, "size": [1, 3.3, (9, 1)], "flip_y": [True], "layer": [0, 1, 2]}
    edits |= {"tint": ["red", "#ffffff80"], "anchor": ["bottom", None], "smooth": [True, False]}
    for _ in range(40):
        name = draw.choice(list(edits))
        setattr(draw.choice(sprites), name, draw.choice(edits[name]))
        edited = picture(world)
    world.system(RenderSystem).stop()
    assert (picture(world) == edited).all()


def test_changing_texts_show_what_a_fresh_world_does(world, monkeypatch):
    monkeypatch.setattr("carom.systems.render.painters.text.SPARE_QUADS", 5)
    draw, texts = random.Random(3), {}
    for _ in range(30):
        text = Text("", outline=draw.choice((None, "blue")), size=draw.choice((9, 20)))
        texts[world.spawn(Transform((draw.uniform(-5, 5), draw.uniform(-5, 5))), text)] = text
        for text in draw.sample(list(texts.values()), len(texts) // 2):
            text.text = draw.choice(["", "7", "1\n23", f"{draw.random():.3f}"])
            text.color = draw.choice(("red", "white"))
        if draw.random() < 0.4:
            world.despawn(gone := draw.choice(list(texts)))
            del texts[gone]
        edited = picture(world)
    world.system(RenderSystem).stop()
    assert edited.any()
    assert (picture(world) == edited).all()


@pytest.mark.parametrize("stride", [0.1, 8])
def test_a_crowd_that_moves_stays_in_order(world, stride):
    draw = np.random.default_rng(4)
    for place in draw.uniform(-4, 4, (200, 2)):
        world.spawn(Transform(place), Sprite(WHITE, 2, tint=draw.integers(256, size=3)))
    for _ in range(5):
        with world.batch(Transform) as (pose,):
            moved = pose.position + draw.uniform(-stride, stride, (200, 2))
            pose.position = ((moved + 4) % 8 - 4).round(1)  # with many ties
        kept = picture(world)
    world.system(RenderSystem).stop()
    assert (picture(world) == kept).all()


@pytest.mark.parametrize("y_sort", [(), (0, 1)])
@pytest.mark.slow
def test_regrouping_saves_calls_and_changes_no_pixel(world, calls, monkeypatch, y_sort):
    draw, world.system(RenderSystem).y_sort = random.Random(6), y_sort
    shader = "vec4 material(vec4 color, vec2 uv) {{ return color.{}; }}"
    world.spawn(Transform((-3, -3)), TileGrid([[1, 1], [1, 0]], 3, layer=1))
    for _ in range(400):
        tint, layer = [draw.randrange(99, 256) for _ in "rgba"], draw.randrange(2)
        sprite = Sprite(WHITE, (0.9, 0.3), tint=tint, layer=layer, anchor=(draw.random(), 1.5))
        sprite.blend = draw.choice(("normal", "multiply"))
        look = draw.choice(
            [
                *([sprite, Material(shader.format(parts))] for parts in ("gbra", "bgra")),
                *[[sprite]] * 3,
                [ConvexShape.circle(0.3), Fill(tint, layer=layer)],
                [Lines([(0, 0), (0.6, 0)], tint, 4, layer=layer)],
                [Text("x", tint, 8, layer=layer)],
            ]
        )
        place = draw.uniform(-7, 7), draw.uniform(-7, 7)
        world.spawn(Transform(place, draw.uniform(0, 7), (draw.choice((1, -1)), 1)), *look)
    picture(world)
    with world.batch(Transform) as (pose,):
        pose.position[:, 0] = pose.position[::-1, 0].copy()
    calls.clear()
    regrouped, few = picture(world), len(calls)
    monkeypatch.setattr("carom.engine.graphics.calls.MANY_CALLS", 1000)
    calls.clear()
    assert np.array_equal(picture(world), regrouped)
    assert few < len(calls) / 2
