"""A few words over the game's picture, which are no part of its world."""

import math
import time

from ..components.appearance import Text
from ..engine.ecs.storage import Storage
from ..engine.graphics.context import window_context
from ..engine.graphics.view import View
from ..engine.vector import Vec2
from ..engine.view.camera import Camera
from ..systems.render.painters.interpolation import Interpolation, PoseSnapshot, SlotIndex
from ..systems.render.painters.painter import paint_in_order
from ..systems.render.painters.text import TextPainter

COLOR = "#ffd166"


class Notice:
    def __init__(self) -> None:
        self._storage = Storage(1)
        self._text = Text("", COLOR, 16, screen="bottom-right")
        self._storage.table(Text).attach(self._storage.admit(1), self._text)
        self._painter: TextPainter | None = None
        self._until = -math.inf

    def show(self, words: str, seconds: float = 1.5) -> None:
        if words != self._text.text:
            self._text.text = words
        self._until = time.monotonic() + seconds

    def draw(self) -> None:
        if time.monotonic() >= self._until:
            return
        context = window_context()
        size = context.window.get_framebuffer_size()
        if min(size) <= 0:
            return
        self._painter = self._painter or TextPainter(self._storage, context)
        view = View(Vec2(), 1, size, size[0] / context.window.width)
        still = PoseSnapshot.of(self._storage, Camera(), SlotIndex.of(self._storage))
        paint_in_order([self._painter], view, Interpolation(still, still, 1, 0))
