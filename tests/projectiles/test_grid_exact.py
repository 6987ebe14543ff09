"""Rays and bounces against exact fractions.

The reference walks nothing: it tests the line against every solid square and every corner.
"""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

from carom import GridRaySystem, Projectile, TileGrid, TileHit, Transform, Velocity, World

SIDE = 6


def touching(value):
    return {math.floor(value), math.ceil(value) - 1}


def first_contact(solid, start, delta):
    """When a line first gets inside the solid area, or between two tiles that share a corner."""
    times = {Fraction(0), Fraction(1)}
    for axis in (0, 1):
        if delta[axis]:
            times |= {(line - start[axis]) / delta[axis] for line in range(SIDE + 1)}
    times = sorted(time for time in times if 0 <= time <= 1)

    def cells(time):
        x, y = (start[axis] + delta[axis] * time for axis in (0, 1))
        return {(i, j) for i in touching(x) for j in touching(y)}

    instant = Fraction(1, 10**40)
    for time in times:
        before, here, after = (cells(time + way * instant) - solid for way in (-1, 0, 1))
        if not after:
            return time
        if time > 0 and len(here) == 2 and len(cells(time)) == 4:
            (ax, ay), (bx, by) = here
            if ax != bx and ay != by and before != after:
                return time
    return None


def random_tiles(chance):
    tiles = np.array([[chance.random() < 0.3 for _ in range(SIDE)] for _ in range(SIDE)])
    return tiles, set(map(tuple, np.argwhere(tiles).tolist()))


def random_lines(chance, solid, count, denominator):
    """Lines that start in the open. Halves and quarters meet many corners and run along seams."""
    lines = []
    while len(lines) < count:
        x0, y0, x1, y1 = (
            Fraction(chance.randint(-denominator, (SIDE + 1) * denominator), denominator)
            for _ in range(4)
        )
        x1, y1 = chance.choice([(x1, y1), (x1, y1), (x0, y1), (x1, y0)])
        if {(x, y) for x in touching(x0) for y in touching(y0)} - solid:
            lines.append(((x0, y0), (x1, y1)))
    return lines


@pytest.mark.parametrize(
    ("denominator", "size", "place"),
    [
        (1, 1, {}),
        (2, 1, {}),
        (4, (32, 8), {"position": (-64, 5), "angle": math.pi / 2, "scale": (-2, 0.5)}),
        (1_000_003, 0.1, {}),
        (1_000_003, 20, {"position": (300.7, -41.3), "angle": 0.7, "scale": (1.3, -0.6)}),
    ],
)
@pytest.mark.slow
def test_casts_agree_with_exact_fractions(denominator, size, place):
    chance, transform = random.Random(denominator), Transform(**place)
    rays = GridRaySystem()
    world = World(rays)
    entity = world.spawn(transform)
    for _ in range(20):
        tiles, solid = random_tiles(chance)
        grid = TileGrid(tiles, size)
        world.add(entity, grid)
        lines = random_lines(chance, solid, 50, denominator)
        placed = (np.array(lines, float) * grid.tile_size).reshape(-1, 2)
        placed = np.array([transform.to_world(point) for point in placed])
        found = rays.cast(placed[::2], placed[1::2])
        for row, (start, end) in enumerate(lines):
            time = first_contact(solid, start, (end[0] - start[0], end[1] - start[1]))
            assert found.hit[row] == (time is not None), (solid, start, end)
            if time is not None:
                a, b = placed[2 * row : 2 * row + 2]
                assert found.fraction[row] == pytest.approx(time, abs=1e-9), (solid, start, end)
                assert found.point[row] == pytest.approx(a + (b - a) * float(time), abs=1e-8)
                assert tuple(found.cell[row]) in solid
                assert found.normal[row] @ (b - a) < 0


def exact_flight(solid, position, delta, bounce):
    """The hit points and the end of one step, for a path that meets no corner."""
    points, left = [], Fraction(1)
    while (time := first_contact(solid, position, [part * left for part in delta])) is not None:
        position = [at + part * left * time for at, part in zip(position, delta, strict=True)]
        left *= 1 - time
        delta[0 if position[0].denominator == 1 else 1] *= -bounce
        points.append(position)
    return points, [at + part * left for at, part in zip(position, delta, strict=True)]


