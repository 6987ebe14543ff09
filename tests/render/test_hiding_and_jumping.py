"""Hidden, teleport, the letterbox and trimming."""

import numpy as np
import pytest
from PIL import Image
from test_render import BOX, SIZE, ZOOM, centroid, frame, ink_bounds, picture

from carom import (
    Animation,
    CameraFollow,
    CameraTarget,
    CaromError,
    Chain,
    ChildOf,
    Fill,
    Hidden,
    Lines,
    Outline,
    ParticleEmitter,
    ParticleSystem,
    RenderSystem,
    Sprite,
    Text,
    TileGrid,
    Transform,
    World,
)  # fmt: skip

RED = Image.new("RGB", (2, 2), "red")
LOOKS = {
    "fill": lambda: (BOX, Fill("red")),
    "outline": lambda: (BOX, Outline("red")),
    "chain": lambda: (Chain([(0, 0), (2, 2)]), Outline("red")),
    "sprite": lambda: (Sprite(RED),),
    "lines": lambda: (Lines([(0, 0), (2, 2)]),),
    "text": lambda: (Text("Hi"),),
    "grid": lambda: (TileGrid([[1]]),),
}


def staged(*systems):
    world = World(*systems)
    world.camera.size, world.camera.zoom = (SIZE, SIZE), ZOOM
    return world


@pytest.fixture
def world():
    with staged(RenderSystem("black")) as world:
        yield world


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("depth", [0, 1, 6])
def test_hidden_hides_an_entity_and_its_descendants_only(world, look, depth):
    world.spawn(Transform((-4, -4)), *LOOKS[look]())
    without = picture(world)
    entity = top = world.spawn(ChildOf(1, (6, 6)))
    for _ in range(depth):
        entity = world.spawn(ChildOf(entity))
    world.add(entity, *LOOKS[look]())
    shown, snapshot = picture(world), world.snapshot()
    assert (shown != without).any()
    world.add(top, Hidden())
    assert (picture(world) == without).all()
    world.restore(snapshot)
    assert (picture(world) == shown).all()


def test_a_child_that_leaves_a_hidden_parent_shows_again(world):
    child = world.spawn(ChildOf(world.spawn(Transform(), Hidden())), Sprite(RED))
    assert not picture(world).any()
    world.remove(child, ChildOf)
    assert picture(world).any()


@pytest.mark.parametrize(
    ("component", "name", "advice"),
    [
        (Sprite(RED), "visible", r"Hidden\(\)"),
        (Text(""), "visible", r"Hidden\(\)"),
        (Lines([]), "colour", "Did you mean 'color'"),
        (Animation([RED]), "loops", "Did you mean 'loop'"),
        (TileGrid([[1]]), "tilesize", "Did you mean 'tile_size'"),
    ],
)
def test_an_unknown_attribute_is_refused(component, name, advice):
    with pytest.raises(CaromError, match=advice):
        setattr(component, name, False)
    assert not hasattr(component, name)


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


@pytest.mark.parametrize(
    ("size", "inside"), [((200, 120), (40, 0, 160, 120)), ((120, 160), (0, 20, 120, 140))]
)
def test_a_clipped_frame_has_bars_and_keeps_what_is_pinned_inside(world, size, inside):
    world.system(RenderSystem).background = "blue"
    world.camera.frame((0, 0), (1, 1), clip=True)
    world.camera.size = size
    world.spawn(Sprite(RED, 10, screen="top-right"))
    pixels = picture(world)
    assert tuple(ink_bounds(pixels)) == inside
    right, top = inside[2:]
    assert tuple(ink_bounds(pixels * (1, 0, 0))) == (right - 10, top - 10, right, top)
    assert np.ravel(world.camera.bounds) == pytest.approx((0, 0, 1, 1))
    world.camera.frame((0, 0), (1, 1))
    assert tuple(ink_bounds(picture(world))) == (0, 0, *size)


def test_a_trimmed_sprite_is_sized_and_anchored_by_what_shows(world):
    image = Image.new("RGBA", (16, 16))
    image.paste("red", (1, 3, 5, 5))
    sprite = Sprite(image, 2, anchor="bottom-left", trim=True)
    world.spawn(Transform(), sprite)
    assert tuple(ink_bounds(picture(world))) == (60, 60, 100, 80)
    assert set(sprite.convex_shape().points) == {(0, 0), (4, 0), (4, 2), (0, 2)}
    assert Sprite(Image.new("RGBA", (3, 2)), trim=True)._extent() == (3, 2)
