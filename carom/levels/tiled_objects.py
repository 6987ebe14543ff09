"""Tiled's objects, with their templates."""

import dataclasses
import math
from collections.abc import Iterable
from typing import Any

from ..components.shapes import Chain, ConvexShape
from ..engine.errors import LimitError
from ..engine.vector import Vec2
from . import outlines
from .description import ZERO, AnyShape, Properties, Thing
from .files import Files
from .nodes import MAX_DEPTH, Node
from .tiled_properties import class_of, read_properties
from .tiled_tilesets import Tileset, Tilesets

_FORMS = ("polygon", "polyline", "ellipse", "capsule", "point", "text")
_QUARTER_TURNS = ((1, 0), (0, 1), (-1, 0), (0, -1))


class Objects:
    """Reads objects and tilesets, which refer to each other."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._tilesets: dict[int, Tileset] = {}  # by the identity of their values

    def tilesets(self, entries: Iterable[Node]) -> Tilesets:
        return Tilesets({each.integer("firstgid", low=1): self._tileset(each) for each in entries})

    def thing(self, instance: Node, tilesets: Tilesets | None, origin: Vec2) -> Thing:
        """`origin` is where Tiled's (0, 0) lies. With no `tilesets`, a tile is a plain box."""
        values: dict[str, Any] = {}
        properties: Properties = {}
        tile_owner = None
        for node, template in reversed(self._lineage(instance)):
            if any(node.get(form, False) for form in _FORMS):
                values = {key: value for key, value in values.items() if key not in _FORMS}
            values |= node.values | ({"type": kind} if (kind := class_of(node)) else {})
            properties |= read_properties(node)
            if "gid" in node:
                tile_owner = template
        node = Node(values, instance.file, instance.trail)
        thing = Thing(
            source=node,
            id=node.integer("id", 0),
            name=node.text("name", ""),
            kind=class_of(node),
            position=ZERO,
            angle=math.radians(-node.number("rotation", 0)) + 0.0,
            size=Vec2(node.number("width", 0, low=0), node.number("height", 0, low=0)),
            shape=None,
            properties=properties,
            text=node.child("text").text("text", "") if "text" in node else None,
            visible=node.flag("visible", True),
            opacity=node.number("opacity", 1, 0, 1),
        )
        if tilesets and node.integer("gid", 0):
            own = self.tilesets([tile_owner.child("tileset")]) if tile_owner else tilesets
            thing = _with_tile(thing, own)
        else:
            thing = _with_outline(thing)
        pivot = origin + (node.number("x", 0), -node.number("y", 0))
        return dataclasses.replace(thing, position=pivot + _turned(thing.position, thing.angle))

    def _tileset(self, entry: Node) -> Tileset:
        node = self._files.document(entry.path("source"), entry) if "source" in entry else entry
        if id(node.values) not in self._tilesets:
            self._tilesets[id(node.values)] = Tileset(node, self._files, self._collision)
        return self._tilesets[id(node.values)]

    def _lineage(self, instance: Node) -> list[tuple[Node, Node | None]]:
        """An object, then each template's object that it builds on, with that template."""
        lineage: list[tuple[Node, Node | None]] = [(instance, None)]
        node = instance
        while "template" in node:
            template = self._files.document(node.path("template"), node)
            if any(template is seen for _, seen in lineage):
                raise node.error(f"The template {template.file.name} includes itself.")
            if len(lineage) > MAX_DEPTH:
                raise node.error(f"Templates are nested more than {MAX_DEPTH} deep.", LimitError)
            if "object" not in template:
                raise node.error(f"{template.file} is not a template: it holds no object.")
            node = template.child("object")
            lineage.append((node, template))
        return lineage

    def _collision(self, group: Node) -> tuple[list[ConvexShape], Properties]:
        """The shapes drawn on a tile, from its top left corner, and their properties."""
        parts: list[ConvexShape] = []
        properties: Properties = {}
        for node in group.children("objects"):
            thing = self.thing(node, None, ZERO)
            with node.blamed():
                parts += _filled(thing)
            properties |= thing.properties
        return parts, properties


def _filled(thing: Thing) -> tuple[ConvexShape, ...]:
    """In a tile, a polyline encloses an area; a straight one is half a pixel thick each way."""
    parts = thing.shape.parts if thing.shape else ()
    if isinstance(thing.shape, Chain):
        parts = tuple(outlines.polygon(thing.points) or [ConvexShape.hull(thing.points, 0.5)])
    return outlines.mapped(parts, lambda point: thing.position + _turned(point, thing.angle))


def _with_outline(thing: Thing) -> Thing:
    node, size = thing.source, thing.size
    form = next((form for form in _FORMS if node.get(form, False)), "rectangle")
    if form not in ("polygon", "polyline"):
        with node.blamed():
            box = None if form == "point" else outlines.centered(form, size)
        return dataclasses.replace(thing, shape=box, position=Vec2(size.x / 2, -size.y / 2))
    points = tuple(Vec2(each.number("x"), -each.number("y")) for each in node.children(form))
    shape: AnyShape | None = None
    with node.blamed():
        if form == "polygon":
            shape = outlines.joined(outlines.polygon(points))
        elif len(set(points)) > 1:
            shape = Chain(points, closed=points[0] == points[-1] and len(set(points)) > 2)
    size = Vec2(*(max(axis) - min(axis) for axis in zip(*points, strict=True)))
    return dataclasses.replace(thing, shape=shape, points=points, size=size)


def _with_tile(thing: Thing, tilesets: Tilesets) -> Thing:
    node = thing.source
    tileset, index, flips = tilesets.find(node.integer("gid"), node)
    size = thing.size if min(thing.size) > 0 else tileset.tile(index, flips, None).size
    tile = tileset.tile(index, flips, thing.size if min(thing.size) > 0 else None)
    center = tile.offset + tile.size / 2
    with node.blamed():
        drawn = outlines.joined(outlines.mapped(tile.parts, lambda point: point - center))
        shape = drawn or outlines.centered("rectangle", tile.size)
    return dataclasses.replace(
        thing,
        kind=thing.kind or tile.kind,
        position=center - (size.x * tileset.anchor[0], size.y * tileset.anchor[1]),
        size=tile.size,
        shape=shape,
        properties=tile.properties | thing.properties,
        tile=dataclasses.replace(tile, offset=tile.size / -2),
    )


def _turned(point: Vec2, angle: float) -> Vec2:
    """Exact for quarter turns, so that turned boxes still meet their neighbours."""
    quarters = angle / (math.pi / 2)
    if not quarters.is_integer():
        return point.rotated(angle)
    cos, sin = _QUARTER_TURNS[int(quarters) % 4]
    return Vec2(point.x * cos - point.y * sin, point.x * sin + point.y * cos)
