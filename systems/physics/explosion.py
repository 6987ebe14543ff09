"""A blast that pushes the dynamic bodies around a point."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...components.rigid_body import RigidBody
from ...components.transform import Velocity
from ...engine.ecs.entities import storage_of
from ...engine.ecs.requirements import add_required, check_declared
from ...engine.errors import BadValueError, CaromError, LimitError
from ...engine.geometry.query import QueryFilter
from ...engine.geometry.store import ShapeStore
from ...engine.vector import Vec2
from ..collision.colliders import Colliders
from ..collision.queries import Nearest, Queries

if TYPE_CHECKING:
    from ...world import World

_UP = Vec2(0.0, 1.0)


def explode(
    world: World, center: Vec2, radius: float, impulse: float, seen: QueryFilter
) -> list[int]:
    """As in Box2D, a body's share goes by the width that it shows, and lands on its near side."""
    caught: list[tuple[Nearest, RigidBody]] = []
    for near in world.service(Queries).near(center, radius, seen, every=True):
        body = world.try_get(near.entity, RigidBody)
        if body is not None and body.kind == "dynamic" and near.distance < radius:
            caught.append((near, body))
    slots = [storage_of(world).slots[near.entity] for near, _ in caught]
    check_declared(storage_of(world), RigidBody)
    add_required(world, RigidBody, np.array(slots, np.int64))
    store = world.service(Colliders).place()
    velocities = [world.get(near.entity, Velocity) for near, _ in caught]
    before = [(velocity.linear, velocity.angular) for velocity in velocities]
    try:
        for slot, (near, body) in zip(slots, caught, strict=True):
            point, direction = _aim(center, near, body)
            fade = 1 - max(near.distance, 0.0) / radius
            metres = _width(store, slot, direction) / world.units_per_metre
            body.apply_impulse(direction * (impulse * metres * fade), point)
    except CaromError as error:
        for velocity, (linear, angular) in zip(velocities, before, strict=True):
            velocity.linear, velocity.angular = linear, angular
        if not isinstance(error, BadValueError):
            raise
        raise LimitError(
            f"An impulse of {impulse:g} would throw entity {near.entity} past the limit of "
            "speed. Use a smaller one."
        ) from None
    return sorted(near.entity for near, _ in caught)


def _aim(center: Vec2, near: Nearest, body: RigidBody) -> tuple[Vec2, Vec2]:
    """Where the blow lands, and its direction. From inside, it goes through the centre of mass."""
    if near.distance > 0:
        return near.point, -near.normal
    point = body.center_of_mass
    return point, _UP if point == center else (point - center).normalized()


def _width(store: ShapeStore, slot: int, direction: Vec2) -> float:
    """Of a shape, to someone who looks along `direction`."""
    first, count = store.colliders[["first_part", "part_count"]][slot].tolist()
    parts = np.asarray(store.shapes.parts)[first : first + count]
    points = np.asarray(store.shapes.placed)["point"]
    edges = [
        direction.cross(point) + side * radius
        for start, end, radius in parts[["first", "end", "radius"]].tolist()
        for point in points[start:end].tolist()
        for side in (-1, 1)
    ]
    return float(max(edges) - min(edges))
