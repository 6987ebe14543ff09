"""`world.debug`: what is drawn over a world's picture, and the way in for the inspector."""

from __future__ import annotations

from collections.abc import Sequence, Set
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from ..errors import BadTypeError, BadValueError, suggest
from ..jit import Rows
from .marks import MAX_MARKS, Mark, MarkList

if TYPE_CHECKING:
    from ..ecs.system import Turn
    from ..vector import Vec2

Overlay: TypeAlias = Literal["colliders", "contacts", "joints", "rays"]
OVERLAYS: tuple[Overlay, ...] = get_args(Overlay)


class InspectorHooks(Protocol):
    """What a world and its renderer know of an open inspector."""

    @property
    def overlays(self) -> Set[Overlay]:
        """Drawn as well as those that the game shows."""

    @property
    def selected(self) -> int | None:
        """The entity to pick out."""

    def step_began(self) -> None: ...

    def turn_took(self, turn: Turn, seconds: float) -> None: ...

    def look(self, center: Vec2, zoom: float) -> tuple[Vec2, float]:
        """The centre and zoom to draw with, in place of the camera's."""

    def panels(self) -> Sequence[Mark]:
        """Drawn last, in window pixels."""


class DebugDraw(MarkList):
    """`world.debug`: marks over the picture, in the world's units. No snapshot or hash holds them.

    A mark lasts until the next step begins, or for `seconds` of simulated time. Widths and sizes
    are in pixels at any zoom. `screen` takes the same calls in pixels from the lower left corner.
    """

    def __init__(self, dt: float) -> None:
        super().__init__(dt)
        self.screen = MarkList(dt)
        self._shown: frozenset[Overlay] = frozenset()
        self._rays: list[Rows] = []  # each n x 3 x 2: the start, where it stopped, and the end
        self._ray_count = 0
        self._guest: InspectorHooks | None = None

    @property
    def shown(self) -> frozenset[Overlay]:
        """What `show` was last given."""
        return self._shown

    def show(self, *overlays: Overlay) -> None:
        """Draw just these every frame: any of "colliders", "contacts", "joints" and "rays"."""
        for name in overlays:
            if not isinstance(name, str):
                raise BadTypeError(f"Overlays go by name, such as 'colliders', not {name!r:.80}.")
            if name not in OVERLAYS:
                raise BadValueError(f"No overlay is named {name!r}. {suggest(name, OVERLAYS)}")
        self._shown = frozenset(overlays)

    def clear(self) -> None:
        """Rub out every mark now, those on `screen` too."""
        super().clear()
        self.screen.clear()

    def _draws(self, overlay: Overlay) -> bool:
        return overlay in self._shown or (
            self._guest is not None and overlay in self._guest.overlays
        )

    def _is_blank(self) -> bool:
        return not (self._shown or self._marks or self.screen._marks or self._guest)

    def _note_rays(self, starts: ArrayLike, stops: ArrayLike, ends: ArrayLike) -> None:
        """Each is one point, or n x 2. Those past the limit are not drawn."""
        if self._draws("rays") and (room := MAX_MARKS - self._ray_count):
            columns = [np.reshape(each, (-1, 2))[:room] for each in (starts, stops, ends)]
            self._rays.append(np.stack(columns, axis=1))
            self._ray_count += len(self._rays[-1])

    def _age(self) -> None:
        if self._marks or self.screen._marks or self._rays:
            super()._age()
            self.screen._age()
            self._rays, self._ray_count = [], 0
