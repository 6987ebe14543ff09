"""Chosen systems and entities, saved apart from the level."""

import io
from dataclasses import dataclass

import pytest

import carom as c
from carom.extend import Observer

BOX = c.ConvexShape.box(1, 1)


@c.saveable
@dataclass
class Party:
    members: list[c.Entity]
    leader: c.Entity | None
    gold: int


class Aim(c.Component):
    target: c.Entity = 0


class Progress(c.System):
    saved = ("hero", "pose", "keys")
    hero: c.Entity = 0
    pose, keys = None, 0

    def process(self, dt):
        pass


def level(crates):
    world = c.World(c.PhysicsSystem(gravity=(0, 0)), Progress(), c.TimerSystem())
    for x in range(crates):
        world.spawn(c.Transform((10 + 2 * x, 0)), BOX, c.RigidBody())
    return world


def checkpoint(world, **chosen):
    world.save(file := io.BytesIO(), **chosen)
    file.seek(0)
    return file


def test_progress_loads_onto_a_newer_level_with_its_references_renumbered():
    old = level(1)
    hat = old.spawn(c.Transform(), Aim(1))
    hero = old.spawn(c.Transform((1, 2)), BOX, c.RigidBody(), Aim(hat))
    old.add(hat, c.ChildOf(hero, (0, 1)))
    old.add(hero, Party([hero, hat, 1], hero, gold=hero))
    progress = old.system(Progress)
    progress.hero, progress.pose, progress.keys = hero, old.get(hero, c.Transform), 3

    (new := level(5)).step(7)
    ids = new.load(checkpoint(old, systems=[Progress], entities=[hero]))
    assert (ids, len(new), new.steps) == ({hat: 6, hero: 7}, 7, 7)
    assert new.get(7, Party) == Party([7, 6, 0], 7, gold=hero)
    assert (new.get(7, Aim).target, new.get(6, Aim).target, new.children(7)) == (6, 0, [6])
    progress = new.system(Progress)
    assert (progress.hero, progress.keys, progress.pose is new.get(7, c.Transform)) == (7, 3, True)
    assert (new.get(6, c.Transform).position, new.get(1, c.Transform).x) == ((1, 3), 10)


def test_a_joint_holds_its_bodies_as_it_did_though_they_have_moved():
    old = level(1)
    a, b = (old.spawn(c.Transform((x, 0)), BOX, c.RigidBody(), c.Velocity((0, 6))) for x in (0, 2))
    old.spawn(c.WeldJoint(a, b, (1, 0)))
    old.spawn(c.RevoluteJoint(a, 1, (5, 0), break_force=0))
    old.step(60)
    new = level(4)
    ids = new.load(checkpoint(old, entities=[a, b]))
    for world in (old, new):
        world.step(60)
    assert (new.count(c.WeldJoint), len(new)) == (1, 7)
    for body in (a, b):
        there, here = old.get(body, c.Transform), new.get(ids[body], c.Transform)
        assert here.position == pytest.approx(there.position, abs=1e-3)


def test_what_cannot_stand_apart_is_refused_by_name():
    world = level(1)
    child = world.spawn(c.ChildOf(1))
    glide = world.spawn(c.Tween(c.Transform, "x", 1, 1, target=1))
    world.system(Progress).pose = world.get(1, c.Transform)
    for chosen, message in [
        ({"entities": [child]}, "cannot exist without entity 1"),
        ({"entities": [glide]}, "Tween's target is entity 1"),
        ({"entities": [99]}, "never spawned"),
        ({"entities": [world.spawn(c.Local())]}, "is Local"),
        ({"systems": [Progress]}, r"Progress\.pose holds the Transform of entity 1"),
        ({"systems": [c.PhysicsSystem]}, "PhysicsSystem describes the whole world"),
        ({"systems": Progress}, "a list"),
    ]:
        with pytest.raises(c.CaromError, match=message):
            checkpoint(world, **chosen)


def test_a_checkpoint_that_a_hook_refuses_changes_nothing():
    class Fussy(c.System, Observer, observes=Aim):
        def before_add(self, entity, components):
            raise c.SetupError("No aiming.")

    old, new = level(1), level(2)
    new.add_system(Fussy())
    before = new.state_hash()
    with pytest.raises(c.CaromError, match="No aiming"):
        new.load(checkpoint(old, entities=[1, old.spawn(Aim())]))
    assert new.state_hash() == before
