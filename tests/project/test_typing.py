"""What an editor knows about a game's code. mypy stands in for it."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# Under --strict, an ignore that hides no error is an error.
GAME = """
from dataclasses import dataclass
from typing import Any, Literal, assert_type

from numpy.typing import NDArray

from carom import *

class Health(Component):
    points: float = field(default=100, low=0)
    home: Vec2 = Vec2(0, 0)
    team: Literal["red", "blue"] = "red"
    foe: Entity = Entity(0)

@dataclass
class Name:
    text: str

class Heal(System):
    def process(self, dt: float) -> None:
        assert_type(self.world.cast_ray((0, 0), (1, 1)), Hit | None)
        for contact in self.world.events(ContactBegan):
            assert_type(contact.point, Vec2)

def move(world: World, dt: float) -> None: ...

world = World(Heal(), move, PhysicsSystem())
e = world.spawn(Transform((1, 2), angle=1), Health(points=5, team="blue"), RigidBody("static"))
assert_type(e, int)

pose = world.get(e, Transform)
assert_type(pose, Transform)
assert_type(pose.position, Vec2)
assert_type(pose.x, float)
pose.position = (3, 4)
pose.position += (1, 0)
pose.positon  # type: ignore[attr-defined]
pose.angle = "north"  # type: ignore[assignment]
assert_type(world.get(e, RigidBody).mass, float)
assert_type(world.get(e, Fill).color, Color)
world.get(e, Fill).color = "red"
assert_type(world.get(e, Text).text, str)
assert_type(world.get(e, Sprite).flip_x, bool)
assert_type(world.try_get(e, Name), Name | None)
assert_type(world.remove(e, Name), Name)

health = world.get(e, Health)
assert_type(health.points, float)
assert_type(health.home, Vec2)
assert_type(health.team, Literal["red", "blue"])
world.get(health.foe, Name)
Health(pionts=1)  # type: ignore[call-arg]
Health(team="green")  # type: ignore[arg-type]

assert_type(next(world.query(Health)), tuple[int, Health])
assert_type(next(world.query(Health, Name, without=Fill)), tuple[int, Health, Name])
assert_type(
    next(world.query(Health, Name, Fill, without=(Text, Lines))), tuple[int, Health, Name, Fill]
)
assert_type(next(world.query(Health, Name, Fill, Text)), tuple[int, Health, Name, Fill, Text])
for entity, health, name, fill, text, velocity in world.query(Health, Name, Fill, Text, Velocity):
    assert_type(velocity.linear, Vec2)
assert_type(next(world.query(Health, Name, Fill, Text, Velocity, Lines)), tuple[Any, ...])

with world.batch(Transform, Health) as (t, h):
    assert_type(h.points, NDArray[Any])
    t.x += 1
    h.points[h.entities > 2] = 0

assert_type(world.events(Name), list[Name])
assert_type(world.system(Heal), Heal)
assert_type(world.system(PhysicsSystem).contacts(e), list[Contact])
assert_type(world.debug, DebugDraw)
world.debug.shape(world.get(e, ConvexShape), pose, "red")
world.debug.show("colider")  # type: ignore[arg-type]
"""


@pytest.mark.slow
def test_a_games_code_has_exact_types(tmp_path):
    (game := tmp_path / "game.py").write_text(GAME)
    # With the options of the package's own check, so as to use its cache.
    command = [sys.executable, "-m", "mypy", "--strict", str(game)]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert " 1 source file" in result.stdout, result.stdout + result.stderr
    assert [line for line in result.stdout.splitlines() if "game.py" in line] == []
