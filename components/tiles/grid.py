"""A rectangle of tiles that is drawn, shot at and edited."""

import copy
import functools
import math
import numbers
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from ...engine import checks, colors
from ...engine.colors import Color, ColorLike
from ...engine.ecs.attributes import Checked, Strict
from ...engine.errors import BadTypeError, BadValueError
from ...engine.grid.tiles import cells_between, tile_array, tile_ids
from ...engine.jit import Rows
from ...engine.vector import Vec2, VectorLike
from ..appearance import _optional_color
from ..transform import Transform
from .indexing import Cell, Rectangle, bounds_of
from .rows import tiles_from_rows
from .types import EMPTY, PLAIN, TileType, TileTypes

__all__ = ["TileGrid", "TileType"]

_EDITS_KEPT = 1024
_SMALLEST_TILE = 1e-6
_MOST_PARALLAX = 1000


def _tile_size(name: str, size: Any) -> Vec2:
    pair = (size, size) if isinstance(size, numbers.Real) else size
    return checks.vector(name, pair, _SMALLEST_TILE)


def _parallax(name: str, factors: Any) -> Vec2:
    return checks.vector(name, factors, -_MOST_PARALLAX, _MOST_PARALLAX)


def _flag_pair(name: str, pair: Any) -> tuple[bool, bool]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise BadTypeError(f"{name} must be a pair such as (True, False), not {pair!r:.80}.")
    return checks.flag(f"{name}[0]", pair[0]), checks.flag(f"{name}[1]", pair[1])


