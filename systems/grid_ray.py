class GridRaySystem:
    pass


class TileCrossing:
    pass


class TileHit:
    pass
