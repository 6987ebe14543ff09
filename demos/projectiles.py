"""Projectiles dig through a grid, destroying each tile that they hit."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from carom import (
    ConvexShape,
    Fill,
    GridRaySystem,
    Lines,
    Projectile,
    RenderSystem,
    System,
    Text,
    TileGrid,
    TileHit,
    TileType,
    Transform,
    Vec2,
    Velocity,
    World,
    run,
    saveable,
)

STEPS_A_SECOND = 60
TILES, TILE_SIZE = 50, 20  # a side; pixels
SIDE = TILES * TILE_SIZE

START = Vec2(304.5, SIDE - 204.3)
VELOCITY = Vec2(23, -40) * STEPS_A_SECOND
GRAVITY = Vec2(0, -0.08) * STEPS_A_SECOND**2
BOUNCE = 0.95

SWARM, STORM = 2000, 100_000  # projectiles in one release; no release follows a storm
SWARM_SPEED = 240
TRAIL_LENGTH = 40  # points
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))  # its multiples never repeat a direction

DOT, MARK, SPECK, DUST = map(ConvexShape.circle, (5, 4, 2, 0.7))

CONTROLS = """\
Click: fire    Space: release thousands    M: 100,000    G: gravity
Backspace: rewind    F5: save    F9: load    R: reset    F1: inspect    Esc: quit"""


@saveable
@dataclass
class Trail:
    """A projectile's recent path, and the entities that show it and its next position."""

    line: int
    mark: int
    points: deque[Vec2] = field(default_factory=lambda: deque(maxlen=TRAIL_LENGTH))


@saveable
class Status:
    """Marks the text that counts projectiles and tiles."""


def clear_tile_at(world: World, point: Vec2) -> bool:
    """Make room for a projectile. False if the point is off the grid."""
    _, grid = next(world.query(TileGrid))
    cell = grid.cell_at(point)
    if cell in grid:
        grid[cell] = 0
    return cell in grid


def fire(world: World, start: Vec2, velocity: Vec2) -> None:
    if not clear_tile_at(world, start):
        return
    trail = Trail(
        line=world.spawn(Lines([], "blue", 2, layer=2)),
        mark=world.spawn(Transform(start + velocity * world.dt), MARK, Fill("hotpink", layer=3)),
    )
    trail.points.append(start)
    shot = Projectile(BOUNCE, breaks_tiles=True)
    world.spawn(Transform(start), Velocity(velocity), shot, DOT, Fill("red", layer=4), trail)


def release_swarm(world: World, count: int) -> None:
    if len(world) > STORM:
        return
    middle = Vec2(SIDE + TILE_SIZE, SIDE + TILE_SIZE) / 2
    clear_tile_at(world, middle)
    shot, dot = Projectile(BOUNCE, breaks_tiles=True), DUST if count == STORM else SPECK
    world.spawn_many(count, Transform(middle), Velocity(), shot, dot, Fill("red", layer=1))
    square = np.random.default_rng(world.steps).uniform(-1, 1, (2 * count, 2))
    disc = square[(square * square).sum(axis=1) < 1]  # about 79% of them, which is enough
    with world.batch(Velocity) as (velocity,):
        velocity.linear[-count:] = disc[:count] * SWARM_SPEED  # the newest come last


class Controls(System):
    def process(self, dt: float) -> None:
        world, keys = self.world, self.world.input
        if keys.pressed("g"):
            rays = world.system(GridRaySystem)
            rays.gravity = (0, 0) if rays.gravity.y else GRAVITY
        if keys.pressed("mouse_left"):
            fire(world, keys.mouse, VELOCITY.rotated(len(world) * GOLDEN_ANGLE))
        if keys.pressed("space"):
            release_swarm(world, SWARM)
        if keys.pressed("m"):
            release_swarm(world, STORM)


class Trails(System):
    def process(self, dt: float) -> None:
        world = self.world
        for hit in world.events(TileHit):
            if trail := world.try_get(hit.entity, Trail):
                trail.points.append(hit.point)
        for _, transform, velocity, trail in world.query(Transform, Velocity, Trail):
            trail.points.append(transform.position)
            world.get(trail.line, Lines).points = trail.points
            world.get(trail.mark, Transform).position = transform.position + velocity.linear * dt


def show_status(world: World, dt: float) -> None:
    for _, text, _ in world.query(Text, Status):
        text.text = report(world)


def build() -> World:
    world = World(
        Controls(),
        GridRaySystem(),
        Trails(),
        show_status,
        RenderSystem(background="white"),
        dt=1 / STEPS_A_SECOND,
        units_per_metre=TILE_SIZE,
    )
    world.camera.size = (SIDE, SIDE)
    world.camera.frame((0, 0), (SIDE, SIDE))
    grid = TileGrid(
        np.ones((TILES, TILES)),
        TILE_SIZE,
        solid_border=True,
        types={1: TileType(color="lightgreen")},
        line_color="black",
        background="white",
    )
    world.spawn(Transform(), grid)
    fire(world, START, VELOCITY)
    world.spawn(Text(CONTROLS, screen="bottom-left", layer=5))
    world.spawn(Text(report(world), screen="top-right", layer=5), Status())
    return world


def report(world: World) -> str:
    _, grid = next(world.query(TileGrid))
    with world.batch(Projectile) as (projectiles,):
        count = len(projectiles)
    gravity = "on" if world.system(GridRaySystem).gravity.y else "off"
    return f"Projectiles: {count:,}    Tiles left: {grid.tiles.sum():,}    Gravity: {gravity}"


if __name__ == "__main__":
    run(build, rewind_key="backspace", quicksave="carom-projectiles.save")
