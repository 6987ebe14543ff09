"""Draws what collides, coloured by how it does."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ....components.appearance import Fill, Outline
from ....components.character import Character
from ....components.filters import Disabled, Sensor
from ....components.rigid_body import RigidBody
from ....components.shapes import AREAS, Chain
from ....components.tiles.grid import TileGrid
from ....engine.colors import Color, packed
from ....engine.ecs.entities import storage_of
from ....engine.ecs.storage import Storage
from ....engine.graphics.view import View
from ....engine.jit import Rows
from ....engine.view.marks import Strokes, links
from ...collision.system import SATCollisionSystem
from ..painters.interpolation import Interpolation
from ..painters.shapes import ShapePainter

if TYPE_CHECKING:
    from arcade import ArcadeContext

    from ....world import World

LEGEND = {
    "awake": Color(110, 235, 140),
    "asleep": Color(125, 150, 255),
    "static": Color(255, 105, 105),
    "kinematic": Color(255, 165, 70),
    "character": Color(255, 135, 215),
    "one-way": Color(250, 225, 80),
    "sensor": Color(70, 215, 245),
    "no body": Color(195, 200, 215),
}
ROUND_A_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
_PAINTS, _COLLIDING = (Fill, Outline), (Sensor, RigidBody, Character)
_WIDTH = 1.5  # pixels
_SHAPE_OPACITY = 60
_COLORS = list(LEGEND.values())
_OUTLINES = np.array([packed(color) for color in _COLORS], np.uint32)
_FILLS = np.array([packed(color._replace(a=_SHAPE_OPACITY)) for color in _COLORS], np.uint32)


def are_of_kind(storage: Storage, slots: Rows, kind: str) -> Rows:
    """Which of `slots` hold a RigidBody of that kind."""
    bodies = storage.table(RigidBody)
    [code] = RigidBody.__schema__.fields["kind"].encode(kind)
    chosen: Rows = bodies.present[slots] & (bodies.rows["kind"][slots] == code)
    return chosen


def _states(storage: Storage, slots: Rows) -> Rows:
    """Each collider's place in LEGEND."""
    bodies = storage.table(RigidBody)
    cases = {  # the first that holds
        "sensor": storage.table(Sensor).present[slots],
        "character": storage.table(Character).present[slots],
        "no body": ~bodies.present[slots],
        "one-way": bodies.rows["one_way"][slots],
        "static": are_of_kind(storage, slots, "static"),
        "kinematic": are_of_kind(storage, slots, "kinematic"),
        "asleep": bodies.rows["asleep"][slots],
    }
    places = [list(LEGEND).index(name) for name in cases]
    return np.select([each.astype(bool) for each in cases.values()], places, 0)


class ShapeColliders(ShapePainter):
    """Every shape with an area, except scenery: what is painted, and nothing would collide with."""

    styled_by = (Disabled, *_PAINTS, *_COLLIDING)

    def __init__(self, world: World, context: ArcadeContext) -> None:
        super().__init__(storage_of(world), context)
        self._world, self._all_collide = world, False

    def prepare(self, view: View, moment: Interpolation) -> Rows:
        all_collide = any(isinstance(each, SATCollisionSystem) for each in self._world.systems)
        if all_collide != self._all_collide:
            self._all_collide, self._stale = all_collide, True
        layers = super().prepare(view, moment)
        states = _states(self.storage, self._slots)
        self._instances["outline"], self._instances["fill"] = _OUTLINES[states], _FILLS[states]
        self._instances["width"] = _WIDTH
        return layers

    def _coats(self) -> tuple[Rows, Rows, Rows, Rows]:
        slots = np.concatenate([self.storage.select((kind,), (Disabled,)) for kind in AREAS])
        if not self._all_collide:
            slots = slots[~self._have_any(slots, _PAINTS) | self._have_any(slots, _COLLIDING)]
        unpainted = np.zeros(len(slots), bool)
        return slots, np.zeros(len(slots), np.int64), unpainted, unpainted

    def _have_any(self, slots: Rows, kinds: tuple[type, ...]) -> Rows:
        found: Rows = np.any([self.storage.table(kind).present[slots] for kind in kinds], axis=0)
        return found


def grid_border(grid: TileGrid) -> Rows:
    """Its four sides, in its own frame."""
    return links(ROUND_A_SQUARE * (grid.width, grid.height) * grid.tile_size)


def thin_colliders(storage: Storage, moment: Interpolation) -> Iterator[Strokes]:
    """Those with no area: chains, and the solid borders of grids."""
    slots = storage.select((Chain,), (Disabled,))
    for slot, state in zip(slots.tolist(), _states(storage, slots).tolist(), strict=True):
        chain = storage.table(Chain).objects[slot]
        ends = links(np.array(chain.points + chain.points[: chain.closed]))
        yield Strokes(moment.placed(slot, ends), _COLORS[state], 2)
    for slot in storage.select((TileGrid,), (Disabled,)).tolist():
        if (grid := storage.table(TileGrid).objects[slot]).solid_border:
            yield Strokes(moment.placed(slot, grid_border(grid)), LEGEND["static"], 2)
