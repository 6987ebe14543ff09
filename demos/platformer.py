"""Run, jump and dig to the flag. The level is platformer.tmx, a Tiled map."""

import math
from dataclasses import dataclass
from pathlib import Path

from carom import (  # isort: skip
    Character, CharacterSystem, ConvexShape, Fill, GridRaySystem, Level, LevelObject, OverlapBegan,
    PhysicsSystem, Projectile, RenderSystem, RigidBody, Sensor, System, Text, TileGrid, TileHit,
    TileImage, TileType, Transform, Velocity, World, load_level, run, saveable,
)  # fmt: skip

METRE = 128  # of the map's pixels, which is one tile
RUN_SPEED, BULLET_SPEED, GRAVITY = 6 * METRE, 18 * METRE, 30 * METRE
CONTROLS = """\
Arrows: run    Space: jump    Down: drop    X: shoot (Up or Down aims)
Backspace: rewind    F5: save    F9: load    R: reset    F1: inspect    Esc: quit"""
ART = ":resources:images/animated_characters/female_adventurer/femaleAdventurer_{}.png"
STANDING, RUNNING, JUMPING = 1, 2, 3


@saveable
@dataclass
class Lift:
    start: float
    travel: float
    seconds: float  # there and back


@saveable
@dataclass
class Trigger:
    kind: str  # the object's class in Tiled


def spawn_hero(world: World, thing: LevelObject) -> int:
    poses = {STANDING: ["idle"], RUNNING: [f"walk{n}" for n in range(8)], JUMPING: ["jump"]}
    look = TileGrid([[STANDING]], (120, 160), smooth=True, layer=1)
    for pose, names in poses.items():
        frames = [(ART.format(name), 0.06) for name in names]
        image = TileImage(frames[0][0], offset=(-0.5, -0.36), frames=frames)
        look.types[pose] = TileType(solid=False, image=image)
    legs = Character(air_acceleration=50 * METRE, jump_height=2.5 * METRE)
    return world.spawn(thing.transform, ConvexShape.capsule((0, -28), (0, 28), 30), legs, look)


def spawn_crate(world: World, thing: LevelObject) -> None:
    world.spawn(thing.transform, thing.shape, thing.grid, RigidBody(density=0.25))


def spawn_lift(world: World, thing: LevelObject) -> None:
    start, end = thing.position.x, thing.properties["to"].position.x
    lift, body = Lift(start, end - start, thing.properties["seconds"]), RigidBody("kinematic")
    world.spawn(thing.transform, thing.shape, thing.grid, body, Velocity(), lift)


def spawn_trigger(world: World, thing: LevelObject) -> None:
    entity = world.spawn(thing.transform, thing.shape, Sensor(), Trigger(thing.kind))
    if thing.grid:
        world.add(entity, thing.grid)


def control_hero(world: World, dt: float) -> None:
    keys = world.input
    for _, hero, transform, look in world.query(Character, Transform, TileGrid):
        way = keys.axis("left", "right")
        hero.run = way * RUN_SPEED
        transform.scale = (way or transform.scale.x, 1)
        look[0, 0] = JUMPING if not hero.grounded else RUNNING if way else STANDING
        if keys.pressed("space"):
            hero.jump()
        if keys.released("space"):
            hero.release_jump()
        if keys.pressed("down"):
            hero.drop()
        if keys.pressed("x"):
            aim = keys.axis("down", "up") * BULLET_SPEED
            flight = Velocity((0, aim) if aim else (transform.scale.x * BULLET_SPEED, 0))
            ball = ConvexShape.circle(12), Fill("orangered")
            world.spawn(Transform(transform.position), flight, Projectile(), *ball)


def move_lifts(world: World, dt: float) -> None:
    for _, lift, transform, velocity in world.query(Lift, Transform, Velocity):
        along = (1 - math.cos(math.tau * world.time / lift.seconds)) / 2
        velocity.linear = ((lift.start + lift.travel * along - transform.x) / dt, 0)


class Rules(System):
    """Digging, coins, water and the flag. The camera follows the hero."""

    saved = ("coins", "won")

    def __init__(self, level: Level, status: Text) -> None:
        self.level, self.status, self.hero = level, status, level.object("hero").entity or 0
        self.coins, self.won = 0, False
        self.all_coins = sum(thing.kind == "coin" for thing in level.objects)

    def process(self, dt: float) -> None:
        world, hero = self.world, self.world.get(self.hero, Transform)
        for hit in world.events(TileHit):
            world.despawn(hit.entity)
            self.dig(world.get(hit.grid, TileGrid), hit)
        for overlap in world.events(OverlapBegan):
            other = overlap.other(self.hero)
            if other and (trigger := world.try_get(other, Trigger)):
                if trigger.kind == "coin":
                    self.coins += 1
                    world.despawn(other)
                elif trigger.kind == "water":
                    hero.position = self.level.object("hero").position
                self.won |= trigger.kind == "goal"
        self.status.text = f"{'You made it!   ' * self.won}Coins: {self.coins} / {self.all_coins}"
        self.follow(hero.x, dt)

    def dig(self, ground: TileGrid, hit: TileHit) -> None:
        if hit.tile and ground.type_of(hit.tile).data.get("class") == "earth":
            x, y = hit.cell
            ground[x, y] = self.world.get(self.level.grid("plants"), TileGrid)[x, y + 1] = 0

    def follow(self, x: float, dt: float) -> None:
        camera = self.world.camera
        half = camera.size[0] / camera.zoom / 2
        x = min(max(x, half), self.level.size.x - half)
        camera.center += ((x - camera.center.x) * 5 * dt, 0)


def build() -> World:
    systems = PhysicsSystem(gravity=(0, -GRAVITY)), CharacterSystem(), GridRaySystem()
    world = World(control_hero, move_lifts, *systems, units_per_metre=METRE)
    spawn = {"hero": spawn_hero, "crate": spawn_crate, "lift": spawn_lift}
    spawn |= dict.fromkeys(("coin", "water", "goal"), spawn_trigger)
    level = load_level(world, Path(__file__).with_suffix(".tmx"), spawn=spawn)
    world.get(level.grid("ground"), TileGrid).solid_border = True  # no bullet flies on for ever
    world.spawn(status := Text("", size=18, screen="top-right", layer=9))
    world.spawn(Text(CONTROLS, screen="top-left", layer=9))
    world.add_system(Rules(level, status))
    world.add_system(RenderSystem(level.background or "skyblue"))
    world.camera.frame((0, 0), (level.size.y * 16 / 9, level.size.y))
    return world


def report(world: World) -> str:
    return world.system(Rules).status.text


if __name__ == "__main__":
    run(build, rewind_key="backspace", quicksave="carom-platformer.save")
