"""The manual's two plug-ins behave as built-in features do."""

import copy
import pickle
import re
import sys
import types
from pathlib import Path

import pytest

from carom import MovementSystem, RenderSystem, RigidBody, SetupError, Transform, World
from carom.app.session import Session
from carom.engine.view.marks import Label
from carom.inspector import Inspector

PAGE = (Path(__file__).parents[2] / "docs/plugins.md").read_text(encoding="utf-8")
CODE = "\n".join(re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))


@pytest.fixture(scope="module")
def manual():
    module = sys.modules["manual"] = types.ModuleType("manual")
    exec(CODE, vars(module))
    return module


@pytest.fixture
def build(manual):
    def bleed(world, dt):
        if world.steps % 7 == 0:
            world.get(2 + world.steps % 5, manual.Health).points = 40

    bleed.__module__, bleed.__qualname__, manual.bleed = "manual", "bleed", bleed

    def build():
        world = World(bleed, manual.heal, MovementSystem(), manual.OrbitSystem(), RenderSystem())
        sun = world.spawn(Transform())
        for radius in range(1, 6):
            world.spawn(Transform((radius, 0)), manual.Orbit(sun, radius), manual.Health())
        return world

    return build


def assert_index_is_right(manual, world):
    wounded = [entity for entity, health in world.query(manual.Health) if health.points < 50]
    assert world.service(manual.Wounded).entities() == wounded


def test_they_use_public_names_alone():
    assert set(re.findall(r"^from (carom\S*)", CODE, re.MULTILINE)) == {"carom", "carom.extend"}
    assert not re.search(r"(?<!self)\._[a-z]", CODE)


@pytest.mark.slow
def test_they_rewind(manual, build):
    with Session(build, rewinds=True) as session:
        hashes = []
        for _ in range(30):
            hashes.append(session.world.state_hash())
            session.step()
        for expected in hashes[:9:-1]:
            session.step_back()
            assert session.world.state_hash() == expected
            assert_index_is_right(manual, session.world)
        for expected in hashes[11:]:
            session.step()
            assert session.world.state_hash() == expected


@pytest.mark.slow
def test_they_save_pickle_and_copy(manual, build, tmp_path):
    world, loaded = build(), build()
    world.step(17)
    world.save(tmp_path / "file")
    loaded.step(3)
    loaded.load(tmp_path / "file")
    others = loaded, pickle.loads(pickle.dumps(world)), copy.deepcopy(world)
    world.step(20)
    for other in others:
        assert_index_is_right(manual, other)
        other.step(20)
        assert other.state_hash() == world.state_hash()


def test_the_inspector_shows_them(manual, build):
    inspector = Inspector(world := build())
    inspector.toggle()
    inspector.select(2)
    world.pause_systems(manual.heal)
    world.step()
    words = {mark.text for mark in inspector.panels() if isinstance(mark, Label)}
    assert {"Orbit", "radius", "Health", "40", "OrbitSystem", "heal", "paused"} <= words


def test_an_orbit_is_checked_as_a_body_is(manual, build):
    world = build()
    world.add(2, RigidBody("kinematic"))
    with pytest.raises(SetupError, match="Entity 2 has both an Orbit and a RigidBody"):
        world.step()
    world.remove_system(manual.OrbitSystem)
    (bare := World()).spawn(Transform(), manual.Orbit(0, 1))
    with pytest.warns(UserWarning, match="Orbit does nothing.*OrbitSystem"):
        bare.step()
