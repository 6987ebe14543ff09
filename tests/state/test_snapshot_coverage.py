"""A restore also brings back overlaps, projectiles, dragging and the picture."""

import numpy as np
import pytest

from carom import (
    CharacterSystem,
    ConvexShape,
    Fill,
    GridRaySystem,
    Lines,
    MouseDrag,
    MovementSystem,
    OverlapBegan,
    OverlapEnded,
    PhysicsSystem,
    Projectile,
    RenderSystem,
    RigidBody,
    SATCollisionSystem,
    Sensor,
    Text,
    TileGrid,
    TileHit,
    TileType,
    Transform,
    Velocity,
    World,
)
from carom.systems.render.painters.interpolation import PoseHistory

BOX = ConvexShape.box(1, 1)


def crossing(*systems):
    """A box slides through a sensor and then a sensor tile, beside a pair that stays put."""
    world = World(*systems)
    for at in [(3, 0.5), (-9, 0)]:
        world.spawn(Transform(at), BOX, Sensor())
    world.spawn(Transform((6, 0)), TileGrid([[1]], types={1: TileType(sensor=True)}))
    body = [RigidBody()] if isinstance(systems[0], PhysicsSystem) else []
    world.spawn(Transform((-9, 0.5)), BOX, *body)
    world.spawn(Transform((0, 0.5)), BOX, Velocity((12, 0)), *body)
    return world


def overlaps_until(world, last):
    seen = []
    while world.steps < last:
        world.step()
        events = *world.events(OverlapBegan), *world.events(OverlapEnded)
        seen += [(world.steps, event) for event in events]
    return seen


@pytest.mark.parametrize(
    "systems",
    [
        lambda: (MovementSystem(), SATCollisionSystem()),
        lambda: (PhysicsSystem(gravity=(0, 0)),),
        lambda: (MovementSystem(), CharacterSystem()),
    ],
)
@pytest.mark.slow
def test_overlaps_begin_and_end_once_whatever_is_restored(systems):
    expected = overlaps_until(crossing(*systems()), 45)
    assert len([step for step, _ in expected if step > 1]) == 4
    world, snapshots = crossing(*systems()), []
    for _ in range(45):
        snapshots.append(world.snapshot())
        world.step()
    for at in (15, 0, 33, 22, 1):
        for target in (world, crossing(*systems())):
            target.restore(snapshots[at])
            assert overlaps_until(target, 45) == [each for each in expected if each[0] > at]
        world.restore(snapshots[14])


def test_pairs_are_right_straight_after_a_restore():
    world = crossing(MovementSystem(), SATCollisionSystem())
    collisions = world.system(SATCollisionSystem)
    world.step(15)
    inside = world.snapshot()
    world.step(8)
    assert collisions.touching(5) == []
    world.restore(inside)
    assert collisions.touching(5) == [1]


def test_projectiles_break_the_same_tiles_again():
    world = World(GridRaySystem(gravity=(0, -9)))
    grid = TileGrid(np.pad([[0]], 8, constant_values=1), solid_border=True)
    world.spawn(Transform(), grid)
    world.spawn(Transform((8.5, 8.5)), Velocity((23, 9)), Projectile(1, breaks_tiles=True))

    def hits():
        return [(world.step(), world.events(TileHit)) for _ in range(60)], grid.tiles.tolist()

    world.step(20)
    snapshot, tiles = world.snapshot(), grid.tiles.sum()
    expected = hits()
    assert grid.tiles.sum() < tiles
    world.system(GridRaySystem).gravity = (0, 0)
    world.restore(snapshot)
    assert hits() == expected


def test_a_drag_comes_back_and_ends_if_the_button_is_up():
    world = World(drag := MouseDrag(color="red"), PhysicsSystem())
    box = world.spawn(Transform(), BOX, RigidBody())
    world.input.press("mouse_left")
    world.step()
    dragging = world.snapshot()
    world.input.release("mouse_left")
    world.step(2)
    world.restore(dragging)
    assert drag.held == box
    world.step()
    assert (drag.held, len(world)) == (None, 1)


def test_the_picture_is_right_straight_after_a_restore():
    world = World(MovementSystem(), render := RenderSystem())
    world.camera.size = (320, 240)
    text, lines, grid = Text("before"), Lines([(-3, -2), (3, -2)]), TileGrid(np.ones((2, 2), int))
    world.spawn(Transform((0, 2)), text)
    world.spawn(lines)
    world.spawn(Transform((-3, 0)), grid)
    box = world.spawn(Transform(), BOX, Fill("red"), Velocity((6, 0)))
    snapshot, expected = world.snapshot(), render.image().tobytes()
    text.text, lines.points, grid[0, 0] = "after", [(0, 0), (1, -2)], 0
    world.get(box, Fill).color = "blue"
    world.step(20)
    assert render.image().tobytes() != expected
    world.restore(snapshot)
    assert world.service(PoseHistory).before_last_step is None  # nothing to blend from
    assert render.image().tobytes() == expected
