"""What a tile id means."""

from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..engine import checks, colors
from ..engine.colors import Color, ColorLike
from ..engine.errors import BadTypeError, BadValueError, NotFoundError
from ..engine.grid.tiles import MAX_TILE_ID
from ..engine.jit import Rows


@dataclass(frozen=True, init=False)
class TileType:
    """Whether a kind of tile blocks, its colour, and any object of the game's as `data`."""

    solid: bool
    color: Color
    data: Any

    def __init__(self, solid: bool = True, color: ColorLike = "gray", data: Any = None) -> None:
        vars(self).update(
            solid=checks.flag("TileType.solid", solid),
            color=colors.color("TileType.color", color),
            data=data,
        )


EMPTY = TileType(solid=False, color="transparent")
PLAIN = TileType()


class TileTypes(MutableMapping[int, TileType]):
    """A grid's types by tile id. Edit it as a dict."""

    def __init__(self) -> None:
        self._types: dict[int, TileType] = {}
        self._changes = 0
        self._passable: Rows | None = None

    def __getitem__(self, tile: int) -> TileType:
        if tile not in self._types:
            raise NotFoundError(f"Tile {tile!r} has no TileType. grid.type_of gives the default.")
        return self._types[tile]

    def __setitem__(self, tile: int, kind: TileType) -> None:
        tile = checks.integer("A tile id", tile, 0, MAX_TILE_ID)
        if not isinstance(kind, TileType):
            raise BadTypeError(f"The type of tile {tile} must be a TileType, not {kind!r}.")
        if tile == 0:
            raise BadValueError(
                "Tile 0 is always empty, so it takes no TileType. To colour empty cells, set "
                "the grid's background."
            )
        self._types[tile] = kind
        self._changed()

    def __delitem__(self, tile: int) -> None:
        self[tile]
        del self._types[tile]
        self._changed()

    def __iter__(self) -> Iterator[int]:
        return iter(self._types)

    def __len__(self) -> int:
        return len(self._types)

    def __repr__(self) -> str:
        return repr(self._types)

    def _replace(self, types: Mapping[int, TileType]) -> None:
        if not isinstance(types, Mapping):
            raise BadTypeError(f"types must be a dict of tile ids to TileTypes, not {types!r:.80}.")
        checked = TileTypes()
        checked.update(types)
        self._types = checked._types
        self._changed()

    def _changed(self) -> None:
        self._changes += 1
        self._passable = None

    def _passable_table(self) -> Rows:
        """By tile id, whether it lets things through. Ids past the end are solid."""
        if self._passable is None:
            ids = [0, *(tile for tile, kind in self._types.items() if not kind.solid)]
            self._passable = np.zeros(max(ids) + 1, bool)
            self._passable[ids] = True
        return self._passable
