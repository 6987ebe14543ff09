"""The scenes, as plain data that every engine builds from, and as carom worlds."""

import math
from typing import NamedTuple

import numpy as np

from carom import ConvexShape, PhysicsSystem, RigidBody, Transform, World

GRAVITY, FRICTION, DENSITY, DT = 10.0, 0.6, 1.0, 1 / 60


class Piece(NamedTuple):
    x: float
    y: float
    shape: ConvexShape
    static: bool = False


def ground(width: float) -> Piece:
    """Its top is at y = 0."""
    return Piece(0, -0.5, ConvexShape.box(width, 1), static=True)


def pyramid(base: int) -> list[Piece]:
    """1 m boxes, `base` along the bottom: 20, 44 and 100 make 210, 990 and 5,050. Top box last."""
    return [ground(base + 40), *_stack(base, 0, 0)]


def rain(count: int = 2000) -> list[Piece]:
    """Boxes, circles and hexagons 0.5 m across, above a 40 m bin."""
    shapes = ConvexShape.box(0.5, 0.5), ConvexShape.circle(0.25), ConvexShape.regular(6, 0.25)
    walls = [Piece(x, 30, ConvexShape.box(1, 60), static=True) for x in (-20.5, 20.5)]
    jitter = np.random.default_rng(1).uniform(-0.1, 0.1, count).tolist()
    drops = [
        Piece((n % 50 - 24.5) * 0.75 + jitter[n], 2 + n // 50 * 0.75, shapes[n % 3])
        for n in range(count)
    ]
    return [ground(42), *walls, *drops]


def small_pyramids(count: int = 1000) -> list[Piece]:
    """Pyramids of 10 on shelves, 40 to a shelf. They soon fall asleep."""
    shelves = [ground(250)._replace(y=8 * n - 0.5) for n in range(math.ceil(count / 40))]
    stacks = (_stack(4, (n % 40 - 19.5) * 6, n // 40 * 8) for n in range(count))
    return [*shelves, *(box for stack in stacks for box in stack)]


def _stack(base: int, x: float, y: float) -> list[Piece]:
    box = ConvexShape.box(1, 1)
    return [
        Piece(x + column - (base - row - 1) / 2, y + row + 0.5, box)
        for row in range(base)
        for column in range(base - row)
    ]


def physics_world(pieces: list[Piece], sleep: bool = False) -> World:
    """Entity ids follow the order of `pieces`, from 1."""
    world = World(PhysicsSystem(gravity=(0, -GRAVITY), sleep=sleep), dt=DT)
    for x, y, shape, static in pieces:
        body = RigidBody("static" if static else "dynamic", density=DENSITY, friction=FRICTION)
        world.spawn(Transform((x, y)), shape, body)
    return world
