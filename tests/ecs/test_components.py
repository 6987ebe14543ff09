"""Column components: the built-in ones and a game's own."""

from __future__ import annotations

import copy
import math
import pickle
import pydoc
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import pytest

from carom import (
    BadTypeError,
    CaromError,
    Component,
    Entity,
    Timer,
    Transform,
    Vec2,
    Velocity,
    field,
)
from carom.engine.colors import color
from carom.engine.ecs.entities import storage_of


class Health(Component):
    points: float = field(default=100, low=0)
    lives: int = 3
    shielded: bool = False
    home: Vec2 = Vec2(0, 0)
    target: Entity = 0
    mood: Literal["calm", "angry"] = "calm"
    registry: ClassVar[list[Health]] = []


class Loot(Component):
    coins: int


def test_each_kind_of_field_reads_back_before_and_after_spawning(world):
    health = Health(5, 2, True, [1, 2], np.int64(7), mood="angry")
    for _ in range(2):
        assert repr(health) == (
            "Health(points=5.0, lives=2, shielded=True, home=Vec2(1.0, 2.0), target=7, "
            "mood='angry')"
        )
        world.spawn(health)


def test_a_handle_survives_growth_and_keeps_its_values_after_despawning(world):
    entity = world.spawn(transform := Transform((1, 2)))
    world.spawn_many(1000, Transform())
    transform.y = 5
    with world.batch(Transform) as (t,):
        assert t.position[0].tolist() == [1, 5]
        t.x += 1
    world.despawn(entity)
    heir = world.spawn(Transform((8, 8)))
    transform.angle = 1
    assert transform == Transform((2, 5), 1)
    assert world.get(heir, Transform) == Transform((8, 8))


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_handles_copy_and_pickle_by_value(world, clone):
    world.spawn(original := Health(5, mood="angry"))
    twin = clone(original)
    assert twin == original
    twin.points = 6
    assert (original.points, world.get(world.spawn(twin), Health).points) == (5, 6)


def test_only_a_write_that_changes_a_value_is_noticed(world):
    world.spawn(Transform())
    world.spawn(transform := Transform((1, 2)))
    watch = storage_of(world).track(Transform)
    assert watch.take().tolist() == [0, 1]
    transform.x = 1
    with world.batch(Transform) as (t,):
        t.position *= 1
    assert watch.take().tolist() == []
    transform.x = 2
    assert watch.take().tolist() == [1]
    with world.batch(Transform) as (t,):
        t.angle[0] = 1
    assert watch.take().tolist() == [0]


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (Transform, "position", (math.nan, 0)),
        (Transform, "position", (1, 2, 3)),
        (Transform, "position", "12"),
        (Transform, "position", (1e10, 0)),
        (Transform, "angle", math.inf),
        (Transform, "angle", None),
        (Transform, "scale", 2e6),
        (Transform, "scale", (1, math.nan)),
        (Velocity, "linear", 5),
        (Health, "points", -1),
        (Health, "points", np.float32("inf")),
        (Health, "points", 10**400),
        (Health, "lives", 1.5),
        (Health, "lives", 2**63),
        (Health, "shielded", "yes"),
        (Health, "mood", "clam"),
    ],
    ids=lambda value: f"{value!r:.20}",
)
def test_a_bad_value_is_refused_by_name_and_changes_nothing(world, kind, name, value):
    with pytest.raises(CaromError, match=f"{kind.__name__}.{name}"):
        kind(**{name: value})
    world.spawn(component := kind())
    with pytest.raises(CaromError, match=f"{kind.__name__}.{name}"):
        setattr(component, name, value)
    assert component == kind()


def test_misspelt_and_missing_fields_are_errors():
    with pytest.raises(BadTypeError, match="Did you mean 'position'"):
        Transform(postion=(1, 2))
    with pytest.raises(AttributeError):
        Transform().postion = (1, 2)
    with pytest.raises(BadTypeError, match="needs a value for 'coins'"):
        Loot()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"__annotations__": {"name": str}}, "plain dataclass"),
        ({"__annotations__": {"next": "Unknown"}}, "plain dataclass"),
        ({"__annotations__": {"level": Literal[1, 2]}}, "Literal of strings"),
        ({"__annotations__": {"entities": int}}, "Rename"),
        ({"__annotations__": {"size": float}, "size": "big"}, "must be a number"),
        ({"size": field(default=1)}, "needs a type"),
    ],
)
def test_a_declaration_that_cannot_work_is_refused(body, message):
    with pytest.raises(BadTypeError, match=message):
        type(Component)("Bad", (Component,), body)


def test_a_subclass_inherits_fields_and_is_a_kind_of_its_own(world):
    class Boss(Health, Loot):
        points = 500
        rage: float = 0.5

    world.spawn(boss := Boss(coins=9, lives=1))
    assert (boss.points, boss.lives, boss.coins, boss.rage) == (500, 1, 9, 0.5)
    assert Health().points == 100
    assert list(world.query(Health)) == []
    with pytest.raises(CaromError, match=r"Boss\.points"):
        boss.points = -1


def test_a_component_may_write_its_own_constructor(world):
    class Armoured(Health):
        armour: float = 1
        weight: float = 2

        def __init__(self, level):
            self.armour = level
            super().__init__(points=10 * level)

    world.spawn(knight := Armoured(3))
    assert (knight.points, knight.armour, knight.weight, knight.lives) == (30, 3, 2, 3)


def test_a_needless_dataclass_decorator_is_harmless(world):
    @dataclass
    class Fuel(Component):
        litres: float = 4

    world.spawn(Fuel())
    world.spawn(Fuel(6))
    with world.batch(Fuel) as (fuel,):
        assert fuel.litres.tolist() == [4, 6]


def test_a_transform_scales_then_turns_then_moves():
    transform = Transform((10, 20), math.pi / 2, (2, -3))
    assert transform.to_world((1, 1)) == (13, 22)
    assert transform.to_local((13, 22)) == (1, 1)
    assert Transform(scale=np.float32(2)).scale == (2, 2)


@pytest.mark.parametrize(
    "given", ["orange", "#ffa500", (255, 165, 0), np.array([255, 165, 0, 255])]
)
def test_colours_are_read_in_every_form(given):
    assert color("tint", given) == (255, 165, 0, 255)


@pytest.mark.parametrize(
    "given", ["ornage", "rgb(300,0,0)", (1, 2), (0.5, 0, 0), {1, 2, 3}, np.array(1)]
)
def test_a_bad_colour_is_refused(given):
    with pytest.raises(CaromError, match="tint"):
        color("tint", given)


def test_help_shows_the_fields_and_nothing_private():
    page = pydoc.render_doc(Timer, renderer=pydoc.plaintext)
    assert "(self, seconds, *, repeat=False, paused=False, elapsed=0, done=False)" in page
    assert not any(word in page for word in ("_unknown", "_assign", "object at 0x"))
