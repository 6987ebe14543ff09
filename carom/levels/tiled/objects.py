"""Tiled's objects, with their templates."""

import dataclasses
import math
from collections.abc import Iterable
from typing import Any

from ...components.shapes import Chain, ConvexShape
from ...engine.errors import LimitError
from ...engine.nodes import MAX_DEPTH, Node
from ...engine.vector import Vec2
from ..common import outlines
from ..common.description import ZERO, Properties, Thing
from ..common.files import Files
from ..common.level import LevelObject
from .properties import class_of, read_properties
from .tilesets import Tileset, Tilesets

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
        node, properties, gid_template = self._inherited(instance)
        read = LevelObject(
            id=node.integer("id", 0),
            name=node.text("name", ""),
            kind=class_of(node),
            position=ZERO,
            angle=math.radians(-node.number("rotation", 0)) + 0.0,  # which turns -0.0 into 0.0
            size=Vec2(node.number("width", 0, low=0), node.number("height", 0, low=0)),
            shape=None,
            properties=properties,
            text=node.child("text").text("text", "") if "text" in node else None,
            visible=node.flag("visible", True),
        )
        thing = Thing(node, read, opacity=node.number("opacity", 1, 0, 1))
        if tilesets and node.integer("gid", 0):
            if gid_template:  # it numbers its tiles in its own way
                tilesets = self.tilesets([gid_template.child("tileset")])
            _give_tile(thing, tilesets)
        else:
            _give_outline(read, node)
        # So far its position is from Tiled's (x, y), about which it turns.
        pivot = origin + (node.number("x", 0), -node.number("y", 0))
        read.position = pivot + _turned(read.position, read.angle)
        return thing

    def _inherited(self, instance: Node) -> tuple[Node, Properties, Node | None]:
        """Its values and properties over its templates', and any template that its gid is from."""
        values: dict[str, Any] = {}
        properties: Properties = {}
        gid_template = None
        for node, template in reversed(self._lineage(instance)):
            if any(node.get(form, False) for form in _FORMS):
                values = {key: value for key, value in values.items() if key not in _FORMS}
            values |= node.values | ({"type": kind} if (kind := class_of(node)) else {})
            properties |= read_properties(node)
            if "gid" in node:
                gid_template = template
        return Node(values, instance.file, instance.trail), properties, gid_template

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
            drawn = self.thing(node, None, ZERO).object
            with node.blamed():
                parts += _filled(drawn)
            properties |= drawn.properties
        return parts, properties


def _filled(drawn: LevelObject) -> tuple[ConvexShape, ...]:
    """In a tile, a polyline encloses an area; a straight one is half a pixel thick each way."""
    parts = drawn.shape.parts if drawn.shape else ()
    if isinstance(drawn.shape, Chain):
        parts = tuple(outlines.polygon(drawn.points) or [ConvexShape.hull(drawn.points, 0.5)])
    return outlines.mapped(parts, lambda point: drawn.position + _turned(point, drawn.angle))


def _give_outline(read: LevelObject, node: Node) -> None:
    form = next((form for form in _FORMS if node.get(form, False)), "rectangle")
    if form not in ("polygon", "polyline"):
        with node.blamed():
            read.shape = None if form == "point" else outlines.centered(form, read.size)
        read.position = Vec2(read.size.x / 2, -read.size.y / 2)
        return
    points = tuple(Vec2(each.number("x"), -each.number("y")) for each in node.children(form))
    with node.blamed():
        if form == "polygon":
            read.shape = outlines.joined(outlines.polygon(points))
        elif len(set(points)) > 1:
            read.shape = Chain(points, closed=points[0] == points[-1] and len(set(points)) > 2)
    read.points = points
    read.size = Vec2(*(max(axis) - min(axis) for axis in zip(*points, strict=True)))


def _give_tile(thing: Thing, tilesets: Tilesets) -> None:
    node, read = thing.source, thing.object
    tileset, index, flips = tilesets.find(node.integer("gid"), node)
    box = read.size if min(read.size) > 0 else None
    tile = tileset.tile(index, flips, box)
    center, (width, height) = tile.offset + tile.size / 2, box or tile.size
    with node.blamed():
        drawn = outlines.joined(outlines.mapped(tile.parts, lambda point: point - center))
        read.shape = drawn or outlines.centered("rectangle", tile.size)
    read.kind = read.kind or tile.kind
    read.position = center - (width * tileset.anchor[0], height * tileset.anchor[1])
    read.size = tile.size
    read.properties = tile.properties | read.properties
    thing.tile = dataclasses.replace(tile, offset=tile.size / -2)


def _turned(point: Vec2, angle: float) -> Vec2:
    """Exact for quarter turns, so that turned boxes still meet their neighbours."""
    quarters = angle / (math.pi / 2)
    if not quarters.is_integer():
        return point.rotated(angle)
    cos, sin = _QUARTER_TURNS[int(quarters) % 4]
    return Vec2(point.x * cos - point.y * sin, point.x * sin + point.y * cos)