class TileGrid(Strict):
    """Tile ids indexed `[x, y]`, 0 for empty. The Transform is at the lower left of cell (0, 0).

    Edit it with `grid[x, y] = 0`; slices and boolean masks work too. `types` says what each id
    means, and an id with no entry is solid and gray. `solid_border` keeps projectiles inside.

    The rest is for drawing only. `tint` multiplies the tiles' colours, and its alpha is opacity.
    At a `parallax` of 0.5 the grid scrolls at half speed, and is where its Transform says when
    the camera is centred on `parallax_origin`. `repeat` draws it without end along x or y.
    `smooth` blurs enlarged pictures, which otherwise keep square pixels.
    """

    _needs = ((Transform,),)

    _colliding = (-1, True)  # a revision, and whether any tile could collide at it

    tile_size = Checked[Vec2, float | VectorLike](_tile_size)
    """The width and height of a cell, in units. One number sets both."""
    solid_border = Checked[bool, bool](checks.flag)
    layer = Checked[int, int](checks.integer)
    """Higher layers are drawn over lower ones."""
    line_color = Checked[Color | None, ColorLike | None](_optional_color)
    """The colour of lines between the cells, or None for no lines."""
    background = Checked[Color | None, ColorLike | None](_optional_color)
    """The colour behind the tiles, or None for none."""
    visible = Checked[bool, bool](checks.flag)
    """Whether it is drawn. It collides either way."""
    tint = Checked[Color, ColorLike](colors.color)
    parallax = Checked[Vec2, VectorLike](_parallax)
    parallax_origin = Checked[Vec2, VectorLike](checks.vector)
    repeat = Checked[tuple[bool, bool], tuple[bool, bool]](_flag_pair)
    smooth = Checked[bool, bool](checks.flag)

    def __init__(
        self,
        tiles: ArrayLike,
        tile_size: float | VectorLike = 1,
        *,
        solid_border: bool = False,
        types: Mapping[int, TileType] | None = None,
        layer: int = 0,
        line_color: ColorLike | None = None,
        background: ColorLike | None = None,
        visible: bool = True,
        tint: ColorLike = "white",
        parallax: VectorLike = (1, 1),
        parallax_origin: VectorLike = (0, 0),
        repeat: tuple[bool, bool] = (False, False),
        smooth: bool = False,
    ) -> None:
        self._tiles = tile_array(tiles)
        self._types = TileTypes()
        self._edit_count = 0
        self._kept: tuple[int, Rows] | None = None  # a read-only copy of the tiles, and its edit
        self._edits: deque[tuple[int, Rectangle]] = deque(maxlen=_EDITS_KEPT)  # with its revision
        self.tile_size = tile_size
        self.solid_border = solid_border
        self.types = {} if types is None else types
        self.layer = layer
        self.line_color = line_color
        self.background = background
        self.visible = visible
        self.tint = tint
        self.parallax = parallax
        self.parallax_origin = parallax_origin
        self.repeat = repeat
        self.smooth = smooth

    @classmethod
    def from_rows(
        cls,
        rows: str | Iterable[str | Sequence[int]],
        tile_size: float | VectorLike = 1,
        *,
        legend: Mapping[str, int] | None = None,
        **options: Any,
    ) -> Self:
        """A grid written as it looks, top row first: one text, or a list of texts or of id lists.

        In text a space or "." is 0, "#" is 1 and a digit is itself; `legend` adds other symbols.
        Short lines of text end in empty cells. `options` are those of TileGrid.
        """
        return cls(tiles_from_rows(rows, legend), tile_size, **options)

    @property
    def tiles(self) -> Rows:
        """A live, read-only view of the ids. Write through the grid, so that edits are noticed."""
        view = self._tiles.view()
        view.flags.writeable = False
        return view

    @property
    def width(self) -> int:
        """In cells."""
        return len(self._tiles)

    @property
    def height(self) -> int:
        """In cells."""
        return int(self._tiles.shape[1])

    @property
    def types(self) -> TileTypes:
        """What each id means: a mapping to TileType, which can be edited in place."""
        return self._types

    @types.setter
    def types(self, types: Mapping[int, TileType]) -> None:
        self._types._replace(types)

    def type_of(self, tile: int) -> TileType:
        """What a tile id means here, whether or not it has an entry in `types`."""
        return self._types.get(tile, PLAIN) if checks.integer("tile", tile, 0) else EMPTY

    def cell_at(self, point: VectorLike) -> Cell:
        """The cell that holds a local point (see `Transform.to_local`). It may be outside."""
        x, y = self._in_cells("point", point)
        return math.floor(x), math.floor(y)

    def cells_along(self, start: VectorLike, end: VectorLike) -> list[Cell]:
        """The cells between two local points, in order, outside the grid too.

        Each shares a side with the one before: through an exact corner, x changes first.
        """
        return cells_between(self._in_cells("start", start), self._in_cells("end", end))

    def __contains__(self, cell: Cell) -> bool:
        x, y = checks.vector("cell", cell, -math.inf, math.inf)
        return 0 <= x < self.width and 0 <= y < self.height

    @overload
    def __getitem__(self, where: Cell) -> int: ...
    @overload
    def __getitem__(self, where: tuple[int | slice, int | slice] | Rows) -> Any: ...
    def __getitem__(self, where: Any) -> Any:
        bounds_of(where, self.width, self.height)
        found = self.tiles[where]
        return found if found.ndim else int(found)

    def __setitem__(self, where: tuple[int | slice, int | slice] | Rows, tiles: ArrayLike) -> None:
        bounds, ids = bounds_of(where, self.width, self.height), tile_ids("The new tile", tiles)
        before = self._tiles[where].copy()
        try:
            self._tiles[where] = ids
        except (TypeError, ValueError):
            raise BadValueError(
                f"Tiles of shape {ids.shape} do not fit cells of shape {before.shape}."
            ) from None
        if (self._tiles[where] != before).any():
            self._record(bounds)

    def __repr__(self) -> str:
        return f"<TileGrid of {self.width} x {self.height} tiles, each {tuple(self.tile_size)}>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """The copy shares its tiles with other copies until something needs to write to them."""
        twin = copy.copy(self)
        twin._types, twin._edits = self._types._copy(), deque(maxlen=_EDITS_KEPT)
        twin._kept = (self._edit_count, self._frozen_tiles())
        vars(twin).pop("_tiles", None)
        return twin

    def _frozen_tiles(self) -> Rows:
        """A read-only copy: the same array until the next edit."""
        if self._kept is None or self._kept[0] != self._edit_count:
            self._kept = (self._edit_count, self._tiles.copy())
            self._kept[1].flags.writeable = False
        return self._kept[1]

    @functools.cached_property
    def _tiles(self) -> Rows:
        """Of a copy, made when first needed."""
        assert self._kept is not None
        return self._kept[1].copy()

    def _become(self, other: "TileGrid") -> None:
        """Take on the state of a copy, as an edit like any other."""
        assert other._kept is not None
        tiles = other._kept[1]
        if self._kept is None or self._kept[0] != self._edit_count or self._kept[1] is not tiles:
            if tiles.shape != self._tiles.shape:
                self._tiles = tiles.copy()
                self._types._changed()  # which counts as a change to everything
            elif len(cells := np.argwhere(tiles != self._tiles)):
                self._tiles[:] = tiles
                self._record_cells(cells)
            self._kept = (self._edit_count, tiles)
        if not self._types._same_as(other._types):
            self.types = other.types
        vars(self).update((name, value) for name, value in vars(other).items() if name[0] != "_")

    def _in_cells(self, name: str, point: VectorLike) -> Vec2:
        x, y = checks.vector(name, point)
        return Vec2(x / self.tile_size.x, y / self.tile_size.y)

    @property
    def _revision(self) -> int:
        """Rises with every change to a tile or a type."""
        return self._edit_count + self._types._changes

    @property
    def _layout(self) -> tuple[object, ...]:
        """Changes with all that kernels are told of it, which leaves out the ids themselves."""
        types = self._types
        return self, id(self._tiles), types._changes, self.tile_size, self.solid_border

    @property
    def _collides(self) -> bool:
        """False for a grid that is only a picture."""
        revision, collides = self._colliding
        if revision != self._revision:
            pieces = self._types._kind_tables().kinds["piece_count"]
            # Unless all its types are scenery it is all but sure to, so an edit needs no scan.
            scenery = len(self._types) > 0 and not pieces[list(self._types)].any()
            collides = not scenery or bool(pieces.take(self._tiles, mode="clip").any())
            self._colliding = (self._revision, collides)
        return collides or self.solid_border

    def _record(self, cells: Rectangle) -> None:
        self._edit_count += 1
        self._edits.append((self._revision, cells))

    def _record_cells(self, cells: Rows) -> None:
        """Note that a kernel changed these n x 2 cells."""
        if len(cells) > _EDITS_KEPT // 4:
            (x0, y0), (x1, y1) = cells.min(axis=0).tolist(), cells.max(axis=0).tolist()
            self._record((x0, y0, x1 + 1, y1 + 1))
        else:
            for x, y in cells.tolist():
                self._record((x, y, x + 1, y + 1))

    def _edits_since(self, revision: int) -> list[Rectangle] | None:
        """What was edited after `revision`, or None if that is forgotten or a type changed."""
        missed = self._revision - revision
        edits = [cells for at, cells in self._edits if at > revision] if missed else []
        return edits if len(edits) == missed else None
