"""The warning for a component whose system is missing."""

import pytest

import carom
from carom import RigidBody, Timer, TimerSystem, Transform, Velocity, World


class Cooldown(Timer):
    pass


@pytest.mark.parametrize(
    ("component", "system"),
    [
        (Cooldown(1), "TimerSystem"),
        (carom.Lifetime(1), "TimerSystem"),
        (carom.Tween(Transform, "x", 1, 1), "TimerSystem"),
        (carom.ParticleEmitter(1, 1), "ParticleSystem"),
        (carom.Animation([":resources:images/items/star.png"]), "AnimationSystem"),
        (carom.CameraTarget(), "CameraFollow"),
        (carom.Character(), "CharacterSystem"),
        (carom.Projectile(), "GridRaySystem"),
        (RigidBody(), "PhysicsSystem"),
    ],
)
def test_the_entity_and_the_system_are_named_once(world, recwarn, component, system):
    world.spawn(Transform())
    for _ in range(3):
        world.step()
        world.spawn_many(1, Transform(), component)
    [warning] = [each for each in recwarn if each.category is UserWarning]
    assert f"Entity 2's {type(component).__name__}" in str(warning.message)
    assert system in str(warning.message)
    assert warning.filename == __file__


@pytest.mark.filterwarnings("error")
def test_there_are_no_false_alarms():
    with World(TimerSystem()) as world:
        world.spawn(Transform(), Velocity((1, 0)), Timer(1), RigidBody("kinematic"))
        assert not world.count(carom.Character)
        world.step()
        world.remove_system(TimerSystem)
        world.spawn(Cooldown(1))
        world.step()
