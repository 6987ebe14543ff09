"""The scenes, as plain data that every engine builds from, and as carom worlds."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from carom import (
    CompoundShape,
    ConvexShape,
    PhysicsSystem,
    RevoluteJoint,
    RigidBody,
    Transform,
    Vec2,
    Velocity,
    World,
)

GRAVITY, FRICTION, DENSITY, DT = 10.0, 0.6, 1.0, 1 / 60


class Piece(NamedTuple):
    x: float
    y: float
    shape: ConvexShape | CompoundShape
    static: bool = False
    spin: float = 0  # radians a second; a piece that spins is kinematic
    hinges: tuple[int, ...] = ()  # earlier pieces, each hinged to this one half way between them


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


def one_awake() -> list[Piece]:
    """The small pyramids, and a paddle beside them that never stops turning."""
    return [*small_pyramids(), Piece(140, 5, ConvexShape.box(2, 0.2), spin=1)]


def drum(count: int = 2000) -> list[Piece]:
    """Boxes 0.25 m across, tumbling in a square drum of 20 m."""
    corners = [Vec2(x, y) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))]
    walls = [ConvexShape([a * 10, a * 11, b * 11, b * 10]) for a, b in pairwise(corners)]
    box = ConvexShape.box(0.25, 0.25)
    boxes = [Piece((n % 50 - 24.5) * 0.35, n // 50 * 0.35 - 9.5, box) for n in range(count)]
    return [Piece(0, 0, CompoundShape(walls), spin=0.4), *boxes]


def net(side: int = 50) -> list[Piece]:
    """Discs 1 m apart, each hinged to its neighbours, hung by the middle of the top row."""
    disc = ConvexShape.circle(0.2)
    pieces = []
    for index in range(side * side):
        row, column = divmod(index, side)
        hinges = (index - 1,) * (column > 0) + (index - side,) * (row > 0)
        fixed = row == 0 and abs(column - side // 2) <= 3
        pieces.append(Piece(column, -row, disc, static=fixed, hinges=hinges))
    return pieces


def hinges(pieces: list[Piece]) -> Iterator[tuple[int, int, Vec2]]:
    """The indices of each hinge's two pieces, and where it is."""
    for b, piece in enumerate(pieces):
        for a in piece.hinges:
            if not (piece.static and pieces[a].static):
                yield a, b, Vec2(piece.x + pieces[a].x, piece.y + pieces[a].y) / 2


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
    for x, y, shape, static, spin, _ in pieces:
        kind = "static" if static else "kinematic" if spin else "dynamic"
        body = RigidBody(kind, density=DENSITY, friction=FRICTION)
        entity = world.spawn(Transform((x, y)), shape, body)
        if spin:
            world.add(entity, Velocity(angular=spin))
    for a, b, anchor in hinges(pieces):
        world.spawn(RevoluteJoint(a + 1, b + 1, anchor))
    return world
