"""Draws Sprite."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ....components.appearance import fractions
from ....components.sprite import Sprite, anchor_of, extent_of, shown_picture
from ....components.transform import Transform
from ....engine.assets.picture import Picture
from ....engine.colors import packed
from ....engine.ecs.storage import Storage
from ....engine.graphics.picture_batch import PictureBatch
from ....engine.graphics.view import View
from ....engine.jit import Rows
from ....engine.jit.buffer import grown
from .interpolation import Interpolation, pick, rotations, short_way
from .painter import Painter, Part

if TYPE_CHECKING:
    from arcade import ArcadeContext

SPARE_PICTURES = 256  # that may be remembered, on top of one for each sprite

LOOK = np.dtype(
    [
        ("picture", np.int64),
        ("extent", float, 2),
        ("anchor", float, 2),
        ("pinned", bool),
        ("pin", float, 2),
        ("color", np.uint32),
        ("crisp", bool),
        ("layer", np.int64),
    ],
    align=True,
)


class SpritePainter(Painter):
    """An item is one sprite. A Sprite is read again only after it has been edited."""

    def __init__(self, storage: Storage, context: ArcadeContext, part: Part = Part.ALL) -> None:
        super().__init__(storage, context)
        self._wanted = np.array([Part.PLACED in part, Part.PINNED_SPRITES in part])
        self._batch = PictureBatch(context)
        self._edited = storage.track(Sprite)
        self._looks: Rows = np.zeros(0, LOOK)  # by slot
        self._pictures: dict[Picture, int] = {}  # numbered in order
        # What the batch was last turned and resized by: a moment's arrays, the zoom and density.
        self._angles: Rows | None = None
        self._scales: Rows | None = None
        self._magnified = 0.0, 0.0

    def prepare(self, view: View, moment: Interpolation) -> Rows:
        if self._edited.pending or self._stale:
            self._stale = False
            self._read_changes()
            self._list_items()
        if not len(self._layers):
            return self._layers
        if len(unplaced := self.storage.select((Sprite,), (Transform,))):
            in_world = self.shown(unplaced[~self._looks["pinned"][unplaced]])
            self.require_transform(in_world, Sprite, "pin it with screen='top-left'")
        self._move(view, moment.position)
        if moment.angle is not self._angles:
            self._turn(moment.angle)
        if moment.scale is not self._scales or (view.zoom, view.density) != self._magnified:
            self._resize(view, moment.scale)
        return self._layers

    def paint(self, view: View, items: slice) -> None:
        self._batch.draw(view, items)

    def close(self) -> None:
        self._edited.close()

    def _move(self, view: View, positions: Rows) -> None:
        places, pinned = pick(positions, self._slots), self._pinned
        origins = view.to_pixels(places)
        if len(pinned):
            origins[pinned] = view.pinned(self._pins) + places[pinned] * view.density
        self._batch.move(origins)

    def _turn(self, angles: Rows) -> None:
        # float32 is all that GL keeps, and its sines are many times faster.
        self._batch.turn(rotations(short_way(angles[self._slots]).astype(np.float32)))
        self._angles = angles

    def _resize(self, view: View, scales: Rows) -> None:
        self._scales = None  # the batch may refuse
        sizes = pick(scales, self._slots) * self._extents
        sizes[self._pinned] *= view.density / view.zoom
        self._batch.resize(sizes * view.zoom)
        self._scales, self._magnified = scales, (view.zoom, view.density)

    def _read_changes(self) -> None:
        table = self.storage.table(Sprite)
        if len(self._looks) < self.storage.capacity:
            self._looks = grown(self._looks, self.storage.capacity)
        slots = self._edited.take()
        if len(self._pictures) > table.count + SPARE_PICTURES:
            self._pictures.clear()
            slots = np.arange(self.storage.capacity)
        slots = slots[table.present[slots]]
        looks = [self._look(table.objects[slot]) for slot in slots.tolist()]
        self._looks[slots] = np.array(looks, LOOK)

    def _look(self, sprite: Sprite) -> tuple[object, ...]:
        return (
            self._pictures.setdefault(shown_picture(sprite), len(self._pictures)),
            extent_of(sprite),
            anchor_of(sprite),
            sprite.screen is not None,
            fractions(sprite.screen),
            packed(sprite.tint),
            not sprite.smooth,
            sprite.layer,
        )

    def _list_items(self) -> None:
        slots = self.shown(self.storage.select((Sprite,)))
        slots = slots[self._wanted[self._looks["pinned"][slots].astype(int)]]
        slots = slots[np.lexsort((self._looks["pinned"][slots], self._looks["layer"][slots]))]
        in_a_run = len(slots) and (np.diff(slots) == 1).all()
        self._slots: Rows | slice = slice(slots[0], slots[-1] + 1) if in_a_run else slots
        looks = self._looks.take(slots)
        self._layers: Rows = looks["layer"].copy()
        self._extents: Rows = looks["extent"].copy("F")  # laid out as the poses are
        self._pinned: Rows = np.flatnonzero(looks["pinned"])
        self._pins: Rows = looks["pin"][self._pinned]
        self._angles = self._scales = None
        self._batch.set_pictures(
            list(self._pictures), looks["picture"], looks["anchor"], looks["color"], looks["crisp"]
        )
