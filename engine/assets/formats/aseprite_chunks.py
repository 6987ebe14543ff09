"""The chunks of an .aseprite file, with their pixels still packed.

The format is in docs/ase-file-specs.md of github.com/aseprite/aseprite.
"""

from __future__ import annotations

import struct
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...errors import BadValueError, LimitError
from ...jit import Rows
from .blend_modes import BLEND_MODES
from .frames import DIRECTIONS, USUAL_MILLISECONDS, Tag, check_frames

MAX_RECORDS = 1 << 19  # chunks, tags and palette entries in one file
MAX_DEPTH = 100  # of groups inside one another

_FILE_MAGIC, _FRAME_MAGIC = b"\xe0\xa5", 0xF1FA
_HAS_OPACITY, _BLENDS_GROUPS = 1, 2  # the header's flags
_VISIBLE, _BACKGROUND, _REFERENCE = 1, 8, 64  # a layer's flags
_GROUP, _TILEMAP = 1, 2  # a layer's types
_RAW, _LINKED, _COMPRESSED, _COMPRESSED_TILEMAP = range(4)  # a cel's types
_EMBEDDED, _FIRST_IS_EMPTY = 2, 4  # a tileset's flags
_EXTERNAL = 1
_COLORS = 256  # that a byte can index


class Layer(NamedTuple):
    name: str
    groups: tuple[int, ...]  # the layers that it is in, outermost first
    is_visible: bool
    is_background: bool
    is_reference: bool
    blend_mode: int
    opacity: int
    tileset: int | None


class TileBits(NamedTuple):
    """The bytes of one tile in a tilemap, and the masks of its parts."""

    length: int
    number: int
    flip_x: int
    flip_y: int
    transposed: int


class Packed(NamedTuple):
    """Rows of pixels or of tiles, from the top."""

    width: int
    height: int
    data: memoryview
    is_compressed: bool = True
    tiles: TileBits | None = None


class Cel(NamedTuple):
    layer: int
    x: int
    y: int
    opacity: int
    z_index: int
    content: Packed


class Tileset(NamedTuple):
    tile_size: tuple[int, int]
    first_is_empty: bool
    image: Packed | None  # its tiles one above another; None if they are in another file


@dataclass
class Frame:
    seconds: float
    palette: Rows  # RGBA by index
    cels: dict[int, Cel] = field(default_factory=dict)  # by layer


def damaged(what: str) -> BadValueError:
    return BadValueError(f"It is damaged ({what}). Save it again from Aseprite.")


