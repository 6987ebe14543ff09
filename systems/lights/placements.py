"""Poses as the lighting kernels read them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...engine.jit import Rows, dtype_of
from ...engine.lighting.edges import Placement

if TYPE_CHECKING:
    from ..render.painters.interpolation import Interpolation


def placements(moment: Interpolation, slots: Rows) -> Rows:
    rows = np.empty(len(slots), dtype_of(Placement))
    if len(slots):
        rows["position"], rows["rotation"], rows["scale"] = moment.poses(slots)
    return rows


def shown(slots: Rows, hidden: Rows) -> Rows:
    return slots[~np.isin(slots, hidden)] if len(hidden) else slots
