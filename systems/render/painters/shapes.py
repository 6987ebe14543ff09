"""Draws Fill and Outline on the shapes that have an area."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ....components.appearance import Fill, Outline
from ....components.shapes import AREAS, SHAPES, Chain
from ....engine.ecs.storage import Storage
from ....engine.graphics.groups import spread
from ....engine.graphics.scene_quads import Feature, Kind, Needs, as_bytes
from ....engine.graphics.shapes import INSTANCE, ShapeAtlas
from ....engine.graphics.view import View
from ....engine.jit import Rows
from ....engine.jit.buffer import grown
from .interpolation import Interpolation, pick
from .painter import QuadPainter

if TYPE_CHECKING:
    from arcade import ArcadeContext

SPARE_PARTS = 1024  # unused parts that the atlas may hold, on top of one for each in use
LARGE = 30_000  # pixels; a rectangle this large repays a draw call of its own


class ShapePainter(QuadPainter):
    """An item is one convex part. Only its position is worked out afresh in every frame."""

    styled_by: tuple[type, ...] = (Fill, Outline)
    takes_materials = True

    def __init__(self, storage: Storage, context: ArcadeContext) -> None:
        super().__init__(storage, context)
        self._reshaped = storage.track(*SHAPES)
        self._restyled = storage.track(*self.styled_by)
        self._instances: Rows = np.zeros(0, INSTANCE)
        # What the quads were last turned and scaled by: a moment's arrays, and the zoom.
        self._angles: Rows | None = None
        self._scales: Rows | None = None
        self._zoom = 0.0
        self._start_atlas()

    def prepare(self, view: View, moment: Interpolation) -> Rows:
        reshaped, restyled = self._reshaped.take(), self._restyled.take()
        if len(reshaped) or len(restyled) or self._stale:
            self._stale = False
            if self._atlas.part_count > 2 * len(self._instances) + SPARE_PARTS:
                self._start_atlas()
            self._spans[reshaped[reshaped < len(self._spans)]] = 0
            self._list_items()
        if not len(self._slots):
            return self._layers
        is_new = moment.angle is not self._angles or moment.scale is not self._scales
        if is_new or view.zoom != self._zoom:
            self._turn_and_scale(view, moment)
        centers = view.to_pixels(pick(moment.position, self._slots) + self._arms)
        self._instances["center"][:, 0], self._instances["center"][:, 1] = centers.T
        return self._layers

    def _turn_and_scale(self, view: View, moment: Interpolation) -> None:
        poses, instances = moment.poses(self._slots), self._instances
        (across, up), (cos, sin) = poses.scale.T, poses.rotation.T
        x, y = self._centers[:, 0] * across, self._centers[:, 1] * up
        self._arms = np.array((cos * x - sin * y, sin * x + cos * y)).T  # to each part's centre
        instances["rotation"][:, 0], instances["rotation"][:, 1] = cos, sin
        instances["scale"][:, 0], instances["scale"][:, 1] = across * view.zoom, up * view.zoom
        if self._are_mixed:
            areas = np.abs(across * up) * self._rectangle_areas
            self.need_of = (areas <= LARGE / view.zoom**2).astype(np.int64)
        self._angles, self._scales, self._zoom = moment.angle, moment.scale, view.zoom

    def lower_feet(self, feet: Rows, moment: Interpolation) -> None:
        scale = moment.scale[1][self._slots]
        drop = np.minimum(self._bottoms * scale, self._tops * scale)
        feet[self._slots] = moment.position[1][self._slots] + drop

    def close(self) -> None:
        self._reshaped.close()
        self._restyled.close()

    def _start_atlas(self) -> None:
        self._atlas = ShapeAtlas(self.context)
        # By slot: the shape's first part in the atlas and how many it has, or zeros if unknown.
        self._spans: Rows = np.zeros((self.storage.capacity, 2), np.int64)

    def _list_items(self) -> None:
        slots, layers, filled, outlined = self._coats()
        first, count = self._spans_of(slots).T
        coat, place = spread(count)
        parts = self._atlas.parts.take(first[coat] + place)
        self._slots, self._layers, self._centers = slots[coat], layers[coat], parts["center"]
        self._bottoms, self._tops = parts["whole"][:, 1].copy(), parts["whole"][:, 3].copy()
        self._instances = instances = np.zeros(len(parts), INSTANCE)
        self.quads, self.slots = instances, self._slots
        instances["kind"] = Kind.SHAPE
        for name in ("first", "count", "bounds", "radius", "room"):
            instances[name] = parts[name]
        claims = {"corners": self._atlas.corners.texture()}
        self.needs = [Needs(Feature.RECTANGLES, claims), Needs(Feature.POLYGONS, claims)]
        self._angles = None
        is_polygon = parts["count"] > 0
        self.need_of = is_polygon.astype(np.int64)
        self._are_mixed = is_polygon.any() and not is_polygon.all()
        self._rectangle_areas = 4.0 * parts["bounds"][:, 2] * parts["bounds"][:, 3] * ~is_polygon
        fills, outlines = self.storage.table(Fill).rows, self.storage.table(Outline).rows
        instances["fill"] = (fills["color"][slots] * filled)[coat]
        instances["outline"] = (outlines["color"][slots] * outlined)[coat]
        instances["width"] = (outlines["width"][slots] * outlined)[coat]
        glow = np.where(filled, fills["glow"][slots], outlines["glow"][slots] * outlined)
        instances["glow"] = as_bytes(glow)[coat]

    def _coats(self) -> tuple[Rows, Rows, Rows, Rows]:
        """Each coat of paint in drawing order: its slot, its layer, if it fills, if it outlines.

        A fill and an outline of one layer and glow are one coat, so no fill shows round the edge.
        """
        storage = self.storage
        fills, outlines = storage.table(Fill), storage.table(Outline)
        fill_layer, outline_layer = fills.rows["layer"], outlines.rows["layer"]
        together = fills.present & outlines.present & (fill_layer == outline_layer)
        together &= fills.rows["glow"] == outlines.rows["glow"]
        filled = self.shown(storage.select((Fill,)))
        alone = np.flatnonzero(outlines.present & ~together & ~storage.table(Chain).present)
        alone = self.shown(alone)
        slots = np.concatenate((filled, alone))
        layers = np.concatenate((fill_layer[filled], outline_layer[alone]))
        order = np.lexsort((storage.entities[slots], layers))
        is_fill = order < len(filled)
        return slots[order], layers[order], is_fill, together[slots[order]] | ~is_fill

    def _spans_of(self, slots: Rows) -> Rows:
        if len(self._spans) < self.storage.capacity:
            self._spans = grown(self._spans, self.storage.capacity)
        unknown = slots[self._spans[slots, 1] == 0]
        for table in map(self.storage.table, AREAS):
            if held := unknown[table.present[unknown]].tolist():
                self._spans[held] = [self._atlas.add(table.objects[slot]) for slot in held]
        return self._spans[slots]
