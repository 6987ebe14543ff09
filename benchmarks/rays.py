"""10,000 rays in a 512 x 512 grid, 5% solid, beside the same traversal in plain Python."""

import math

import numpy as np

from carom import GridRaySystem, TileGrid, Transform, World

from .timing import Row

SIDE, RAYS, REACH = 512, 10_000, 100


def first_solid(
    tiles: list[list[int]], x0: float, y0: float, x1: float, y1: float
) -> tuple[int, int, float, float] | None:
    """The textbook loop over nested lists: the cell that is hit, and the point."""
    x, y, dx, dy = int(x0), int(y0), x1 - x0, y1 - y0
    step_x, step_y = (1 if dx > 0 else -1), (1 if dy > 0 else -1)
    each_x, next_x = (abs(1 / dx), (x + (dx > 0) - x0) / dx) if dx else (math.inf, math.inf)
    each_y, next_y = (abs(1 / dy), (y + (dy > 0) - y0) / dy) if dy else (math.inf, math.inf)
    while True:
        if next_x <= next_y:
            time, x, next_x = next_x, x + step_x, next_x + each_x
        else:
            time, y, next_y = next_y, y + step_y, next_y + each_y
        if time > 1 or not (0 <= x < SIDE and 0 <= y < SIDE):
            return None
        if tiles[x][y]:
            return x, y, x0 + dx * time, y0 + dy * time


def rows() -> list[Row]:
    random = np.random.default_rng(1)
    grid = TileGrid(random.random((SIDE, SIDE)) < 0.05)
    starts = random.uniform(0, SIDE, (RAYS, 2))
    angles = random.uniform(0, math.tau, RAYS)
    ends = starts + REACH * np.column_stack((np.cos(angles), np.sin(angles)))
    system = GridRaySystem()
    World(system).spawn(Transform(), grid)
    tiles, lines = grid.tiles.tolist(), np.hstack((starts, ends)).tolist()

    def ours() -> object:
        return system.cast(starts, ends)

    def plain() -> object:
        return [first_solid(tiles, *line) for line in lines]

    return [Row("10,000 rays in a 512 x 512 grid", ours, "plain Python", plain, calls=3)]
