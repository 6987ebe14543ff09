class TileGrid:
    pass


class TileType:
    pass
