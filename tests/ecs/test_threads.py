"""Worlds in different threads are independent, and esper's ids are the world's."""

import sys
from concurrent.futures import ThreadPoolExecutor

import esper
import pytest

from carom import Hidden, LimitError, Transform, Velocity, World


def in_a_thread(action):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(action).result()


def test_esper_takes_its_ids_from_the_private_counter_that_carom_sets(world):
    """If this fails, esper has changed: see engine/ecs/mirror.py."""
    world._registry.ids.last = 10**9
    assert (esper.create_entity(), world.spawn()) == (10**9 + 1, 10**9 + 2)
    moment = world.snapshot()
    world.despawn(10**9 + 1)
    World().spawn()
    world.restore(moment)
    assert (sorted(esper.get_entities()), esper.create_entity()) == (
        [10**9 + 1, 10**9 + 2],
        10**9 + 3,
    )


def test_ids_run_out_with_a_clear_error(world):
    world._registry.ids.last = 2**31 - 2
    assert world.spawn() == 2**31 - 1
    with pytest.raises(LimitError, match="2,147,483,647"):
        world.spawn()


def test_clearing_espers_database_uses_no_id_again(world, tmp_path):
    world.spawn_many(3, Transform())
    esper.clear_database()
    assert world.spawn(Transform()) == 4
    world.save(tmp_path / "save")
    assert world.load(tmp_path / "save") == {4: 4}


def test_a_level_built_during_a_step_leaves_esper_to_that_step():
    def build():
        level = World()
        level.despawn(level.spawn_many(3, Hidden())[0])
        level.add(2, Velocity())
        level.step()
        return level

    def system(world, dt):
        levels.append(in_a_thread(build))
        esper.create_entity(Transform())

    levels, world = [], World(system)
    world.step()
    assert (world.count(Transform), len(world), len(levels[0])) == (1, 1, 2)
    assert [entity for entity, _ in esper.get_components(Hidden, Velocity)] == [2]
    assert esper.create_entity() == 4


def test_a_world_may_use_plain_esper_from_another_thread():
    world, other = World(lambda world, dt: esper.create_entity(Transform())), World()
    in_a_thread(lambda: world.step(3))
    assert (len(world), len(other)) == (3, 0)


@pytest.mark.slow
def test_threads_that_switch_all_the_time_keep_to_their_own_worlds():
    def play(count):
        def churn(world, dt):
            world.add(world.spawn(Transform((count, 0))), Hidden())
            world.despawn(world.steps - count + 1)

        with World(churn) as world:
            for _ in range(100):
                moment = world.snapshot()
                world.step(5)
                world.restore(moment)
                world.step(5)
            return [(entity, pose.x) for entity, pose, _ in world.query(Transform, Hidden)]

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(2) as pool:
            others = pool.map(play, (4, 5))
            results = [play(3), *others]
    finally:
        sys.setswitchinterval(interval)
    assert results == [[(501 - n + at, n) for at in range(n)] for n in (3, 4, 5)]
