"""All that a world's next steps depend on, at one moment.

Whatever is derived, such as placed shapes and broad-phase trees, is left out. A restore brings it
up to date through the same marks as any other edit.
"""

from __future__ import annotations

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
    outsiders: dict[str, Any] = field(default_factory=dict)  # the world and its systems
    originals: dict[int, Any] = field(default_factory=dict)  # by the id of a copy in `objects`
