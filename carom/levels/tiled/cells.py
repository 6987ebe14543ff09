"""The cells of a Tiled layer, in every encoding."""

import base64
import zlib

import numpy as np
import zstandard

from ...engine.jit import Rows
from ...engine.nodes import Node
from ..common.files import Files

_FARTHEST_CHUNK = 1 << 24  # cells from the origin


def read_cells(layer: Node, files: Files, infinite: bool) -> tuple[Rows, int, int]:
    """Global tile ids as rows, top first, and the column and row of the first."""
    chunks = layer.children("chunks")
    if not chunks:
        if infinite and not str(layer.get("data", "")).strip("[] \t\r\n"):
            return np.zeros((1, 1), np.uint32), 0, 0
        width, height = layer.integer("width", low=1), layer.integer("height", low=1)
        files.spend_cells(width, height, layer)
        return _decode(layer, layer, width, height), 0, 0

    boxes = [_box(chunk) for chunk in chunks]
    left, top = min(x for x, _, _, _ in boxes), min(y for _, y, _, _ in boxes)
    width = max(x + across for x, _, across, _ in boxes) - left
    height = max(y + down for _, y, _, down in boxes) - top
    files.spend_cells(width, height, layer)
    if sum(across * down for _, _, across, down in boxes) > width * height:
        raise layer.error("Its chunks overlap.")
    rows = np.zeros((height, width), np.uint32)
    for chunk, (x, y, across, down) in zip(chunks, boxes, strict=True):
        rows[y - top :, x - left :][:down, :across] = _decode(chunk, layer, across, down)
    return rows, left, top


def _box(chunk: Node) -> tuple[int, int, int, int]:
    x, y = (chunk.integer(key, None, -_FARTHEST_CHUNK, _FARTHEST_CHUNK) for key in "xy")
    return x, y, chunk.integer("width", low=1), chunk.integer("height", low=1)


def _decode(holder: Node, layer: Node, width: int, height: int) -> Rows:
    count = width * height
    if layer.choice("encoding", ("csv", "base64"), "csv") == "csv":
        cells = _listed(holder)
    else:
        compression = layer.choice("compression", ("", "zlib", "gzip", "zstd"), "")
        cells = _packed(holder, compression, 4 * count)
    if len(cells) != count:
        found = "more" if len(cells) > count else f"{len(cells):,}"
        raise holder.error(f"{width} x {height} cells need {count:,} tiles, but there are {found}.")
    return cells.reshape(height, width)


def _listed(holder: Node) -> Rows:
    data = holder.get("data")
    try:
        if isinstance(data, str):
            data = [int(word) for word in data.strip().removesuffix(",").split(",")]
        cells = np.array(data)
        if cells.ndim == 1 and cells.dtype.kind == "i" and 0 <= cells.min() <= cells.max() < 2**32:
            return cells.astype(np.uint32)
    except ValueError:
        pass
    raise holder.error("Its tiles must be whole numbers of 32 bits, with commas between them.")


def _packed(holder: Node, compression: str, size: int) -> Rows:
    """Unpacks at most one tile more than `size` bytes, however much the data holds."""
    text, most = "".join(holder.text("data").split()), size + 4
    try:
        content = base64.b64decode(text, validate=True)
        if compression == "zstd":
            content = zstandard.ZstdDecompressor().stream_reader(content).read(most)
        elif compression:
            stream = zlib.decompressobj(zlib.MAX_WBITS | 32)  # with either header
            content = stream.decompress(content, most)
            if len(content) < most and not stream.eof:
                raise ValueError("they stop short")
        return np.frombuffer(content, "<u4")
    except (ValueError, zlib.error, zstandard.ZstdError) as error:
        raise holder.error(f"Its tiles are damaged ({error}).") from None
