"""All that a world's next steps depend on, at one moment.

Whatever is derived, such as placed shapes and broad-phase trees, is left out. A restore brings it
up to date through the same marks as any other edit.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..ecs.events import Posting
from ..ecs.services import Service
from ..jit import Rows
from .copies import Handle
from .shared_rows import SharedRows
from .structure import Structure
from .system_state import OwnState


class SystemState(NamedTuple):
    own: OwnState
    cursor: int  # the next posting that it will see
    paused_for: tuple[str, ...]
    unread: list[Any] | None
    is_hashed: bool = True  # a presentation system is here only for its pause


@dataclass(frozen=True, eq=False)
class WorldState:
    dt: float
    units_per_metre: float
    steps: int
    structure: Structure
    columns: dict[type, Rows]  # in the order of the structure's slots
    objects: dict[type, list[Any]]  # likewise: private copies of the other components
    shared: dict[type, SharedRows]  # likewise; from a file, these are among the `objects`
    handles: list[Handle]
    random: tuple[Any, ...]
    postings: list[Posting]  # numbered from 0
    last_step: tuple[int, int]  # where its postings start and end
    systems: dict[str, SystemState]
    services: dict[type[Service], OwnState]
    initial_services: dict[type[Service], OwnState] = field(default_factory=dict)
    outsider_refs: dict[str, Callable[[], Any]] = field(default_factory=dict)
    originals: dict[int, Any] = field(default_factory=dict)  # by the id of a copy in `objects`

    @property
    def outsiders(self) -> dict[str, Any]:
        """The world and its systems, by name. One that has been freed was not referred to."""
        return {
            name: each for name, ref in self.outsider_refs.items() if (each := ref()) is not None
        }


def weakly(outsider: object) -> Callable[[], Any]:
    return weakref.ref(outsider) if type(outsider).__weakrefoffset__ else lambda: outsider
