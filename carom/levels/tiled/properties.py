"""Tiled's custom properties, as Python values."""

from typing import Any

from ...engine.checks import LARGEST
from ...engine.nodes import Node
from ..common.description import Properties, Reference

_TYPES = ("string", "int", "float", "bool", "color", "file", "object", "class", "list")


def read_properties(owner: Node) -> Properties:
    if isinstance(owner.get("properties", []), dict):  # JSON before Tiled 1.2
        return _members(owner.child("properties"))
    return {each.text("name"): _value(each) for each in owner.children("properties")}


def class_of(owner: Node) -> str:
    """Tiled 1.9 alone calls it "class"."""
    return owner.text("type", "") or owner.text("class", "")


def _value(node: Node) -> Any:
    match node.choice("type", _TYPES, "string"):
        case "int":
            return node.integer("value", None, -(2**53), 2**53)
        case "float":
            return node.number("value", None, -LARGEST, LARGEST)
        case "bool":
            return node.flag("value")
        case "color":
            return node.color("value")
        case "file":
            return node.path("value") if node.text("value", "") else None
        case "object":
            return Reference(target) if (target := node.integer("value", 0)) else None
        case "class":
            return read_properties(node) | _members(node.child("value"))
        case "list":
            return [_value(item) for item in node.children("value")]
    return node.text("value", "")


def _members(node: Node) -> Properties:
    """JSON gives the members of a class no types, but for the items of a list."""
    members = dict(node.values)
    for name, value in members.items():
        if isinstance(value, dict):
            members[name] = _members(node.child(name))
        elif isinstance(value, list):
            members[name] = [_value(item) for item in node.children(name)]
    return members
