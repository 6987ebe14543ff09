"""Draws Fill and Outline on the shapes that have an area."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ....components.appearance import Fill, Outline
from ....components.shapes import AREAS, SHAPES, Chain
from ....engine.ecs.storage import Storage
from ....engine.graphics.groups import runs, spread
from ....engine.graphics.quads import Quads
from ....engine.graphics.shapes import INSTANCE, ShapeAtlas
from ....engine.graphics.view import View
from ....engine.jit import Rows
from ....engine.jit.buffer import grown
from .interpolation import Interpolation
from .painter import Painter

if TYPE_CHECKING:
    from arcade import ArcadeContext

SPARE_PARTS = 1024  # unused parts that the atlas may hold, on top of one for each in use
LARGE = 30_000  # pixels; a rectangle this large repays a draw call of its own
MOST_CALLS = 64  # beyond this, one call draws everything


class ShapePainter(Painter):
    """An item is one convex part. Only the poses are worked out afresh each frame."""

    styled_by: tuple[type, ...] = (Fill, Outline)

    def __init__(self, storage: Storage, context: ArcadeContext) -> None:
        super().__init__(storage, context)
        self._quads = Quads(context, "shape", INSTANCE)
        self._rectangles = Quads(context, "shape", INSTANCE, variant="RECTANGLES")
        self._reshaped = storage.track(*SHAPES)
        self._restyled = storage.track(*self.styled_by)
        self._instances: Rows = np.zeros(0, INSTANCE)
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
        poses = moment.poses(self._slots)
        self._instances["center"] = view.to_pixels(poses.to_world(self._centers))
        self._instances["rotation"] = poses.rotation
        self._instances["scale"] = poses.scale * view.zoom
        return self._layers

    def paint(self, view: View, items: slice) -> None:
        instances = self._instances[items]
        for run, plain in _calls(instances):
            if plain:
                self._rectangles.draw(instances[run], view)
            else:
                self._quads.draw(instances[run], view, self._atlas.texture())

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
        self._instances = instances = np.zeros(len(parts), INSTANCE)
        for name in ("span", "bounds", "radius", "room"):
            instances[name] = parts[name]
        fills, outlines = self.storage.table(Fill).rows, self.storage.table(Outline).rows
        instances["fill"] = (fills["color"][slots] * filled)[coat]
        instances["outline"] = (outlines["color"][slots] * outlined)[coat]
        instances["width"] = (outlines["width"][slots] * outlined)[coat]

    def _coats(self) -> tuple[Rows, Rows, Rows, Rows]:
        """Each coat of paint in drawing order: its slot, its layer, if it fills, if it outlines.

        A fill and an outline on one layer are one coat, so that no fill shows round the outline.
        """
        storage = self.storage
        fills, outlines = storage.table(Fill), storage.table(Outline)
        fill_layer, outline_layer = fills.rows["layer"], outlines.rows["layer"]
        together = fills.present & outlines.present & (fill_layer == outline_layer)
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


def _calls(instances: Rows) -> list[tuple[slice, bool]]:
    """The draw calls, and whether each has only boxes, circles and upright capsules."""
    plain = instances["span"][:, 1] == 0
    if plain.all() or not plain.any():
        return [(slice(None), bool(plain[0]))]
    bounds, scale = instances["bounds"], instances["scale"].astype(float)
    plain &= abs(4 * scale[:, 0] * scale[:, 1] * bounds[:, 2] * bounds[:, 3]) > LARGE
    if np.count_nonzero(plain[1:] != plain[:-1]) >= MOST_CALLS:
        return [(slice(None), False)]
    return [(run, bool(plain[run.start])) for run in runs(plain)]
