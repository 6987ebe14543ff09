"""Spawning, looking up and querying."""

import random
import threading
from dataclasses import dataclass

import esper
import numpy as np
import pytest

from carom import (
    BadTypeError,
    BadValueError,
    CaromError,
    ConvexShape,
    NotFoundError,
    OverlapEnded,
    Transform,
    Velocity,
    World,
)


@dataclass
class Name:
    text: str = ""


class Frozen:
    pass


def ids(rows):
    return [row[0] for row in rows]


def test_any_object_is_a_component(world):
    name, array = Name("a"), np.arange(3)
    entity = world.spawn(name, array, 0, "")
    assert world.get(entity, Name) is name
    assert world.get(entity, int) == 0
    assert world.has(entity, Name, np.ndarray, str)
    assert not world.has(entity, Name, Frozen)
    assert next(world.query(np.ndarray))[1] is array


def test_ids_are_never_reused_and_queries_keep_their_order(world):
    first = [world.spawn(Name()) for _ in range(4)]
    world.despawn(first[0])
    world.despawn(first[2])
    assert [world.spawn(Name()), world.spawn(Name())] == [5, 6]
    assert ids(world.query(Name)) == [2, 4, 5, 6]


def test_add_replaces_and_remove_returns(world):
    old = Transform((1, 2))
    entity = world.spawn(old)
    world.add(entity, Transform((3, 4)))
    old.x = 9
    assert world.remove(entity, Transform).position == (3, 4)
    assert world.try_get(entity, Transform) is None
    assert old.position == (9, 2)


def test_a_dead_entity_is_named_and_despawning_twice_is_harmless(world):
    entity = world.spawn(Name())
    world.despawn(entity)
    world.despawn(entity)
    assert not world.alive(entity)
    assert not world.has(entity)
    assert world.try_get(entity, Name) is None
    for call in (world.get, world.remove, lambda e, kind: world.add(e, kind())):
        with pytest.raises(NotFoundError, match="Entity 1 was despawned"):
            call(entity, Name)
    with pytest.raises(NotFoundError, match="Entity 7 was never spawned"):
        world.get(7, Name)


@pytest.mark.parametrize("without", [Frozen, [Frozen], frozenset([Frozen, int])])
def test_without_takes_one_kind_or_several(world, without):
    world.spawn(Name(), Frozen())
    free = world.spawn(Name())
    assert ids(world.query(Name, without=without)) == [free]


def test_a_query_passes_over_what_stops_matching_and_misses_what_is_new(world):
    a, b, c, d, e = (world.spawn(Name(text)) for text in "abcde")
    seen = []
    for entity, name in world.query(Name, without=Frozen):
        seen.append(name.text)
        if entity == a:
            world.despawn(b)
            world.spawn(Name("in the slot of b"))
            world.remove(c, Name)
            world.add(d, Frozen())
            world.add(e, Name("replaced"))
            world.spawn_many(500, Name())
    assert seen == ["a", "replaced"]


def test_spawn_many_gives_each_its_own_copy_but_shares_shapes(world):
    template, shape = Transform((1, 2)), ConvexShape.box(1, 1)
    a, b = world.spawn_many(2, template, [1], shape)
    world.get(a, Transform).x = 5
    world.get(a, list).append(2)
    assert world.get(b, Transform).position == template.position == (1, 2)
    assert world.get(b, list) == [1]
    assert world.get(a, ConvexShape) is shape
    assert world.spawn_many(0, template).tolist() == []
    assert world.spawn_many(2).tolist() == [3, 4]


