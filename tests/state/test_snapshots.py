import copy
import pickle
from dataclasses import dataclass, field

import esper
import numpy as np
import pytest
from pile import Meddler, pile

from carom import (
    CaromError,
    PhysicsSystem,
    TileGrid,
    TileType,
    Transform,
    Velocity,
    World,
)
from carom.components.tiles.grid import cells_of
from carom.engine.state.snapshot import state_in


def outcome(world, steps):
    world.step(steps)
    with world.batch(Transform, Velocity) as (where, moving):
        columns = (where.entities, where.position, where.angle, moving.linear, moving.angular)
        return [each.tobytes() for each in columns], list(world.system(Meddler).impacts)


@pytest.mark.slow
def test_restoring_at_any_step_gives_the_uninterrupted_run():
    expected = outcome(pile(), 400)
    world, snapshots = pile(), []
    for _ in range(120):
        snapshots.append(world.snapshot())
        world.at_point((15, 4))  # asking moves things about in the shape store
        world.step()
    assert outcome(world, 280) == expected
    for snapshot in [snapshots[0], *snapshots[:95:-1], snapshots[100]]:
        world.restore(snapshot)
        assert outcome(world, 400 - snapshot.steps) == expected, snapshot


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
@pytest.mark.parametrize("steps", [0, 65, 68, 70])
@pytest.mark.slow
def test_a_copy_of_a_world_goes_on_alike_and_apart(clone, steps):
    world = pile()
    world.step(steps)
    twin = clone(world)
    assert outcome(twin, 200) == outcome(world, 200)


@dataclass
class Bag:
    things: list = field(default_factory=list)


def test_handles_ids_and_objects_come_back():
    world = World()
    where, bag = Transform((1, 2)), Bag(["key"])
    kept, lost = world.spawn(where, bag), world.spawn(Transform((5, 5)), Bag(["gem"]))
    snapshot = world.snapshot()
    for _ in range(2):
        where.x = 9
        bag.things.append("sword")
        world.despawn(lost)
        world.add(kept, Velocity())
        assert esper.create_entity(Bag()) == 3
        world.restore(snapshot)
        assert (where.position, bag.things) == ((1, 2), ["key"])
        assert world.get(kept, Bag) is bag is esper.component_for_entity(kept, Bag)
        assert world.components(lost) == [Bag(["gem"]), Transform((5, 5))]
        assert (len(world), world.has(kept, Velocity)) == (2, False)


@dataclass(frozen=True)
class Label:
    words: list


def test_a_frozen_component_comes_back_without_refilling_esper(monkeypatch):
    world = World()
    entity = world.spawn(Label(["old"]))
    snapshot = world.snapshot()
    monkeypatch.delattr(esper, "clear_database")
    for _ in range(2):
        world.get(entity, Label).words.append("new")
        world.restore(snapshot)
        assert world.get(entity, Label) == Label(["old"])
        assert world.get(entity, Label) is esper.component_for_entity(entity, Label)


@pytest.mark.parametrize(("saved", "later"), [(1, True), (np.arange(3), np.ones(3))])
def test_tile_types_come_back_whatever_their_data(saved, later):
    world, grid = World(), TileGrid([[1]], types={1: TileType(data=saved)})
    world.spawn(Transform(), grid)
    snapshot = world.snapshot()
    grid.types[1] = TileType(data=later)
    world.restore(snapshot)
    assert grid.types[1].data is saved


def test_ids_used_up_by_plain_esper_stay_used():
    world = World()
    esper.delete_entity(esper.create_entity(), immediate=True)
    snapshot = world.snapshot()
    assert world.spawn() == 2
    world.restore(snapshot)
    assert world.spawn() == 2


def test_an_unchanged_grid_is_not_copied_again():
    world, grid = World(), TileGrid(np.ones((64, 64), int))
    world.spawn(Transform(), grid)
    first, second = world.snapshot(), world.snapshot()
    grid[3, 3] = 0
    stored = [
        cells_of(state_in(each).objects[TileGrid][0]).frozen()
        for each in (first, second, world.snapshot())
    ]
    assert stored[0] is stored[1] is not stored[2]
    world.restore(first)
    assert grid.tiles.all()


def test_a_system_takes_its_snapshot_after_the_step():
    taken = []
    world = World(lambda world, dt: world.after_step(lambda: taken.append(world.snapshot())))
    world.step(2)
    assert [each.steps for each in taken] == [1, 2]
    with pytest.raises(CaromError, match="after_step"):
        World(lambda world, dt: world.snapshot()).step()


def test_a_snapshot_of_another_step_length_is_refused():
    world = World(PhysicsSystem())
    entity = world.spawn()
    with pytest.raises(CaromError, match=r"dt 0\.5"):
        world.restore(World(dt=0.5).snapshot())
    assert world.alive(entity)
