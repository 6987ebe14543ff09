"""A panel of rows, which scrolls if they do not fit. It is laid out afresh every frame."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..engine.colors import Color
from ..engine.vector import Vec2
from ..engine.view.marks import Label, Mark, Panels, Strokes

WIDTH, MARGIN, PADDING, LINE = 288, 10, 12, 18  # window pixels
INNER = WIDTH - 2 * PADDING
BACK, EDGE, WELL = Color(19, 22, 31), Color(58, 64, 84), Color(10, 12, 18)
BUTTON, HOVER, ACTIVE = Color(38, 43, 58), Color(54, 61, 82), Color(44, 96, 170)
INK, SOFT, FAINT = Color(232, 235, 243), Color(160, 168, 188), Color(108, 116, 138)
ACCENT, WARM = Color(120, 180, 255), Color(255, 209, 102)

Action = Callable[[], object]


class Box(NamedTuple):
    left: float
    top: float  # y is up, as everywhere
    width: float
    height: float

    def holds(self, point: Vec2) -> bool:
        return 0 <= point.x - self.left < self.width and 0 <= self.top - point.y < self.height

    def part(self, offset: float, width: float) -> Box:
        return self._replace(left=self.left + offset, width=width)

    @property
    def middle(self) -> Vec2:
        return Vec2(self.left + self.width / 2, self.top - self.height / 2)


class Button(NamedTuple):
    words: str
    action: Action
    active: bool = False
    key: str = ""
    share: float = 1  # of its row's width


class Row(NamedTuple):
    height: float
    draw: Callable[[Box], object]


class Card:
    def __init__(self) -> None:
        self.marks: list[Mark] = []
        self.targets: dict[str, tuple[Box, Action]] = {}  # what can be clicked, by name
        self.box = Box(0, 0, 0, 0)
        self.first = 0.0  # the row that scrolling has brought to the top
        self._cursor = Vec2()

    def lay_out(
        self, left: float, height: float, fixed: list[Row], rows: list[Row], cursor: Vec2
    ) -> None:
        """Hang from the top of a window `height` high. `rows` scroll beneath `fixed`."""
        self.marks, self.targets, self._cursor = [], {}, cursor
        if not fixed:
            self.box = Box(0, 0, 0, 0)
            return
        head = sum(row.height for row in fixed)
        room = max(0, height - 2 * (MARGIN + PADDING) - head)
        tops = np.cumsum([0, *(row.height for row in rows)])
        self.first = min(max(0, self.first), int(np.argmax(tops[-1] - tops <= room)))
        first = int(self.first)
        shown = rows[first : np.searchsorted(tops, tops[first] + room, "right") - 1]
        self.box = box = Box(left, height - MARGIN, WIDTH, 2 * PADDING + head + min(room, tops[-1]))
        self.panel(Box(left - 1, box.top + 1, WIDTH + 2, box.height + 2), EDGE)
        self.panel(box, BACK)
        top = box.top - PADDING
        for row in (*fixed, *shown):
            row.draw(Box(left + PADDING, top, INNER, row.height))
            top -= row.height
        if len(shown) < len(rows):
            span = tops[[first, first + len(shown)]] / tops[-1]
            start, end = [(left + WIDTH - 5, box.top - PADDING - head - room * at) for at in span]
            self.line(start, end, FAINT, 3)

    def panel(self, box: Box, color: Color) -> None:
        corner = Vec2(box.left, box.top)
        self.marks.append(Panels(np.array([(corner, corner + (box.width, -box.height))]), color))

    def line(
        self, start: Sequence[float], end: Sequence[float], color: Color, width: float
    ) -> None:
        self.marks.append(Strokes(np.array([(start, end)]), color, width))

    def dot(self, box: Box, color: Color) -> None:
        """At the left of `box`."""
        at = (box.left + 4, box.middle.y)
        self.line(at, at, color, 8)

    def text(self, box: Box, words: str, color: Color, align: float = 0, size: int = 12) -> None:
        """Half way up `box`, and cut short if it is too long."""
        at = Vec2(box.left + box.width * align, box.middle.y + size * 0.6)
        self.marks.append(Label(at, words, color, size, align, box.width))

    def target(self, name: str, box: Box, action: Action) -> bool:
        """Make `box` clickable. Returns whether the cursor is on it."""
        self.targets[name] = (box, action)
        return box.holds(self._cursor)

    def button(self, box: Box, button: Button) -> None:
        hovered = self.target(button.words, box, button.action)
        self.panel(box, ACTIVE if button.active else HOVER if hovered else BUTTON)
        if button.key:
            inside = box.part(8, box.width - 15)
            self.text(inside, button.words, INK)
            self.text(inside, button.key, INK if button.active else FAINT, 1, 10)
        else:
            self.text(box, button.words, INK if button.active or hovered else SOFT, 0.5)

    def buttons(self, *buttons: Button) -> Row:
        def draw(box: Box) -> None:
            offset, unit = 0.0, (box.width + 4) / sum(button.share for button in buttons)
            for button in buttons:
                width = unit * button.share
                self.button(box.part(offset, width - 4)._replace(height=23), button)
                offset += width

        return Row(27, draw)

    def heading(self, words: str, folded: set[str], note: str = "") -> Row:
        """A click on it puts `words` into `folded`, or takes them out."""

        def draw(box: Box) -> None:
            rule = box.top - 5.5
            self.line((box.left, rule), (box.left + box.width, rule), BUTTON, 1)
            box = Box(box.left, box.top - 9, box.width, LINE)
            hovered = self.target(words, box, lambda: folded.symmetric_difference_update({words}))
            tip, shut = Vec2(box.left + 4, box.middle.y), words in folded
            for side in (-1, 1):
                ends = ((2, 0), (-1.5, 3.5 * side)) if shut else ((0, -2), (3.5 * side, 1.5))
                self.line(tip + ends[0], tip + ends[1], SOFT, 1.5)
            self.text(box.part(15, box.width - 15), words, INK if hovered else ACCENT, size=13)
            self.text(box, note, SOFT, 1)

        return Row(LINE + 12, draw)
