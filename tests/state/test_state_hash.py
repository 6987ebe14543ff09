"""The same state gives the same hash and the same future, in any process."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
import version_1
from physics_scenes import BOX, body, ground, physics
from pile import PINNED, hash_to_pin, pile

import carom as c

LOAD_AND_RUN = """
import sys
from pile import Meddler, PhysicsSystem, World, hash_to_pin
print(hash_to_pin())
for path in sys.argv[1:]:
    world = World(PhysicsSystem(), Meddler())
    world.load(path)
    print(world.state_hash())
    world.step(600)
    print(world.state_hash())
"""
MOMENTS = [0, 61, 63, 65, 68, 70]  # a spawn, despawn, tile edit, new shape and joint are pending


@pytest.mark.slow
def test_the_pinned_hash():
    assert hash_to_pin() == PINNED, "If the solver has changed, see tests/support/pile.py."


@pytest.mark.parametrize(("seed", "moments"), [("1", MOMENTS[::2]), ("2", MOMENTS[1::2])])
@pytest.mark.slow
def test_a_save_goes_on_alike_in_a_new_process_with_another_hash_seed(tmp_path, seed, moments):
    world, hashes = pile(), {}
    for step in sorted({600, *moments, *(each + 600 for each in moments)}):
        world.step(step - world.steps)
        hashes[step] = world.state_hash()
        if step in moments:
            world.save(tmp_path / str(step))
    command = [sys.executable, "-c", LOAD_AND_RUN, *(tmp_path / str(each) for each in moments)]
    folders = [
        str(Path(__file__).parents[1] / "support"),
        *filter(None, [os.environ.get("PYTHONPATH")]),
    ]
    settings = os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(folders)}
    whole, *loaded = subprocess.check_output(command, env=settings, text=True).split()
    assert loaded == [hashes[step + more] for step in moments for more in (0, 600)]
    assert whole == hashes[600]


def test_the_pile_has_what_it_is_meant_to_test():
    world = pile()
    world.step(MOMENTS[-1])
    assert {each.awake for _, each in world.query(c.RigidBody)} == {False, True}
    assert list(world.query(c.DistanceJoint))
    assert not next(world.query(c.TileGrid))[1][:, 2].all()


@pytest.mark.slow
def test_every_step_saves_loads_and_restores_to_the_uninterrupted_run(tmp_path):
    steady, loaded, restored = pile(), pile(), pile()
    for world in (steady, loaded, restored):
        world.step(48)
    for _ in range(24):
        loaded.save(tmp_path / "save")
        loaded.load(tmp_path / "save")
        moment = restored.snapshot()
        restored.step(3)
        restored.restore(moment)
        for world in (steady, loaded, restored):
            world.step()
    for world in (steady, loaded, restored):
        world.step(100)
    assert steady.state_hash() == loaded.state_hash() == restored.state_hash()


def run_on(world):
    world.step(100)
    return world.state_hash()


@pytest.mark.slow
def test_a_process_pool_runs_worlds():
    worlds = [pile(), version_1.played()]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        there = list(pool.map(run_on, worlds))
    assert there == list(map(run_on, worlds))


def part(world, name, kind):
    return world.get(world.system(version_1.Director).cast[name], kind)


@pytest.mark.slow
def test_the_hash_sees_every_sort_of_change():
    changes = [
        lambda world: world.despawn(world.spawn()),
        lambda world: world.random.random(),
        lambda world: world.emit(version_1.Whistled(1)),
        lambda world: part(world, "pet", version_1.Pet).tricks.append("beg"),
        lambda world: part(world, "ground", c.TileGrid).__setitem__((9, 9), 1),
        lambda world: part(world, "hero", c.Character).drop(),
        lambda world: part(world, "hero", c.Timer).restart(),
        lambda world: setattr(part(world, "hero", c.Sprite), "image", version_1.RED),
        lambda world: setattr(part(world, "cloud", c.Transform), "y", 20 + 4e-15),
        lambda world: setattr(world.system(version_1.Director), "heard", 9),
        lambda world: setattr(world.system(c.CharacterSystem), "gravity", (0, 1)),
    ]
    world = version_1.played()
    moment, hashes = world.snapshot(), [world.state_hash()]
    for change in changes:
        change(world)
        hashes.append(world.state_hash())
        world.restore(moment)
        assert world.state_hash() == hashes[0]
    assert len(set(hashes)) == len(hashes)


def test_the_hash_takes_what_a_file_would_not(world):
    @dataclass
    class Brain:
        think: object
        names: set

    hashes = []
    for think, names in ((min, {8, 0}), (min, {0, 8}), (max, {0, 8})):
        world.add(1 if len(world) else world.spawn(), Brain(think, names))
        hashes.append(world.state_hash())
    assert hashes[0] == hashes[1] != hashes[2]


def emptied(world):
    """Its bodies had slots far past those of the entities that are left."""
    ground(world)
    boxes = [body(world, (x * 1.5 - 150, 0.5)) for x in range(200)]
    world.step(3)
    for each in reversed(boxes):
        world.despawn(each)


def regridded(world):
    """A grid takes the slot of a body."""
    first = body(world, (0, 3))
    body(world, (0.5, 1.5))
    world.step()
    world.despawn(first)
    world.spawn(c.Transform(), c.TileGrid([[1]]))
    world.step(2)


def rehung(world):
    """A joint is moved off a body, which is then despawned."""
    kept = body(world, (0, 0))
    joint = c.RevoluteJoint(0, kept, (0, 1))
    world.spawn(joint)
    joint.b = lost = body(world, (3, 0))
    world.step()
    joint.b = kept
    world.despawn(lost)


def overdriven(world):
    ground(world)
    body(world, (0, 1.5))
    wild = body(world, (0, 0.5))
    world.step(5)
    world.get(wild, c.RigidBody).force = (1e300, 0)
    with pytest.raises(c.LimitError):
        world.step()


def extreme(world):
    world.spawn(
        c.Transform((0, -5e7), scale=1e6), c.ConvexShape.box(900, 100), c.RigidBody("static")
    )
    heavy = body(world, (0, 5e7), c.ConvexShape.box(1e8, 1e8), (0, -1e8), mass_override=1e15)
    world.spawn(c.WeldJoint(0, heavy, (9e8, 0)))
    world.step()


def unfinished(world):
    """The last step ended in an error, which the game has since mended."""
    shapeless = world.spawn(c.Transform(), c.RigidBody())
    world.spawn(c.RevoluteJoint(0, shapeless, (0, 1)))
    with pytest.raises(c.SetupError):
        world.step()
    world.add(shapeless, BOX)


@pytest.mark.parametrize("scene", [emptied, regridded, rehung, overdriven, extreme, unfinished])
@pytest.mark.slow
def test_awkward_moments_go_into_a_new_world(tmp_path, scene):
    world, loaded, restored = physics(), physics(), physics()
    scene(world)
    world.save(tmp_path / "save")
    loaded.load(tmp_path / "save")
    restored.restore(world.snapshot())
    for each in (world, loaded, restored):
        each.step()
        for grid, _ in each.query(c.TileGrid):
            each.despawn(grid)
        each.step(2)
    assert world.state_hash() == loaded.state_hash() == restored.state_hash()
