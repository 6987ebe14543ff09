"""Drawing the frames of an .aseprite file from its layers."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Collection

import numpy as np
from PIL import Image

from ...errors import BadValueError, LimitError, suggest
from ...jit import Rows
from .aseprite_chunks import Cel, Document, Layer, Packed, TileBits, Tileset, damaged
from .blend_modes import composite, times
from .frames import MAX_PIXELS, Frames

MAX_LAYER_PIXELS = 2 * MAX_PIXELS  # of all that is unpacked and blended for one file
_LEAST_COST = 2048  # pixels; a cel takes about so much time, however small it is
_BLEND_COST = 8  # times as many, in a blend mode other than normal


def read_aseprite(content: bytes, layers: Collection[str] | None) -> Frames:
    """`layers` names the layers and groups to draw. By default they are those that are visible."""
    document = Document(content)
    renderer = _Renderer(document, _shown(document.layers, layers))
    return Frames([frame.seconds for frame in document.frames], document.tags, renderer.image)


def _shown(layers: list[Layer], wanted: Collection[str] | None) -> list[bool]:
    """A layer that is asked for shows even if it is hidden. Within a group, only the visible do."""
    names = dict.fromkeys(layer.name for layer in layers)
    for name in wanted or ():
        if name not in names:
            raise BadValueError(f"It has no layer {name!r:.80}. {suggest(name, names)}".strip())
    shown: list[bool] = []
    for layer in layers:
        inherited = shown[layer.groups[-1]] if layer.groups else wanted is None
        is_usual = inherited and layer.is_visible and not layer.is_reference
        shown.append(is_usual or layer.name in (wanted or ()))
    return shown


class _Renderer:
    def __init__(self, document: Document, shown: list[bool]) -> None:
        self._document, self._layers = document, document.layers
        self._cels = [
            [cel for cel in frame.cels.values() if shown[cel.layer]] for frame in document.frames
        ]
        self._tiles: dict[int | None, Rows] = {}  # each tileset that has been unpacked
        self._check_cost()

    def image(self, frame: int) -> Image.Image:
        return Image.fromarray(self._flatten(self._cels[frame], frame, 0))

    def _check_cost(self) -> None:
        """From the stated sizes, so that a decompression bomb is never unpacked."""
        images = [each.image for each in self._document.tilesets.values() if each.image]
        parts, total = [((each.width, each.height), 0) for each in images], 0
        for cels in self._cels:
            groups = {group for cel in cels for group in self._groups(cel)}
            parts += [(self._size(cel), self._layers[cel.layer].blend_mode) for cel in cels]
            parts += [(self._document.size, self._layers[each].blend_mode) for each in groups]
            costs = [
                max(width * height, _LEAST_COST) * (_BLEND_COST if mode else 1)
                for (width, height), mode in parts
            ]
            parts, total = [], total + sum(costs)
            if total > MAX_LAYER_PIXELS or max(costs, default=0) > MAX_PIXELS:
                raise LimitError(
                    f"Its cels have too many pixels: the limits are {MAX_PIXELS:,} in one and "
                    f"{MAX_LAYER_PIXELS:,} in all, and a blend mode counts {_BLEND_COST} times. "
                    "Flatten its layers, or split the file."
                )

    def _groups(self, cel: Cel) -> tuple[int, ...]:
        """Those around it that are flattened before they are blended."""
        return self._layers[cel.layer].groups if self._document.blends_groups else ()

    def _tileset(self, cel: Cel) -> Tileset:
        return self._document.tilesets[self._layers[cel.layer].tileset or 0]

    def _size(self, cel: Cel) -> tuple[int, int]:
        across, down = self._tileset(cel).tile_size if cel.content.tiles else (1, 1)
        return cel.content.width * across, cel.content.height * down

    def _flatten(self, cels: list[Cel], frame: int, depth: int) -> Rows:
        """`cels` are all within one group, which is `depth` deep."""
        groups, order = defaultdict[int, list[Cel]](list), list[tuple[int, int, Cel | None]]()
        for cel in cels:
            if len(around := self._groups(cel)) > depth:
                groups[around[depth]].append(cel)
            else:
                order.append((cel.layer + cel.z_index, cel.z_index, cel))
        order += [(group, 0, None) for group in groups]
        canvas = np.zeros((*self._document.size[::-1], 4), np.uint8)
        for place, _, own in sorted(order, key=lambda each: each[:2]):
            if own:
                self._draw(own, frame, canvas)
            else:
                layer, flat = self._layers[place], self._flatten(groups[place], frame, depth + 1)
                composite(canvas, flat, layer.blend_mode, layer.opacity)
        return canvas

    def _draw(self, cel: Cel, frame: int, canvas: Rows) -> None:
        layer, (width, height) = self._layers[cel.layer], self._size(cel)
        left, top = max(cel.x, 0), max(cel.y, 0)
        below = canvas[top : max(0, cel.y + height), left : max(0, cel.x + width)]
        if not below.size:
            return
        if bits := cel.content.tiles:
            pixels = self._tilemap(cel, bits)
        else:
            pixels = _unpack(cel.content, self._document.channels)
        within = pixels[top - cel.y :, left - cel.x :][: below.shape[0], : below.shape[1]]
        above = self._in_rgba(within, layer, frame)
        composite(below, above, layer.blend_mode, times(layer.opacity, cel.opacity))

    def _in_rgba(self, pixels: Rows, layer: Layer, frame: int) -> Rows:
        if self._document.channels == 4:
            return pixels
        if self._document.channels == 2:
            return pixels.take([0, 0, 0, 1], axis=2)
        palette = self._document.frames[frame].palette.copy()
        if not layer.is_background:
            palette[self._document.transparent_index] = 0
        return palette[pixels[..., 0]]

    def _tilemap(self, cel: Cel, bits: TileBits) -> Rows:
        """Its pixels. A tile is transposed before it is flipped."""
        tiles = self._tiles_of(cel)
        codes = _unpack(cel.content, bits.length).view(f"<u{bits.length}")[..., 0].astype(np.uint32)
        cells = tiles[np.minimum(codes & bits.number, len(tiles) - 1)]  # rows, columns, then a tile
        if (transposed := codes & bits.transposed > 0).any():
            side = min(tiles.shape[1:3])  # what does not fit an oblong tile is lost
            squares = cells[transposed, :side, :side].swapaxes(1, 2)
            cells[transposed] = tiles[-1]
            cells[transposed, :side, :side] = squares
        for mask, axis in (bits.flip_y, 1), (bits.flip_x, 2):
            cells[codes & mask > 0] = np.flip(cells[codes & mask > 0], axis)
        return np.ascontiguousarray(cells.swapaxes(1, 2)).reshape(*self._size(cel)[::-1], -1)

    def _tiles_of(self, cel: Cel) -> Rows:
        """With an empty one at the end, for every number past the last."""
        layer, tileset = self._layers[cel.layer], self._tileset(cel)
        if layer.tileset not in self._tiles:
            if tileset.image is None:
                raise BadValueError(
                    f"The tiles of its layer {layer.name!r:.40} are in another file. Convert the "
                    "layer to an ordinary one."
                )
            channels = self._document.channels
            shape = *tileset.tile_size[::-1], channels
            clear = self._document.transparent_index if channels == 1 else 0
            tiles = _unpack(tileset.image, channels).reshape(-1, *shape)
            tiles = np.concatenate((tiles, np.full((1, *shape), clear, np.uint8)))
            if tileset.first_is_empty:
                tiles[0] = clear
            self._tiles[layer.tileset] = tiles
        return self._tiles[layer.tileset]


def _unpack(packed: Packed, channels: int) -> Rows:
    length = packed.width * packed.height * channels
    data: bytes | memoryview = packed.data[:length]
    if packed.is_compressed:
        try:
            data = zlib.decompressobj().decompress(packed.data, length + 1)
        except zlib.error as error:
            raise damaged(f"its pixels cannot be unpacked: {error}") from None
    if len(data) != length:
        raise damaged(f"a cel does not hold the {packed.width} x {packed.height} that it states")
    return np.frombuffer(data, np.uint8).reshape(packed.height, packed.width, channels)
