"""The sprite sheets that Aseprite exports: an image, and JSON that says where each frame is."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from ...nodes import Node, read_json
from .frames import DIRECTIONS, USUAL_MILLISECONDS, Frames, Tag, check_frames

_MOST = 0xFFFF  # milliseconds or repeats, as in Aseprite's own files
_UNUSABLE = re.compile(r"[\0\ud800-\udfff]")  # in a path, though JSON can spell them
_BRACKETED = re.compile(r"\(([^()]*)\)")  # the layer in a frame's name
_NUMBERED = re.compile(r"(?<!\d)\d{1,9}(?=\D*$)")  # the last number in a name


class _Part(NamedTuple):
    """Where a frame lies in the sheet, and in the canvas that it was trimmed from."""

    box: tuple[int, int, int, int]
    offset: tuple[int, int]
    size: tuple[int, int]


def read_sheet(content: bytes, path: Path, open_image: Callable[[Path], Image.Image]) -> Frames:
    """`open_image` reads the sheet's image as RGBA."""
    document = read_json(content, path, "not JSON", _keeping_namesakes)
    if "frames" not in document:
        raise document.error("It lists no frames. Use Export Sprite Sheet with JSON Data on.")
    meta, nodes = document.child("meta"), _frame_nodes(document)
    with document.blamed():
        sheet = open_image(_image_path(meta))
    stated = meta.child("size")
    if (
        size := (stated.integer("w", sheet.width), stated.integer("h", sheet.height))
    ) != sheet.size:
        raise meta.error(
            f"It describes an image of {size[0]} x {size[1]} pixels, and the image is "
            f"{sheet.width} x {sheet.height}. Export the two together."
        )
    parts = [_part(node, sheet) for node in nodes]
    with document.blamed():
        check_frames([part.size for part in parts])

    def image(frame: int) -> Image.Image:
        canvas = Image.new("RGBA", parts[frame].size)
        canvas.paste(sheet.crop(parts[frame].box), parts[frame].offset)
        return canvas

    durations = [node.number("duration", USUAL_MILLISECONDS, 1, _MOST) / 1000 for node in nodes]
    return Frames(durations, [_tag(each, len(nodes)) for each in meta.children("frameTags")], image)


def _keeping_namesakes(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Aseprite gives frames the same key if the format of their names has no {frame} in it."""
    values: dict[str, Any] = {}
    for index, (key, value) in enumerate(pairs):
        values[f"{key} ({index})" if key in values else key] = value
    return values


def _frame_nodes(document: Node) -> list[Node]:
    """Tags count frames, so the sheet must have each just once. Their usual names tell."""
    is_hash = isinstance(document.get("frames"), dict)
    if is_hash:
        names = list((frames := document.child("frames")).values)
        nodes = [frames.child(name) for name in names]
    else:
        nodes = document.children("frames")
        names = [str(node.get("filename", "")) for node in nodes]
    meta = document.child("meta")
    layers = {each.text("name", "") for each in meta.children("layers")}
    if len(layers.intersection(_BRACKETED.findall("\n".join(names)))) > 1:
        raise document.error("It has a frame for each layer. Export it with Split Layers off.")
    numbers = [int(match[0]) for name in names if (match := _NUMBERED.search(name))]
    if len(numbers) < len(names) or len({_NUMBERED.sub("", name) for name in names}) != 1:
        return nodes
    if meta.items("frameTags") and max(numbers) - min(numbers) >= len(numbers):
        raise document.error("Frames are missing from its tags. Export it with Ignore Empty off.")
    # A tool that sorts keys puts "hero 10" before "hero 2".
    order = sorted(range(len(nodes)), key=numbers.__getitem__)
    return [nodes[at] for at in order] if is_hash else nodes


def _image_path(meta: Node) -> Path:
    """Older versions write the path that the image had on the artist's machine."""
    if "image" not in meta:
        return meta.file.with_suffix(".png")
    if _UNUSABLE.search(meta.text("image")):
        raise meta.error(f"{meta.text('image')!r:.80} is no file's name.")
    path = meta.path("image")
    beside = meta.file.parent / path.name
    return beside if not os.path.isfile(path) and os.path.isfile(beside) else path


def _part(node: Node, sheet: Image.Image) -> _Part:
    if node.flag("rotated"):
        raise node.error("The frame is rotated, which Aseprite never does. Pack without rotation.")
    frame, kept, whole = map(node.child, ("frame", "spriteSourceSize", "sourceSize"))
    x, y, width, height = (frame.integer(key) for key in "xywh")
    if x + width > sheet.width or y + height > sheet.height:
        raise node.error(
            f"The frame of {width} x {height} at ({x}, {y}) is not within the image of "
            f"{sheet.width} x {sheet.height}. Export the two together."
        )
    # "Inner padding" lies within the frame's box, evenly around its pixels.
    across, down = kept.integer("w", width, high=width), kept.integer("h", height, high=height)
    x, y = x + (width - across) // 2, y + (height - down) // 2
    left, top = kept.integer("x", 0), kept.integer("y", 0)
    size = whole.integer("w", left + across), whole.integer("h", top + down)
    if left + across > size[0] or top + down > size[1]:
        raise node.error(
            f"Its {across} x {down} pixels at ({left}, {top}) are not within its sourceSize of "
            f"{size[0]} x {size[1]}. Export the sheet again."
        )
    return _Part((x, y, x + across, y + down), (left, top), size)


def _tag(node: Node, frames: int) -> Tag:
    first, last = node.integer("from"), node.integer("to")
    if not first <= last < frames:
        raise node.error(
            f"It runs from frame {first} to {last}, and the sheet has frames 0 to {frames - 1}. "
            "Export all the frames, with Ignore Empty off."
        )
    direction = node.choice("direction", DIRECTIONS, "forward")
    return Tag(node.text("name"), first, last, direction, node.integer("repeat", 0, high=_MOST))