@pytest.mark.parametrize("hook", [None, lambda crossing: crossing.tile != 0])
@pytest.mark.slow
def test_bouncing_flights_agree_with_exact_fractions(hook):
    chance, bounces = random.Random(7), 0
    border = {(x, y) for x in range(-1, SIDE + 1) for y in range(-1, SIDE + 1)}
    border -= {(x, y) for x in range(SIDE) for y in range(SIDE)}
    for _ in range(20):
        tiles, solid = random_tiles(chance)
        world = World(GridRaySystem(is_solid=hook), dt=1)
        world.spawn(Transform(), TileGrid(tiles, solid_border=True))
        expected = {}
        for cell in np.argwhere(~tiles).tolist():
            start = [index + chance.random() for index in cell]
            delta, bounce = [chance.uniform(-9, 9) for _ in "xy"], chance.choice([1, 0.75, 0.5])
            entity = world.spawn(Transform(start), Velocity(delta), Projectile(bounce))
            exact = [list(map(Fraction, start)), list(map(Fraction, delta)), Fraction(bounce)]
            expected[entity] = exact_flight(solid | border, *exact)
        world.step()
        for entity, (points, end) in expected.items():
            hits = [hit for hit in world.events(TileHit) if hit.entity == entity]
            assert len(hits) == len(points)
            for hit, point in zip(hits, points, strict=True):
                assert hit.point == pytest.approx(point, abs=1e-9)
                assert hit.point["xy".index(hit.axis)] == point["xy".index(hit.axis)]
            assert world.get(entity, Transform).position == pytest.approx(end, abs=1e-9)
            bounces += len(hits)
    assert bounces > 1000


@pytest.mark.parametrize("hook", [None, lambda crossing: crossing.tile != 0])
@pytest.mark.parametrize("gravity", [(0, 0), (0, -10), (-7, -7)])
@pytest.mark.parametrize(
    "place", [{}, {"angle": math.pi / 4}, {"position": (1e4, 0.1), "angle": 2, "scale": (-0.3, 7)}]
)
@pytest.mark.slow
def test_nothing_leaks_from_a_cell_of_a_chequerboard(place, gravity, hook):
    chance, transform = random.Random(3), Transform(**place)
    world = World(GridRaySystem(gravity=gravity, is_solid=hook), dt=1 / 8)
    world.spawn(Transform((-2e4, -2e4)), TileGrid([[0]], 4e4))  # an empty grid is near too
    world.spawn(transform, TileGrid(np.indices((5, 5)).sum(axis=0) % 2))
    for _ in range(8 if hook else 200):
        start = transform.to_world((2.5, 2.5))
        aim = transform.to_world([2.5 + chance.randint(-4, 4) for _ in "xy"])
        world.spawn(Transform(start), Velocity(aim - start), Projectile(chance.choice([0, 0.5, 1])))
    for _ in range(6):
        world.step(10)
        for _, at, _ in world.query(Transform, Projectile):
            assert transform.to_local(at.position) == pytest.approx((2.5, 2.5), abs=0.5 + 1e-8)


@pytest.mark.slow
def test_the_quick_loop_over_empty_cells_changes_no_result():
    """With a hook every cell is visited the careful way. Whole-number lines meet many corners."""
    chance = np.random.default_rng(11)
    tiles = chance.random((90, 70)) < 0.02
    starts, moves = chance.integers(1, 140, (300, 2)) / 2, chance.integers(-6, 7, (300, 2)) * 16
    results = []
    for hook in (None, lambda crossing: crossing.tile):
        world = World(GridRaySystem(is_solid=hook), dt=1)
        world.spawn(Transform(), TileGrid(tiles, solid_border=True))
        for start, move in zip(starts, moves, strict=True):
            world.spawn(Transform(start), Velocity(move), Projectile(breaks_tiles=True))
        world.step()
        results.append(world.events(TileHit))
    assert len(results[0]) > 300
    assert results[0] == results[1]
