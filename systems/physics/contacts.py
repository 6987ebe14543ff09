"""A body's current contacts, read from the solver."""

from dataclasses import dataclass

from ...engine.built_in import built_in
from ...engine.jit import Rows
from ...engine.vector import Vec2
from .events import cell_in


@built_in
@dataclass(frozen=True, slots=True)
class Contact:
    """Where `other` touches a body. `normal` points from `other` into the body."""

    other: int
    point: Vec2
    """In the world."""
    normal: Vec2
    impulse: Vec2
    """What it gave the body over the last step that the body was awake for, friction included."""
    cell: tuple[int, int] | None
    """If `other` is a TileGrid, the cell."""


def contacts_of(touches: Rows, entity: int) -> list[Contact]:
    found = []
    columns = (
        touches[name].tolist() for name in ("a", "b", "feature", "point", "normal", "impulse")
    )
    for a, b, feature, point, normal, impulse in zip(*columns, strict=True):
        other, side = (a, 1) if b == entity else (b, -1)
        inward, received = Vec2(*normal) * side, Vec2(*impulse) * side
        found.append(Contact(other, Vec2(*point), inward, received, cell_in(feature)))
    return sorted(found, key=lambda contact: (contact.other, contact.point))
