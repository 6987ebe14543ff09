"""Handles and long chains of objects, through a restore, a load and a copy."""

import copy
import io
import pickle
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import NamedTuple

import pytest

import carom as c


@c.saveable
@dataclass
class Follow:
    target: object


@c.saveable
@dataclass(eq=False)
class Room:
    number: int
    near: set = field(default_factory=set)


@c.saveable
@dataclass(frozen=True, slots=True)
class Link:
    next: object


@c.saveable
class Cons(NamedTuple):
    next: object


class Keeper(c.System):
    saved = ("kept",)
    kept = None

    def process(self, dt):
        pass


def restored(world):
    moment = world.snapshot()
    for entity in (1, 2):
        world.despawn(entity)
    world.restore(moment)
    return world


def elsewhere(world):
    (other := c.World(Keeper())).restore(world.snapshot())
    return other


def loaded(world):
    world.save(file := io.BytesIO())
    (other := c.World(Keeper())).load(io.BytesIO(file.getvalue()))
    return other


def pickled(world):
    return pickle.loads(pickle.dumps(world))


@pytest.mark.parametrize("way", [restored, elsewhere, loaded, copy.deepcopy, pickled])
def test_a_kept_handle_is_the_live_component(way):
    world = c.World(Keeper())
    hero = world.spawn(pose := c.Transform((1, 2)), room := Room(1))
    dog = world.spawn(Follow([pose, OrderedDict(deep=pose), room, c.Transform((1, 2))]))
    world.system(Keeper).kept = (pose, room)
    before = world.state_hash()
    world = way(world)
    pose, room = world.get(hero, c.Transform), world.get(hero, Room)
    direct, deep, plain, loose = world.get(dog, Follow).target
    assert direct is deep["deep"] is world.system(Keeper).kept[0] is pose
    assert plain is world.system(Keeper).kept[1] is room
    assert (loose == pose, loose is pose, world.state_hash()) == (True, False, before)


def test_the_hash_tells_a_handle_from_its_copy(world):
    world.spawn(pose := c.Transform(), follow := Follow(pose))
    moment = world.snapshot()
    follow.target = copy.copy(pose)
    assert world.state_hash() != moment.hash()


def test_a_snapshot_keeps_the_hash_of_its_moment():
    world = c.World(c.MovementSystem())
    world.spawn(c.Transform(), c.Velocity((1, 0)), room := Room(1))
    moment, then = world.snapshot(), world.state_hash()
    room.number = 2
    world.step(3)
    world.close()
    assert moment.hash() == pickle.loads(pickle.dumps(moment)).hash() == then


@pytest.mark.parametrize("way", [restored, loaded])
@pytest.mark.parametrize("cls", [Link, Cons, lambda next: Link({"next": [next]})])
@pytest.mark.slow
def test_a_chain_may_be_longer_than_pythons_stack(way, cls):
    head, world = None, c.World(Keeper())
    for _ in range(1500):
        head = cls(head)
    world.spawn(Follow(head))
    before, world, length = world.state_hash(), way(world), 0
    head = world.get(1, Follow).target
    while head is not None:
        head, length = head.next["next"][0] if type(head.next) is dict else head.next, length + 1
    assert (length, world.state_hash()) == (1500, before)


@pytest.mark.slow
def test_rooms_that_know_their_neighbours_still_do():
    world, rooms = c.World(Keeper()), [Room(number) for number in range(900)]
    for room in rooms:
        room.near = {rooms[(room.number + step) % 900] for step in (-30, -1, 1, 30)}
        world.spawn(room)
    other = loaded(world)
    assert other.get(1, Room).near == {other.get(1 + at, Room) for at in (1, 30, 870, 899)}
    assert other.state_hash() == world.state_hash()


@pytest.mark.slow
def test_tuples_too_deep_for_python_to_hash_are_refused(world):
    head = None
    for _ in range(5001):
        head = Cons(head)
    world.spawn(Follow(head))
    with pytest.raises(c.LimitError, match="nested too deeply"):
        world.save(io.BytesIO())
