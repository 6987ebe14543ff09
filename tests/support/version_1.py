"""The game that tests/data/version_1.save is a save of. It uses every built-in that can be saved.

`python tests/support/version_1.py` wrote the file. Format 1 is released, so never run it again:
the file stands for those that players have, and every later carom must open it. So do
version_2.save, of the same moment, and version_2_checkpoint.save, of the hero and the pet.
"""

import enum
import math
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from level_files import layer, properties, tileset, tmx
from PIL import Image

import carom as c

FILE = Path(__file__).parents[1] / "data" / "version_1.save"
STEPS = 90
BOX, BALL = c.ConvexShape.box(1, 1), c.ConvexShape.circle(0.5)
ELL = [(0, 0), (1, 0), (1, 0.3), (0.3, 0.3), (0.3, 1), (0, 1)]
RED, BLUE = (Image.new("RGBA", (2, 3), color) for color in ("red", "blue"))


@c.saveable
class Mood(enum.Enum):
    CALM = 1
    CROSS = 2


@c.saveable
@dataclass
class Pet:
    owner: int
    mood: Mood = Mood.CALM
    tricks: list[str] = field(default_factory=list)


@c.saveable
@dataclass(frozen=True)
class Whistled:
    times: int


class Vigour(c.Component):
    points: float = 100
    stance: Literal["low", "high"] = "low"
    foe: c.Entity = 0


class Director(c.System):
    saved = ("cast", "heard", "level")

    def start(self):
        self.cast, self.heard, self.level = {}, 0, None

    def process(self, dt):
        self.heard += sum(event.times for event in self.world.events(Whistled))


def build():
    """The game's systems, and no entities."""
    movers = (c.MovementSystem(), c.PhysicsSystem(), c.GridRaySystem(), c.CharacterSystem())
    others = (c.SATCollisionSystem(), c.TimerSystem(), c.AnimationSystem(), c.CameraFollow())
    return c.World(c.MouseDrag(), *movers, *others, Director(), c.RenderSystem(), seed=7)


def played():
    """The game at the moment of the save."""
    world = build()
    cast = world.system(Director).cast
    for part in (_ground, _bodies, _joints, _actors, _decor):
        cast |= part(world)
    world.system(Director).level = _level(world)
    world.system(c.PhysicsSystem).gravity = (0, -12)
    world.system(c.GridRaySystem).gravity = (0, -0.5)
    world.step(STEPS - 2)
    cast["dropped"] = _body(world, (34, 0.51))
    world.get(cast["dropped"], c.Velocity).linear = (0, -2)
    world.emit(Whistled(2))
    world.step(2)
    # What the next step has yet to take in.
    world.despawn(cast["doomed"])
    world.get(cast["ground"], c.TileGrid)[48, 1] = 0
    world.get(cast["hero"], c.Character).jump()
    world.emit(Whistled(3))
    world.random.random()
    return world


def _body(world, at, shape=BOX, **options):
    return world.spawn(c.Transform(at), shape, c.RigidBody(**options))


def _ground(world):
    ramp = c.ConvexShape([(0, 0), (1, 0), (1, 1)])
    types = {
        1: c.TileType(color="brown", data={"name": "earth"}, friction=0.8),
        2: c.TileType(shape=ramp, image=c.TileImage(RED, frames=[(RED, 0.5), (BLUE, 0.5)])),
        3: c.TileType(one_way=True),
        4: c.TileType(sensor=True),
    }
    grid = c.TileGrid([[1, 1, *[0] * 12]] * 60, solid_border=True, types=types)
    grid[58, 2], grid[56, 4], grid[2, 2] = 2, 3, 4
    hill = c.Chain([(20, 3), (22, 2), (24, 2), (26, 3)])
    return {
        "ground": world.spawn(c.Transform((0, -2)), grid),
        "hill": world.spawn(c.Transform(), hill, c.RigidBody("static"), c.Outline("white")),
    }


def _bodies(world):
    cast = {f"stack {row}": _body(world, (5, row + 0.5), friction=0.7) for row in range(3)}
    return cast | {
        "ball": _body(world, (23, 2.5), BALL),
        "capsule": _body(world, (9, 0.25), c.ConvexShape.capsule((-0.5, 0), (0.5, 0), 0.25)),
        "ell": _body(world, (11, 0), c.CompoundShape.from_outline(ELL)),
        "falling": _body(world, (70, 100), bullet=True),
        "undermined": _body(world, (48.5, 0.25), c.ConvexShape.circle(0.25)),
        "doomed": _body(world, (14, 0.5)),
        "zone": world.spawn(c.Transform((5, 0.5)), BALL, c.Sensor(), c.CollisionFilter(3, 5, 7)),
        "ghost": world.spawn(c.Transform((5, 5)), BOX, c.RigidBody(), c.Disabled()),
    }


def _joints(world):
    bob, slider, wheel, welded, hung, held = (_body(world, (x, 8), BALL) for x in range(8, 32, 4))
    joints = {
        "hinge": c.RevoluteJoint(0, bob, (6, 8)),
        "slide": c.PrismaticJoint(0, slider, (12, 8), (0, 1), lower=-1, upper=1),
        "axle": c.WheelJoint(0, wheel, (16, 8), motor_speed=2, motor_strength=50),
        "weld": c.WeldJoint(0, welded, (20, 8), break_force=1000),
        "rod": c.DistanceJoint(0, hung, (24, 10), (24, 8)),
        "grip": c.MouseJoint(held, (28, 8)),
    }
    cast = {"bob": bob, "slider": slider, "wheel": wheel, "welded": welded, "hung": hung}
    return cast | {name: world.spawn(joint) for name, joint in joints.items()}


def _actors(world):
    hero = world.spawn(c.Transform((2.5, 0.5)), BOX, c.Character(air_jumps=1), c.CameraTarget())
    world.add(hero, c.Sprite(RED, 1, flip_x=True), c.Animation([RED, BLUE], 1), c.Timer(2))
    pet = world.spawn(Pet(hero, Mood.CROSS, ["sit"]), Vigour(40, "high", hero), c.Lifetime(2.5))
    shot = world.spawn(c.Transform((40, 9)), c.Velocity((3, 0)), c.Projectile(hits_shapes=True))
    hat = world.spawn(c.ChildOf(hero, (0, 1)))
    return {"hero": hero, "hat": hat, "pet": pet, "shot": shot}


def _decor(world):
    glide = c.Tween(c.Transform, "position", (6, 6), 3, ease="linear")
    spin = c.Tween(c.Transform, "angle", 1, 1, yoyo=True, times=math.inf)
    return {
        "sign": world.spawn(c.Transform((0, 6)), c.Text("Café ☕", "gold", 20), glide),
        "cloud": world.spawn(c.Transform((0, 20)), c.Velocity((2, 0)), BALL, c.Fill("white"), spin),
        "fence": world.spawn(c.Lines([(0, 0), (1, 2), (2, 0)], "green", closed=True)),
    }


def _level(world):
    door = f'<object id="1" name="door" width="8" height="16">{properties(locked=True)}</object>'
    with tempfile.TemporaryDirectory() as folder:
        parts = (tileset(), layer("1 0/2 3"), f"<objectgroup>{door}</objectgroup>")
        return c.load_level(world, tmx(Path(folder), *parts), position=(100, 0))


if __name__ == "__main__":
    played().save(FILE)
