"""A translucent background, through which what was drawn before still shows."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...engine.colors import Color, packed
from ...engine.graphics.quads import RGBA, Quads
from ...engine.graphics.view import View
from .painter import blending

if TYPE_CHECKING:
    from arcade import ArcadeContext

_LAYOUT = np.dtype([("color", RGBA)])


class Veil:
    def __init__(self, context: ArcadeContext) -> None:
        self._context, self._quads = context, Quads(context, "veil", _LAYOUT)

    def draw(self, color: Color, view: View) -> None:
        with blending(self._context):
            self._quads.draw(np.array([(packed(color),)], _LAYOUT), view)
