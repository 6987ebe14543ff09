"""Hiding entities."""

import pytest
from pictures import BOX, picture, staged
from PIL import Image

from carom import (
    Animation,
    CaromError,
    Chain,
    ChildOf,
    Fill,
    Hidden,
    Lines,
    Outline,
    RenderSystem,
    Sprite,
    Text,
    TileGrid,
    Transform,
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


@pytest.fixture
def world():
    with staged(RenderSystem("black")) as world:
        yield world


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("depth", [0, 1, 6])
@pytest.mark.slow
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