def test_a_template_that_cannot_be_copied_leaves_nothing_behind(world):
    with pytest.raises(BadTypeError, match="cannot copy this Name"):
        world.spawn_many(3, Transform(), Name(threading.Lock()))
    assert not world.has(world.spawn(), Transform)
    assert list(world.query(Transform)) == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.spawn(Transform), r"Transform\(\)"),
        (lambda w: w.spawn(Name(), None), "None is not a component"),
        (lambda w: w.spawn(Name(), Name()), "Name is given twice"),
        (lambda w: w.add(1, Frozen(), Transform), "is a class"),
        (lambda w: w.spawn_many(-1), "from 0 to 4194304"),
        (lambda w: w.spawn_many(10**12, Name()), "from 0 to 4194304"),
        (lambda w: w.spawn_many(2**22, Name()), "at most 4,194,304"),
        (lambda w: w.spawn_many(2.5), "whole number"),
        (lambda w: w.despawn("1"), "whole number"),
        (lambda w: w.alive([1]), "whole number"),
        (lambda w: w.try_get(Name, Name), "whole number"),
        (lambda w: w.get(1, Name()), "type of component"),
        (lambda w: w.get(1, Frozen), "Entity 1 has no Frozen"),
        (lambda w: w.query(), "at least one"),
        (lambda w: w.query(Name, without="Frozen"), "not 'Frozen'"),
        (lambda w: w.step(-1), "count"),
        (lambda w: w.system("physics"), "type of system"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(world, call, message):
    world.spawn(Name("only"))
    with pytest.raises(CaromError, match=message):
        call(world)
    assert len(world) == 1
    assert world.components(1) == [Name("only")]
    assert world.spawn() == 2


@pytest.mark.parametrize("bad", [0, -1, float("nan"), float("inf")])
@pytest.mark.parametrize("option", ["dt", "units_per_metre"])
def test_a_world_refuses_a_useless_scale(option, bad):
    with pytest.raises(BadValueError, match=option):
        World(**{option: bad})


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.slow
def test_random_edits_through_carom_and_esper_agree_with_a_dictionary(world, seed):
    rng, model = random.Random(seed), {}
    make = {
        Name: Name,
        Transform: lambda n: Transform(angle=n),
        Velocity: lambda n: Velocity(angular=n),
    }
    for number in range(400):
        kind, plain = rng.choice(list(make)), rng.random() < 0.5
        entity, component = rng.choice(list(model) or [None]), make[kind](number)
        action = rng.choice(["spawn", "many", "despawn", "defer", "add", "remove", "step"])
        if action == "spawn" or entity is None:
            spawn = esper.create_entity if plain else world.spawn
            model[spawn(component)] = {kind: number}
        elif action == "many":
            model |= {each: {kind: number} for each in world.spawn_many(3, component).tolist()}
        elif action == "despawn":
            esper.delete_entity(entity, immediate=True) if plain else world.despawn(entity)
            del model[entity]
        elif action == "defer":
            esper.delete_entity(entity)
            world.step() if plain else world.despawn(entity)
            del model[entity]
        elif action == "add":
            (esper.add_component if plain else world.add)(entity, component)
            model[entity][kind] = number
        elif action == "remove" and model[entity].pop(kind, None) is not None:
            (esper.remove_component if plain else world.remove)(entity, kind)
        if rng.random() < 0.2:
            expected = [(e, make[kind](held[kind])) for e, held in model.items() if kind in held]
            assert list(world.query(kind)) == expected
            assert sorted(esper.get_component(kind), key=lambda row: row[0]) == expected
            assert len(world) == len(model)


def test_count_is_how_many_a_query_would_yield(world):
    assert world.count(Transform) == 0
    world.spawn_many(3, Transform())
    world.spawn(Transform(), "named")
    assert [world.count(Transform), world.count(Transform, str)] == [4, 1]
    assert world.count(Transform, without=str) == 3


def test_a_pair_is_put_in_the_order_of_its_components(world):
    brick, ball = world.spawn(Transform()), world.spawn("ball")
    event = OverlapEnded(brick, ball)
    assert event.between(world, str, Transform) == event.between(world, str) == (ball, brick)
    assert event.between(world, Transform, str) == (brick, ball)
    assert event.between(world, str, str) is None
    world.despawn(brick)
    assert event.between(world, str) is None