class _Cursor:
    def __init__(self, data: memoryview, what: str) -> None:
        self.rest, self._what = data, what

    def take(self, length: int) -> memoryview:
        if not 0 <= length <= len(self.rest):
            raise damaged(f"{self._what} is cut off")
        taken, self.rest = self.rest[:length], self.rest[length:]
        return taken

    def read(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def text(self) -> str:
        return str(self.take(*self.read("<H")), "utf-8", "replace")


class Document:
    """Every index in it has been checked."""

    def __init__(self, content: bytes) -> None:
        if content[4:6] != _FILE_MAGIC:
            raise BadValueError("It is no Aseprite file. Give it the ending of its own format.")
        file = _Cursor(memoryview(content), "the file")
        count, width, height, depth, flags, speed, clear = file.read("<6x4HIH8xB99x")
        if depth not in (8, 16, 32):
            raise damaged(f"its pixels have {depth} bits")
        check_frames([(width, height)] * count)
        self.size: tuple[int, int] = width, height
        self.channels: int = depth // 8  # indexed, grey and alpha, or RGBA
        self.transparent_index: int = clear
        self.blends_groups = bool(flags & _BLENDS_GROUPS)
        self.layers: list[Layer] = []
        self.tilesets: dict[int, Tileset] = {}
        self.tags: list[Tag] = []
        self.frames: list[Frame] = []
        self._count, self._has_opacity = count, bool(flags & _HAS_OPACITY)
        self._open_groups: tuple[int, ...] = ()
        self._has_new_palette, self._records = False, 0
        self._palette = np.zeros((_COLORS, 4), np.uint8)
        for _ in range(count):
            frame = _Cursor(file.take(file.read("<I")[0] - 4), f"frame {len(self.frames) + 1}")
            self._read_frame(frame, speed or USUAL_MILLISECONDS)

    def _spend(self, records: int) -> range:
        self._records += records
        if self._records > MAX_RECORDS:
            raise LimitError(f"It has over {MAX_RECORDS:,} cels, tags and other parts. Split it.")
        return range(records)

    def _read_frame(self, frame: _Cursor, usual_milliseconds: int) -> None:
        magic, old_count, milliseconds, count = frame.read("<3H2xI")
        if magic != _FRAME_MAGIC:
            raise damaged(f"frame {len(self.frames) + 1} is not where it should be")
        self._palette = self._palette.copy()  # earlier frames keep theirs
        self.frames.append(Frame((milliseconds or usual_milliseconds) / 1000, self._palette))
        readers = {
            0x0004: lambda chunk: self._read_old_palette(chunk, 255),
            0x0011: lambda chunk: self._read_old_palette(chunk, 63),
            0x2004: self._read_layer,
            0x2005: self._read_cel,
            0x2018: self._read_tags,
            0x2019: self._read_palette,
            0x2023: self._read_tileset,
        }
        for _ in self._spend(count or old_count):
            length, kind = frame.read("<IH")
            data = frame.take(length - 6)
            if kind in readers:  # the others hold nothing that is drawn
                readers[kind](_Cursor(data, f"a chunk of frame {len(self.frames)}"))

    def _read_old_palette(self, chunk: _Cursor, brightest: int) -> None:
        if self._has_new_palette or self.channels != 1:
            return
        index = 0
        for _ in self._spend(*chunk.read("<H")):
            skipped, count = chunk.read("<2B")
            start, index = index + skipped, index + skipped + (count or _COLORS)
            if index > _COLORS:
                raise damaged("its palette is too long")
            colors = np.frombuffer(chunk.take(3 * (index - start)), np.uint8).reshape(-1, 3)
            self._palette[start:index, :3] = np.rint(colors.clip(0, brightest) / brightest * 255)
            self._palette[start:index, 3] = 255

    def _read_palette(self, chunk: _Cursor) -> None:
        if self.channels != 1:
            return
        self._has_new_palette = True
        first, last = chunk.read("<4x2I8x")
        for offset in self._spend(max(0, min(last + 1, _COLORS) - first)):
            flags, *self._palette[first + offset] = chunk.read("<H4B")
            if flags & 1:
                chunk.text()  # its name

    def _read_layer(self, chunk: _Cursor) -> None:
        flags, kind, depth, blend_mode, opacity = chunk.read("<3H4xHB3x")
        name = chunk.text()
        if depth > len(self._open_groups):
            raise damaged(f"the layer {name!r:.40} is in a group that is not there")
        if depth > MAX_DEPTH:
            raise LimitError(f"Its groups are nested more than {MAX_DEPTH} deep. Flatten some.")
        if flags & _BACKGROUND or (kind == _GROUP and not self.blends_groups):
            blend_mode, opacity = 0, 255
        if blend_mode >= len(BLEND_MODES):
            raise damaged(f"the layer {name!r:.40} has the unknown blend mode {blend_mode}")
        groups = self._open_groups[:depth]
        self._open_groups = (*groups, len(self.layers)) if kind == _GROUP else groups
        self.layers.append(
            Layer(
                name,
                groups,
                is_visible=bool(flags & _VISIBLE),
                is_background=bool(flags & _BACKGROUND),
                is_reference=bool(flags & _REFERENCE),
                blend_mode=blend_mode,
                opacity=opacity if self._has_opacity else 255,
                tileset=chunk.read("<I")[0] if kind == _TILEMAP else None,
            )
        )

    def _read_cel(self, chunk: _Cursor) -> None:
        layer, x, y, opacity, kind, z_index = chunk.read("<H2hBHh5x")
        where = f"a cel of frame {len(self.frames)}"
        if layer >= len(self.layers):
            raise damaged(f"{where} has no layer")
        if kind == _LINKED:
            (frame,) = chunk.read("<H")
            if frame >= len(self.frames) or layer not in self.frames[frame].cels:
                raise damaged(f"{where} is linked to nothing")
            content = self.frames[frame].cels[layer].content
        elif kind in (_RAW, _COMPRESSED):
            width, height = chunk.read("<2H")
            content = Packed(width, height, chunk.rest, kind == _COMPRESSED)
        elif kind == _COMPRESSED_TILEMAP:
            width, height, bits, *masks = chunk.read("<3H4I10x")
            if bits not in (8, 16, 32) or self.layers[layer].tileset not in self.tilesets:
                raise damaged(f"{where} has tiles that cannot be read")
            content = Packed(width, height, chunk.rest, tiles=TileBits(bits // 8, *masks))
        else:
            raise damaged(f"{where} has the unknown type {kind}")
        self.frames[-1].cels[layer] = Cel(layer, x, y, opacity, z_index, content)

    def _read_tags(self, chunk: _Cursor) -> None:
        for _ in self._spend(*chunk.read("<H8x")):
            first, last, direction, repeat = chunk.read("<2HBH10x")
            name, last = chunk.text(), min(last, self._count - 1)  # a tag can outlast its frames
            if first > last or direction >= len(DIRECTIONS):
                raise damaged(f"the tag {name!r:.40} has no frames, or no direction")
            self.tags.append(Tag(name, first, last, DIRECTIONS[direction], repeat))

    def _read_tileset(self, chunk: _Cursor) -> None:
        number, flags, count, width, height = chunk.read("<3I2H16x")
        name, image = chunk.text(), None
        if not width or not height:
            raise damaged(f"the tiles of {name!r:.40} have no size")
        if flags & _EXTERNAL:
            chunk.take(8)
        if flags & _EMBEDDED:
            image = Packed(width, height * count, chunk.take(*chunk.read("<I")))
        self.tilesets[number] = Tileset((width, height), bool(flags & _FIRST_IS_EMPTY), image)
