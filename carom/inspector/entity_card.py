"""The card that shows one entity's components."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from ..components.mover import Mover
from ..components.rigid_body import RigidBody
from ..components.transform import Transform, Velocity
from ..engine.built_in import BUILT_IN
from ..systems.physics.system import PhysicsSystem
from .card import ACCENT, FAINT, INK, LINE, SOFT, WARM, Box, Button, Card, Row
from .fields import Reading, readings, words_for

if TYPE_CHECKING:
    from .inspector import Inspector

_NAMES = 132  # pixels from a row's left to its value
_LIT_STEPS = 20  # for which a value that has changed stays lit
_MOST_CONTACTS = 50


def _rank(component: object) -> tuple[bool, ...]:
    """Where it is, then what the game gave it, then what moves it, then the rest."""
    kind = type(component)
    built_in = kind in BUILT_IN
    return kind is not Transform, kind is not Velocity, built_in, not isinstance(component, Mover)


class EntityCard(Card):
    def __init__(self, inspector: Inspector) -> None:
        super().__init__()
        self._inspector = inspector
        self._folded: set[str] = set()
        self._seen: dict[tuple[str, str], tuple[str, int | None]] = {}  # words, and since when

    def forget(self) -> None:
        self._seen, self.first = {}, 0

    def head(self, entity: int) -> list[Row]:
        inspector = self._inspector
        buttons = [  # each with its width in pixels
            (Button("<", partial(inspector.select_next, -1)), 24),
            (Button(">", partial(inspector.select_next, 1)), 24),
            (Button("Find", inspector.find), 40),
            (Button("Close", partial(inspector.select, None)), 46),
        ]

        def draw(box: Box) -> None:
            left = box.width + 4
            for button, width in reversed(buttons):
                left -= width + 4
                self.button(box.part(left, width), button)
            self.text(box.part(0, left - 4), f"Entity {entity}", INK, size=15)

        return [Row(22, draw)]

    def rows(self, entity: int) -> Iterator[Row]:
        world = self._inspector.world
        if not world.alive(entity):
            yield Row(LINE * 2, lambda box: self.text(box, "It has been despawned.", WARM))
            return
        for component in sorted(world.components(entity), key=_rank):
            yield from self._section(type(component).__name__, readings(component))
        for system in world.systems:
            if isinstance(system, PhysicsSystem) and world.has(entity, RigidBody):
                contacts = system.contacts(entity)
                listed = [
                    Reading(f"entity {each.other}", words_for(each.impulse), entity=each.other)
                    for each in contacts[:_MOST_CONTACTS]
                ]
                if listed:
                    yield from self._section("Contacts", listed, "impulse")

    def _section(self, title: str, found: list[Reading], note: str = "") -> Iterator[Row]:
        yield self.heading(title, self._folded, note)
        if title not in self._folded:
            for at, reading in enumerate(found):
                yield Row(LINE - 1, partial(self._reading, f"{title} {at}", reading))

    def _reading(self, place: str, reading: Reading, box: Box) -> None:
        steps, key = self._inspector.world.steps, (place, reading.name)
        words, since = self._seen.get(key, (reading.words, None))
        if words != reading.words:
            since = steps
        self._seen[key] = reading.words, since
        lit = since is not None and abs(steps - since) < _LIT_STEPS
        name, color = SOFT, WARM if lit else FAINT if reading.usual else INK
        if reading.entity:
            follow = partial(self._inspector.select, reading.entity)
            name = color = INK if self.target(f"{place}: {reading.name}", box, follow) else ACCENT
        self.text(box.part(15, _NAMES - 19), reading.name, name)
        value = box.part(_NAMES, box.width - _NAMES)
        if reading.swatch:
            self.dot(value, reading.swatch)
            value = value.part(13, value.width - 13)
        self.text(value, reading.words, color)
