"""What an editor knows about a game's code. mypy stands in for it."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]

# Under --strict, an ignore that hides no error is an error.
GAME = """
from dataclasses import dataclass
from typing import Any, Literal, assert_type

import numpy as np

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
for _, _, _, _, _, fifth in world.query(Health, Name, Fill, Text, Velocity):
    assert_type(fifth.linear, Vec2)
assert_type(next(world.query(Health, Name, Fill, Text, Velocity, Lines)), tuple[Any, ...])

with world.batch(Transform, Health) as (t, h):
    assert_type(h.points, np.ndarray[Any, np.dtype[Any]])
    t.x += 1
    h.points[h.entities > 2] = 0

assert_type(world.events(Name), list[Name])
assert_type(world.system(Heal), Heal)
assert_type(world.system(PhysicsSystem).contacts(e), list[Contact])
assert_type(world.debug, DebugDraw)
world.debug.shape(world.get(e, ConvexShape), pose, "red")
world.debug.show("colider")  # type: ignore[arg-type]
"""


def test_a_games_code_has_exact_types(tmp_path):
    (game := tmp_path / "game.py").write_text(GAME)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", str(game)]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
