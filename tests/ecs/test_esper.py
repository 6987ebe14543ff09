"""Plain esper inside a world, several worlds, and the facts about esper that carom leans on."""

import gc
from dataclasses import dataclass

import esper
import pytest

from carom import MovementSystem, SetupError, Transform, Velocity, World


@dataclass
class Life:
    steps: int


class Ageing(esper.Processor):
    def process(self):
        for entity, life in esper.get_component(Life):
            life.steps -= 1
            if life.steps == 0:
                esper.delete_entity(entity)


class Gravity(esper.Processor):
    def process(self, dt):
        for _, (_, velocity) in esper.get_components(Transform, Velocity):
            velocity.linear += (0, -dt)


def test_a_plain_esper_game_runs_with_built_in_components():
    world = World(Gravity(), MovementSystem(), Ageing(), dt=1)
    transform = Transform()
    ball = esper.create_entity(transform, Velocity((1, 0)), Life(4))
    world.step(3)
    assert transform.position == (3, -(1 + 2 + 3))
    assert world.get(ball, Transform) is transform
    world.step(2)
    assert len(world) == 0
    assert transform.position == (4, -10)


def test_processors_added_to_esper_run_last_and_their_deletions_count():
    class Reaper(esper.Processor):
        def process(self, dt):
            order.append(dt)
            esper.delete_entity(victim)

    order = []
    world = World(lambda world, dt: order.append("system"), dt=0.5)
    victim = world.spawn(Life(1))
    esper.add_processor(Reaper())
    world.step()
    assert order == ["system", 0.5]
    assert list(world.query(Life)) == []


def test_components_swapped_through_esper_stay_the_same_objects(world):
    left, right = Transform((-1, 0)), Transform((1, 0))
    a, b = world.spawn(left), world.spawn(right)
    esper.add_component(a, right)
    esper.add_component(b, left)
    assert world.get(a, Transform) is right
    assert world.get(b, Transform) is left
    assert (left.x, right.x) == (-1, 1)


def test_one_handle_given_to_two_entities_becomes_two(world):
    shared = Transform()
    a, b = esper.create_entity(shared), esper.create_entity(shared)
    world.get(b, Transform).x = 1
    assert esper.component_for_entity(a, Transform).x == 0
    assert esper.component_for_entity(b, Transform).x == 1


def test_deleting_a_dead_entity_through_esper_does_not_poison_the_world(world):
    dead, marked, kept, last = world.spawn_many(4, Life(1)).tolist()
    world.despawn(dead)
    world.despawn(last)
    esper.delete_entity(dead)
    esper.delete_entity(marked)
    world.step(2)
    assert list(world.query(Life)) == esper.get_component(Life) == [(kept, Life(1))]
    assert world.spawn() == 5


def test_a_query_sees_what_esper_deletes_meanwhile(world):
    a, b = world.spawn(Life(1)), world.spawn(Life(2))
    for entity, _ in world.query(Life):
        assert entity == a
        esper.delete_entity(b, immediate=True)


def test_two_worlds_do_not_see_each_other():
    a, b = World(Ageing()), World(Ageing())
    a.spawn(Life(1))
    b.step()
    assert (len(list(a.query(Life))), len(list(b.query(Life)))) == (1, 0)
    a.activate()
    assert esper.get_component(Life) == [(1, Life(1))]


def test_a_system_may_build_step_and_close_another_world():
    def foresee(outer, dt):
        with World(Ageing()) as inner:
            inner.spawn(Life(9))
            inner.step(2)
            esper.create_entity(inner.get(1, Life))

    outer = World(foresee)
    outer.step(2)
    assert list(outer.query(Life)) == [(1, Life(7)), (2, Life(7))]


@pytest.mark.slow
def test_closed_and_forgotten_worlds_are_freed():
    gc.collect()
    before = set(esper.list_worlds())
    closed = World()
    handle = closed.get(closed.spawn(Transform((1, 2))), Transform)
    closed.close()
    closed.close()
    World(MovementSystem()).spawn(Transform())
    gc.collect()
    World().close()
    assert set(esper.list_worlds()) <= before
    assert handle.position == (1, 2)
    with pytest.raises(SetupError, match="closed"):
        closed.spawn()


@pytest.mark.slow
def test_collecting_a_world_never_switches_esper():
    World(MovementSystem())
    entity = esper.create_entity(Life(1))
    gc.collect()
    assert esper.entity_exists(entity)


@pytest.mark.usefixtures("world")
@pytest.mark.parametrize(
    "change",
    [
        lambda entity: esper.create_entity(),
        lambda entity: esper.add_component(entity, Life(2)),
        lambda entity: esper.remove_component(entity, Life),
        lambda entity: esper.try_remove_component(entity, Life),
        lambda entity: esper.delete_entity(entity, immediate=True),
        lambda entity: (esper.delete_entity(entity), esper.clear_dead_entities()),
        lambda entity: esper.clear_database(),
    ],
)
def test_esper_keeps_a_query_list_exactly_until_the_structure_changes(change):
    entity, home = esper.create_entity(Life(1)), esper.current_world
    token = esper.get_component(Gravity)
    esper.process()
    esper.switch_world("default")
    esper.switch_world(home)
    assert esper.get_component(Gravity) is token
    change(entity)
    assert esper.get_component(Gravity) is not token


@pytest.mark.usefixtures("world")
def test_esper_fails_for_ever_once_a_missing_entity_is_deleted():
    esper.delete_entity(99)
    for _ in range(2):
        with pytest.raises(KeyError):
            esper.clear_dead_entities()
