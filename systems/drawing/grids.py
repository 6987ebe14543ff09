"""Draws TileGrid."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...components.tile_grid import TileGrid
from ...engine.colors import Color, packed
from ...engine.ecs.storage import Storage
from ...engine.geometry.plane import rotate, stretch, unrotate
from ...engine.graphics.quads import Quads
from ...engine.graphics.tiles import CHUNK, INSTANCE, TileTextures, chunks
from ...engine.graphics.view import View
from ...engine.jit import Rows
from ...engine.vector import Vec2
from .painter import Painter, in_layers, require_transform
from .poses import Between

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Texture2D

CLEAR = Color(0, 0, 0, 0)


class Uploaded(NamedTuple):
    grid: TileGrid
    revision: int
    textures: TileTextures


class GridPainter(Painter):
    """An item is one chunk of a grid that is in view."""

    def __init__(self, storage: Storage, context: ArcadeContext) -> None:
        super().__init__(storage, context)
        self._quads = Quads(context, "tiles", INSTANCE)
        self._uploaded: dict[int, Uploaded] = {}  # by the grid's id(), as entities may share one
        self._items: list[tuple[Rows, Texture2D]] = []

    def prepare(self, view: View, moment: Between) -> Rows:
        slots, grids = in_layers(self.storage, TileGrid)
        require_transform(self.storage, slots, TileGrid, "remove the TileGrid")
        self._uploaded = {id(grid): self._refreshed(grid) for grid in grids}
        self._items, layers = [], []
        position, rotation, scale = moment.poses(slots)
        for grid, *pose in zip(grids, view.to_pixels(position), rotation, scale, strict=True):
            origin, turn, factors = (Vec2(*each.tolist()) for each in pose)
            cell_size = stretch(grid.tile_size, factors) * view.zoom
            for chunk in _chunks_in_view(grid, view, origin, turn, cell_size):
                self._add_item(grid, chunk, origin, turn, cell_size)
                layers.append(grid.layer)
        return np.array(layers, np.int64)

    def paint(self, view: View, items: slice) -> None:
        for instance, texture in self._items[items]:
            self._quads.draw(instance, view, texture)

    def _refreshed(self, grid: TileGrid) -> Uploaded:
        known = self._uploaded.get(id(grid))
        edits = grid._edits_since(known.revision) if known else None
        if known is None or edits is None:
            palette = {tile: kind.color for tile, kind in grid.types.items()}
            return Uploaded(grid, grid._revision, TileTextures(self.context, palette))
        known.textures.forget(edits)
        return known._replace(revision=grid._revision)

    def _add_item(
        self, grid: TileGrid, chunk: tuple[int, int], origin: Vec2, rotation: Vec2, cell_size: Vec2
    ) -> None:
        first = Vec2(*chunk)
        rest = grid.tiles.shape - first
        instance = (
            origin + rotate(rotation, stretch(first, cell_size)),
            rotation,
            cell_size,
            np.minimum(rest, CHUNK),
            (*-first, *rest),
            packed(grid.background or CLEAR),
            packed(grid.line_color or CLEAR),
        )
        texture = self._uploaded[id(grid)].textures.texture(grid.tiles, chunk)
        self._items.append((np.array([instance], INSTANCE), texture))


def _chunks_in_view(
    grid: TileGrid, view: View, origin: Vec2, rotation: Vec2, cell_size: Vec2
) -> list[tuple[int, int]]:
    width, height = view.size
    corners = [unrotate(rotation, (x, y) - origin) for x in (0, width) for y in (0, height)]
    cells = np.divide(corners, cell_size)
    low = (cells.min(axis=0) - 1).clip(0, grid.tiles.shape).astype(int)
    high = (cells.max(axis=0) + 2).clip(0, grid.tiles.shape).astype(int)
    return chunks(low.tolist(), high.tolist()) if (low < high).all() else []
