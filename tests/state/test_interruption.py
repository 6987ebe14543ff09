"""An exception or Ctrl-C at any moment of a step leaves a world that saves, restores and steps.

For a thorough run, which takes hours, set CAROM_TEST_STRIDE=1.
"""

import contextlib
import io
import os

import esper
import pytest
import version_1
from interruption import calls_in, interrupted

import carom as c

BOX = c.ConvexShape.box(1, 1)


def churn(world, dt):
    """Every kind of structural change, with enough spawns to make the tables grow."""
    x = world.random.uniform(30, 45)
    crate = world.spawn(c.Transform((x, 0.6)), BOX, c.RigidBody(), c.Lifetime(0.03))
    world.spawn(
        c.ChildOf(crate, (0, 1)), c.ParticleEmitter(size=1, speed=1, rate=300, lifetime=0.02)
    )
    world.spawn(c.RevoluteJoint(0, crate, (x, 1)))
    world.add(crate, c.ConvexShape.circle(0.5), c.Hidden())
    world.remove(crate, c.Hidden)
    world.spawn_many(9, c.Lifetime(0.03))
    world.spawn(c.Local(), c.Text("+1"), c.Lifetime(0.05))
    esper.delete_entity(esper.create_entity(c.Transform()))
    world.cast_ray((x, 5), (x, -5))


def with_churn(world):
    world.add_system(churn, before=c.PhysicsSystem)
    world.add_system(c.ParticleSystem())
    return world


@pytest.fixture(scope="module")
def start():
    with with_churn(version_1.played()) as world:
        world.step()
        world.save(file := io.BytesIO())
        world.step(5)
        return file.getvalue(), world.state_hash()


def loaded(data):
    world = with_churn(version_1.build())
    world.load(io.BytesIO(data))
    world.prepare()
    return world


def check_usable(world, data):
    world.save(file := io.BytesIO())
    assert sorted(esper.get_entities()) == sorted(world._storage.slots)
    with loaded(file.getvalue()) as other:
        for each in (world, other):
            each.step(4)
        assert other.state_hash() == world.state_hash()
    world.load(io.BytesIO(data))
    world.step(5)
    return world.state_hash()


@pytest.mark.slow
@pytest.mark.parametrize(("error", "first"), [(KeyboardInterrupt, 0), (MemoryError, 250)])
def test_a_step_may_be_cut_short_at_any_call(start, error, first):
    data, expected = start
    with loaded(data) as world:
        total = calls_in(lambda: world.step(2))
    assert total > 2000
    for call in range(first, total, int(os.environ.get("CAROM_TEST_STRIDE", 499))):
        with loaded(data) as world:
            interrupted(lambda: world.step(2), call, error)
            assert check_usable(world, data) == expected, call


@pytest.mark.slow
def test_ctrl_c_in_a_restore_leaves_one_state_or_the_other(start):
    def two_moments():
        world = loaded(start[0])
        past = world.snapshot()
        world.step(3)
        return world, past

    world, past = two_moments()
    now = world.state_hash()
    total = calls_in(lambda: world.restore(past))
    for call in range(0, total, total // 20):
        other, moment = two_moments()
        interrupted(lambda: other.restore(moment), call)  # noqa: B023
        assert other.state_hash() in (now, past.hash()), call
        other.close()


def test_an_error_in_a_games_own_system_costs_the_physics_nothing():
    def run(failing):
        def last(world, dt):
            if world.steps == 30 and failing:
                raise failing.pop()

        world = c.World(c.PhysicsSystem(), last)
        world.spawn(c.Transform((0, -1)), c.ConvexShape.box(9, 1), c.RigidBody("static"))
        boxes = [world.spawn(c.Transform((0.1 * y, y)), BOX, c.RigidBody()) for y in range(4)]
        world.step(30)
        with pytest.raises(KeyboardInterrupt) if failing else contextlib.nullcontext():
            world.step()
        world.step(60)
        return [world.get(box, c.Transform) for box in boxes]

    assert run([KeyboardInterrupt]) == run([])


def test_what_a_failed_step_put_off_does_not_survive_a_restore():
    def fails_once(world, dt):
        if not failed:
            failed.append(True)
            world.after_step(world.spawn)
            world.scenes.push(c.World)
            raise ValueError

    failed = []
    with c.Scenes(lambda: c.World(fails_once)) as scenes:
        world, moment = scenes.top, scenes.top.snapshot()
        with pytest.raises(ValueError):  # noqa: PT011
            scenes.step()
        world.restore(moment)
        scenes.step()
        scenes.push(c.World)
        assert (len(world), len(scenes)) == (0, 2)


def test_a_restore_after_a_step_keeps_that_steps_other_actions(world):
    moment = world.snapshot()

    def system(world, dt):
        world.after_step(lambda: world.restore(moment))
        world.after_step(world.spawn)

    world.add_system(system)
    world.step()
    assert (world.steps, len(world)) == (0, 1)


@pytest.mark.slow
def test_sprites_keep_to_their_rows_wherever_a_step_is_cut_short():
    frames = [c.Picture((1, 1), bytes([at] * 4)) for at in range(2)]

    def build():
        def system(world, dt):
            world.spawn(shared, c.Tween(c.Sprite, "glow", 1, 1))
            world.spawn_many(2, c.Sprite(frames[0]), c.Animation(frames, 60))
            world.spawn_many(62)
            world.despawn(1)
            world.add(2, c.Sprite(frames[1]))

        shared = c.Sprite(frames[0])
        world = c.World(system, c.AnimationSystem(), c.TimerSystem())
        for components in ([shared], [c.Sprite(frames[0])], [c.Local(), c.Sprite(frames[1])]):
            world.spawn(*components)
        return world

    for call in range(0, calls_in(build().step), int(os.environ.get("CAROM_TEST_STRIDE", 7))):
        with build() as world:
            interrupted(world.step, call)
            world.save(io.BytesIO())
            for entity, sprite in world.query(c.Sprite):
                sprite.layer, sprite.image = entity % 99, frames[entity % 2]
            table = world._storage.table(c.Sprite)
            with world.batch(c.Sprite) as (batch,):
                assert batch.layer.tolist() == [each.layer for each in batch.objects], call
                slots = world._storage.select((c.Sprite,))
                assert table.assets[slots].tolist() == [each.image for each in batch.objects], call
            world.step()
