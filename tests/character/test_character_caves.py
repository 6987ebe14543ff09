"""Random input in random caves, judged by shapely; and the same jump at any frame rate."""

import math

import numpy as np
import pytest
import shapely
from shapely import affinity

from carom import Character, CharacterSystem, ConvexShape, TileGrid, TileType, Transform, World
from carom.engine.fixed_step import FixedStep

OUTLINES = {
    1: [(0, 0), (1, 0), (1, 1), (0, 1)],
    2: [(0, 0), (1, 0), (1, 1)],
    3: [(0, 0), (1, 0), (0, 1)],
    4: [(0, 1), (1, 0), (1, 1)],
    5: [(0, 0), (1, 0), (1, 0.2), (0, 0.2)],
    6: [(0, 0), (1, 0), (0.5, 1)],
    7: [(0, 0), (1, 0), (1, 0.5)],
}
TYPES = {tile: TileType(shape=ConvexShape(points)) for tile, points in OUTLINES.items()}
TYPES[8] = TileType(one_way=True)
SHAPES = [
    ConvexShape.box(0.6, 0.9),
    ConvexShape.box(1, 1),
    ConvexShape.capsule((0, -0.2), (0, 0.2), 0.3),
    ConvexShape.circle(0.5),
]
SIDE = 16


def cave(random):
    tiles = random.choice(9, (SIDE, SIDE), p=[0.72, 0.07, *[0.03] * 7])
    tiles[7:10, 7:10] = 0
    room = shapely.box(0, 0, SIDE, SIDE)
    rock = [room.buffer(50).difference(room)] + [
        shapely.Polygon(np.add(OUTLINES[tile], cell))
        for cell, tile in np.ndenumerate(tiles)
        if tile in OUTLINES
    ]
    return TileGrid(tiles, solid_border=True, types=TYPES), shapely.union_all(rock)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_random_input_never_ends_a_step_inside_a_tile(seed):
    random = np.random.default_rng(seed)
    grid, rock = cave(random)
    world = World(CharacterSystem(gravity=(0, 0 if seed % 4 == 3 else -30)))
    pose = Transform(angle=random.uniform(0, math.tau) if seed % 3 == 2 else 0)
    world.spawn(pose, grid)
    rock = affinity.rotate(rock, pose.angle, (0, 0), use_radians=True)
    for shape in SHAPES:
        world.spawn(Transform(pose.to_world((8.5, 8.5))), shape, Character(air_jumps=3))
    heroes, trails = list(world.query(Character, Transform)), []
    for _ in range(600):
        for _, hero, _ in heroes:
            if random.random() < 0.1:
                hero.run, hero.run_y = random.choice([-60, -8, -1, 0, 1, 8, 60], 2).tolist()
            if random.random() < 0.15:
                random.choice([hero.jump, hero.jump, hero.release_jump, hero.drop])()
        world.step()
        assert not any(hero.crushed for _, hero, _ in heroes)
        trails.append([transform.position for _, _, transform in heroes])
    for shape, trail in zip(SHAPES, np.swapaxes(trails, 0, 1), strict=True):
        assert np.ptp(trail, axis=0).max() > 2
        cores = shapely.convex_hull(shapely.multipoints(trail[:, None] + np.array(shape.points)))
        if shape.radius:
            assert shapely.distance(cores, rock).min() > shape.radius - 1e-6
        else:
            assert not shapely.intersects(shapely.buffer(cores, -2e-5), rock).any()


def jump_drawn_at(frames_a_second):
    trail = []

    def script(world, dt):
        for _, hero, transform in world.query(Character, Transform):
            trail.append(transform.position)
            if world.steps == 10:
                hero.jump()

    world = World(script, CharacterSystem(gravity=(0, -30)))
    world.spawn(Transform((0, -1)), TileGrid([[1]] * 20))
    world.spawn(Transform((1, 0.5)), SHAPES[1], Character(run=3))
    pacer = FixedStep(world.dt)
    while world.steps < 60:
        world.step(pacer.steps_for(1 / frames_a_second))
    return trail[:60]


def test_a_jump_is_the_same_at_any_frame_rate():
    trail = jump_drawn_at(60)
    assert max(y for _, y in trail) == pytest.approx(2.75, abs=0.002)
    assert jump_drawn_at(30) == trail == jump_drawn_at(144)
