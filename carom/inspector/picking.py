"""What is under the cursor."""

import contextlib
from collections.abc import Iterator

import numpy as np

from ..components.rigid_body import RigidBody
from ..components.shapes import SHAPES
from ..components.sprite import Sprite
from ..components.tiles.grid import TileGrid
from ..components.transform import Transform, Velocity
from ..engine.ecs.entities import storage_of
from ..engine.errors import CaromError
from ..engine.limits import MAX_COORDINATE
from ..engine.vector import Vec2
from ..systems.render.debug.physics import all_joints, sprite_corners
from ..world import World

_MOST_NEARBY = 8


def entities_at(world: World, point: Vec2, reach: float) -> list[int]:
    """Likeliest first. A joint, a line or a mere position counts from `reach` away."""
    if max(map(abs, point)) + reach > MAX_COORDINATE:
        return []
    joints = [
        entity
        for entity, joint in all_joints(world)
        if any((anchor - point).length <= reach for anchor in joint.anchors)
    ]
    inside = near = []
    if any(
        storage_of(world).table(kind).count for kind in SHAPES
    ):  # or kernels would have to compile
        with contextlib.suppress(CaromError):  # a mistake in the world is the game's to report
            inside = world.at_point(point, sensors=True)
            near = world.in_box(point - (reach, reach), point + (reach, reach), sensors=True)
    pictured = sorted(  # what moves comes before scenery, and the newest is drawn on top
        {*inside, *_sprites(world, point)},
        key=lambda entity: (
            not world.has(entity, Velocity),
            not world.has(entity, RigidBody),
            -entity,
        ),
    )
    found = dict.fromkeys([*joints, *pictured, *_positions(world, point, reach), *near])
    grids = [*_grids(world, point)][::-1]
    things = [e for e in found if world.has(e, Velocity) or not world.has(e, TileGrid)]
    return list(dict.fromkeys(things + grids))


def _sprites(world: World, point: Vec2) -> Iterator[int]:
    for entity, sprite, pose in world.query(Sprite, Transform):
        if sprite.screen is None and sprite.tint.a:
            corners, local = sprite_corners(sprite), pose.to_local(point)
            if (corners.min(axis=0) <= local).all() and (local <= corners.max(axis=0)).all():
                yield entity


def _positions(world: World, point: Vec2, reach: float) -> list[int]:
    storage = storage_of(world)
    slots = storage.select((Transform,))
    away = np.hypot(*(storage.table(Transform).rows["position"][slots] - point).T)
    nearest = away.argsort(kind="stable")[:_MOST_NEARBY]
    found: list[int] = storage.entities[slots[nearest[away[nearest] <= reach]]].tolist()
    return found


def _grids(world: World, point: Vec2) -> Iterator[int]:
    for entity, grid, pose in world.query(TileGrid, Transform):
        with contextlib.suppress(CaromError):  # too far away to be a cell
            cell = grid.cell_at(pose.to_local(point))
            if grid.parallax == (1, 1) and cell in grid and grid[cell]:
                yield entity
