"""Sprite objects as rows, until Sprite is stored in columns."""

from typing import Any, get_args

import numpy as np

from ....components.appearance import Anchor
from ....components.sprite import Sprite, anchor_of, extent_of
from ....engine.colors import packed
from ....engine.ecs.storage import Storage
from ....engine.jit import Rows
from ....engine.jit.buffer import grown

_ROW = np.dtype(
    [
        *((name, float, 2) for name in ("size", "anchor", "border_low", "border_high")),
        *((name, np.int64) for name in ("screen", "layer", "blend")),
        *((name, np.uint32) for name in ("tint", "flash")),
        *((name, bool) for name in ("flip_x", "flip_y", "smooth", "trim")),
        *((name, float) for name in ("border_scale", "glow")),
    ]
)
_SCREENS = (None, *get_args(Anchor))


class Shim:
    def __init__(self, storage: Storage) -> None:
        self._table, self._edited = storage.table(Sprite), storage.track(Sprite)
        self.rows: Rows = np.zeros(0, _ROW)
        self.assets: Rows = np.zeros(0, object)

    def sync(self) -> None:
        table, more = self._table, len(self._table.present) - len(self.rows)
        self.version = table.version
        if more:
            self.rows = grown(self.rows, len(table.present))
            self.assets = np.concatenate((self.assets, np.full(more, None)))
        for slot in self._edited.take().tolist():
            if (s := table.objects[slot]) is not None:
                self.assets[slot] = s.image
                self.rows[slot] = (
                    *(np.abs(extent_of(s)), anchor_of(s), 0, 0, _SCREENS.index(s.screen), s.layer),
                    *(0, packed(s.tint), 0, s.flip_x, s.flip_y, s.smooth, s.trim, 1, 0),
                )


def distinct(objects: Rows) -> tuple[list[Any], Rows]:
    _, first, index = np.unique(list(map(id, objects)), return_index=True, return_inverse=True)
    return list(objects[first]), index
