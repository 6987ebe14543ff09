"""How a file of an earlier format is brought up to today's. Every format stays readable for good.

Most changes need nothing here. Fields go by name, so one that is added takes its default and one
that has gone is passed over; and the physics rebuilds a cache that is not laid out like its own.
To rename or reinterpret anything that files hold, append a function to UPGRADES, and add a file
of the new format to tests/data.
"""

from collections.abc import Callable
from typing import Any

from .system_names import WORLD, numbered

Upgrade = Callable[[dict[str, Any], list[memoryview]], None]
"""Edits a document in place. It may append to the blocks that its arrays refer to."""


def _systems_by_name(document: dict[str, Any], blocks: list[memoryview]) -> None:
    """Format 1 has a list of systems, with their cursors and states in lists and a dict apart."""
    names, engine = numbered(document["systems"]), dict(document.pop("engine"))
    start, end, *cursors = document.pop("cursors")
    places = {key.partition(" ")[0]: engine.pop(key) for key in list(engine) if " " in key}
    listed = zip(names, document.pop("saved"), cursors, strict=True)
    document["systems"] = {
        name: {"version": 1, "saved": saved, "state": places.get(str(at)) or None}
        | {"cursor": cursor, "paused_for": [], "unread": None}
        for at, (name, saved, cursor) in enumerate(listed)
    }
    document["services"] = {
        name: {"version": 1, "saved": {}, "state": engine[name]} for name in engine
    }
    document |= {"last_step": [start, end], "outsiders": [WORLD, *names], "classes": {}}


UPGRADES: list[Upgrade] = [_systems_by_name]  # the first takes format 1 to format 2, and so on


def current_format() -> int:
    return len(UPGRADES) + 1


def upgrade(document: dict[str, Any], blocks: list[memoryview], version: int) -> None:
    for step in UPGRADES[version - 1 :]:
        step(document, blocks)
