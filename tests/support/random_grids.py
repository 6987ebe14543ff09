"""Seeded grids of mixed tiles in any pose, and the same tiles as shapely sees them."""

import numpy as np
import shapely

from carom import CompoundShape, ConvexShape, TileGrid, TileType, Transform

BLOCK, RISE, FALL, SLAB, STAIR, LEDGE, WATER, GRASS = range(1, 9)
OUTLINES = {
    BLOCK: [(0, 0), (1, 0), (1, 1), (0, 1)],
    RISE: [(0, 0), (1, 0), (1, 1)],
    FALL: [(0, 0), (1, 0), (0, 1)],
    SLAB: [(0, 0), (1, 0), (1, 0.5), (0, 0.5)],
    STAIR: [(0, 0), (1, 0), (1, 1), (0.5, 1), (0.5, 0.5), (0, 0.5)],
}
TYPES = {
    **{tile: TileType(shape=ConvexShape(OUTLINES[tile])) for tile in (RISE, FALL, SLAB)},
    STAIR: TileType(shape=CompoundShape.from_outline(OUTLINES[STAIR])),
    LEDGE: TileType(one_way=True),
    WATER: TileType(sensor=True),
    GRASS: TileType(solid=False),
}


def level(*rows, **options):
    return TileGrid.from_rows(rows, types=TYPES, **options)


class Cave:
    """`cells` holds the outline of each solid cell in the world, and `solid` is their union."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        tiles = random.choice([*OUTLINES, BLOCK, BLOCK, WATER, GRASS], (9, 7))
        tiles *= random.random((9, 7)) < 0.5
        self.grid = TileGrid(tiles, tuple(random.uniform(0.7, 1.5, 2)), types=TYPES)
        scale = random.uniform(0.7, 1.5, 2) * random.choice([-1, 1], 2)
        self.pose = Transform(random.uniform(-9, 9, 2), random.uniform(-3, 3) * (seed % 3), scale)
        local = {
            (x, y): shapely.Polygon(np.add(OUTLINES[tile], (x, y)))
            for (x, y), tile in np.ndenumerate(tiles)
            if tile in OUTLINES
        }
        self.cells = {cell: self.placed(outline) for cell, outline in local.items()}
        self.solid = self.placed(shapely.union_all(list(local.values())))

    def placed(self, outline):
        return shapely.transform(outline, lambda points: np.array([*map(self.at, points)]))

    def at(self, cells):
        return self.pose.to_world(np.multiply(cells, self.grid.tile_size))

    def anywhere(self):
        return self.at(self.random.uniform((-2, -2), (11, 9)))

    def first_hit(self, start, end):
        """How far along a line from the open air it meets a tile, as a fraction, or None."""
        line = shapely.LineString([start, end])
        met = line.intersection(self.solid)
        return None if met.is_empty else shapely.Point(start).distance(met) / line.length

    def faces_the_air(self, point, normal):
        outside, inside = (shapely.Point(point + normal * step) for step in (1e-6, -1e-6))
        return self.solid.contains(inside) and not self.solid.intersects(outside)
