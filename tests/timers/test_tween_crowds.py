"""A crowd of tweens goes, to the bit, as each would by itself."""

import math
import random
from dataclasses import dataclass

import pytest
from PIL import Image

from carom import (
    CaromError,
    Component,
    Fill,
    Material,
    Sprite,
    TimerSystem,
    Transform,
    Tween,
    TweenEnded,
    World,
    field,
)

PICTURE = Image.new("RGBA", (2, 2), "red")
EASES = ["linear", "in", "out", "in_out", "in_back", "out_back", "out_bounce", "out_elastic"]


class Fuel(Component):
    level: float = field(default=0.5, low=0, high=1)
    cans: int = 0


@dataclass
class Door:
    open: float = 0


AIMS = [
    (Transform, "position", (3, -4)),
    (Transform, "y", 7),
    (Transform, "angle", 2),
    (Transform, "scale", 0),
    (Fill, "color", (10, 200, 30, 0)),
    (Fuel, "level", 1),
    (Fuel, "cans", 90),
    (Sprite, "flash", "yellow"),
    (Sprite, "size", (9, 4)),
    (Door, "open", 1),
]


def spawn(world, seed):
    dice = random.Random(seed)
    entity = world.spawn(Transform(), Fill("red"), Fuel(), Sprite(PICTURE, (3, 3)), Door())
    for aim in dice.sample(AIMS[1:], 2) if seed % 2 else AIMS[:1]:
        options = {
            "ease": dice.choice(EASES),
            "delay": dice.choice([0, 0.05]),
            "yoyo": dice.random() < 0.5,
        }
        times = dice.choice([1, 2, math.inf])
        world.spawn(Tween(*aim, dice.uniform(0.05, 0.3), times=times, target=entity, **options))
    return entity


def values(world, entity):
    sprite = world.get(entity, Sprite)
    return (
        [world.get(entity, kind) for kind in (Transform, Fill, Fuel, Door)],
        sprite.flash,
        sprite.size,
    )


@pytest.mark.slow
def test_a_crowd_agrees_with_each_alone():
    crowd, alone = World(TimerSystem()), [World(TimerSystem()) for _ in range(60)]
    pairs = [(spawn(crowd, seed), spawn(world, seed), world) for seed, world in enumerate(alone)]
    for _ in range(40):
        for world in (crowd, *alone):
            world.step()
        assert [values(crowd, a) for a, _, _ in pairs] == [
            values(world, b) for _, b, world in pairs
        ]
        assert len(crowd.events(TweenEnded)) == sum(len(each.events(TweenEnded)) for each in alone)


def test_a_crowd_notices_a_target_that_goes_or_lacks_the_component():
    world = World(TimerSystem())
    entities = world.spawn_many(20, Transform(), Tween(Transform, "x", 60, 1, ease="linear"))
    world.step(10)
    world.remove(entities[3], Transform)
    world.step(10)
    assert not world.alive(entities[3])
    assert [pose.x for _, pose in world.query(Transform)] == pytest.approx([20] * 19)
    world.spawn(Tween(Transform, "x", 1, 1, delay=5))
    with pytest.raises(CaromError, match="It has no Transform"):
        world.step()


def test_tweens_can_be_batched():
    world = World(TimerSystem())
    world.spawn_many(20, Transform(), Tween(Transform, "x", 60, 1))
    world.step()
    with world.batch(Tween) as (tween,):
        tween.ease, tween.elapsed = "linear", tween.entities / 60
    world.step()
    assert [pose.x for _, pose in world.query(Transform)] == pytest.approx(range(2, 22))


def test_a_materials_uniform_can_be_tweened():
    glsl = "uniform float amount; vec4 material(vec4 color, vec2 uv) { return color * amount; }"
    world = World(TimerSystem())
    world.spawn_many(20, Material(glsl), Tween(Material, "amount", 6, 1, ease="linear"))
    world.step(10)
    assert [each.amount for _, each in world.query(Material)] == pytest.approx([1] * 20)
