"""Draws TileGrid."""

from __future__ import annotations

import itertools
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ....components.tiles.grid import TileGrid, cells_of
from ....engine.colors import Color
from ....engine.ecs.storage import Storage
from ....engine.graphics import picture_atlas, tiles
from ....engine.graphics.groups import joined
from ....engine.graphics.picture_atlas import PictureAtlas
from ....engine.graphics.quads import Quads
from ....engine.graphics.tiles import TileTextures
from ....engine.graphics.view import View
from ....engine.jit import Rows
from ....engine.vector import Vec2
from .grid_frame import GridFrame, is_far_from_view
from .interpolation import Interpolation
from .painter import NO_LAYERS, Painter
from .tile_colors import color_quads
from .tile_pictures import average_color, has_pictures, overhang, picture_quads

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Texture2D

Item: TypeAlias = "tuple[Rows, Texture2D]"

# More cells than this in view, each smaller than this, are drawn in their average colours.
_MOST_TINY_CELLS, _TINY = 1 << 17, 4  # pixels
_MOST_REPEATED_OVERHANG = 16  # cells; a repeating grid has no edge to end the search at


class _Known:
    """What has been worked out about a grid. It holds until one of the types changes."""

    def __init__(self, grid: TileGrid, context: ArcadeContext) -> None:
        self.grid, self.revision, self._context = grid, cells_of(grid).revision, context
        self.has_pictures = has_pictures(grid)
        self.overhang = overhang(grid)

    @cached_property
    def colors(self) -> TileTextures:
        palette = {
            tile: average_color(kind) if kind.image or kind.shape else kind.color
            for tile, kind in self.grid.types.items()
        }
        return TileTextures(self._context, palette)

    @property
    def margin(self) -> tuple[float, float]:
        x, y = (
            min(cells, _MOST_REPEATED_OVERHANG) if repeats else cells
            for cells, repeats in zip(self.overhang, self.grid.repeat, strict=True)
        )
        return x, y


class GridPainter(Painter):
    """An item is some quads of one grid that share a texture."""

    def __init__(self, storage: Storage, context: ArcadeContext) -> None:
        super().__init__(storage, context)
        self._colors = Quads(context, "tiles", tiles.INSTANCE)
        self._pictures = Quads(context, "picture", picture_atlas.INSTANCE)
        self._atlas = PictureAtlas(context)
        self._known: dict[int, _Known] = {}  # by the grid's id(), as entities may share one
        self._items: list[Item] = []

    def prepare(self, view: View, moment: Interpolation) -> Rows:
        if not self._known and not self.storage.table(TileGrid).count:
            return NO_LAYERS
        slots, grids = self._grids()
        self.require_transform(slots, TileGrid, "remove the TileGrid")
        self._known = {id(grid): self._refreshed(grid) for grid in grids}
        self._atlas.begin_frame()
        self._items, layers = [], []
        if not grids:
            return NO_LAYERS
        poses = (each.tolist() for each in moment.poses(slots))
        for grid, position, rotation, scale in zip(grids, *poses, strict=True):
            margin = max(self._known[id(grid)].overhang)
            if grid.visible and not is_far_from_view(grid, view, position, scale, margin):
                frame = GridFrame.of(grid, view, Vec2(*position), Vec2(*rotation), Vec2(*scale))
                items = self._items_of(grid, frame, view, moment.time)
                self._items += items
                layers += [grid.layer] * len(items)
        return np.array(layers, np.int64)

    def paint(self, view: View, items: slice) -> None:
        for texture, run in itertools.groupby(self._items[items], key=lambda item: item[1]):
            parts = [quads for quads, _ in run]
            quads = joined(parts, parts[0].dtype)
            shader = self._colors if quads.dtype == tiles.INSTANCE else self._pictures
            shader.draw(quads, view, texture)

    def _grids(self) -> tuple[Rows, list[TileGrid]]:
        """The slots and grids to draw, in order."""
        return self.in_layers(TileGrid)

    def _refreshed(self, grid: TileGrid) -> _Known:
        known = self._known.get(id(grid))
        edits = cells_of(grid).edits_since(known.revision) if known else None
        if known is None or edits is None:
            return _Known(grid, self.context)
        if edits and "colors" in vars(known):
            known.colors.forget(edits)
        known.revision = cells_of(grid).revision
        return known

    def _items_of(self, grid: TileGrid, frame: GridFrame, view: View, time: float) -> list[Item]:
        known = self._known[id(grid)]

        def colored(**colors: Color | None) -> list[Item]:
            shown = {name: color for name, color in colors.items() if color}
            return color_quads(grid, frame, view, known.colors, shown) if shown else []

        xs, ys = frame.cells_in_view(grid, view, known.margin)
        if not known.has_pictures or _is_a_blur(frame, xs, ys):
            return colored(tint=grid.tint, background=grid.background, line_color=grid.line_color)
        return [
            *colored(background=grid.background),
            *(picture_quads(grid, frame, xs, ys, self._atlas, time) if xs and ys else ()),
            *colored(line_color=grid.line_color),
        ]


def _is_a_blur(frame: GridFrame, xs: range, ys: range) -> bool:
    count = max(0, xs.stop - xs.start) * max(0, ys.stop - ys.start)  # len() would overflow
    return count > _MOST_TINY_CELLS and min(map(abs, frame.cell_size)) < _TINY
