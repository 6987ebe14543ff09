"""Small pieces that the physics tests build their scenes from."""

import numpy as np

from carom import ConvexShape, PhysicsSystem, RigidBody, Transform, Velocity, World

BOX = ConvexShape.box(1, 1)
BALL = ConvexShape.circle(0.5)


def physics(*systems, metre=1, **options):
    return World(PhysicsSystem(**options), *systems, units_per_metre=metre)


def ground(world, at=(0, 0), width=400, **options):
    """A static slab whose top is at `at`."""
    metre = world.units_per_metre
    where = Transform((at[0], at[1] - metre / 2), scale=metre)
    return world.spawn(where, ConvexShape.box(width, 1), RigidBody("static", **options))


def body(world, at, shape=BOX, velocity=(0, 0), spin=0, angle=0, **options):
    return world.spawn(Transform(at, angle), shape, Velocity(velocity, spin), RigidBody(**options))


def pyramid(world, rows, at=(0, 0)):
    """Boxes of one metre, bottom row first."""
    metre = world.units_per_metre
    box = ConvexShape.box(metre, metre)
    return [
        body(world, np.add(at, ((column + (row - rows + 1) / 2) * metre, (row + 0.5) * metre)), box)
        for row in range(rows)
        for column in range(rows - row)
    ]


def position(world, entity):
    return world.get(entity, Transform).position


def velocity(world, entity):
    return world.get(entity, Velocity).linear


def angle(world, entity):
    return world.get(entity, Transform).angle


def awake(world, entity):
    return world.get(entity, RigidBody).awake
