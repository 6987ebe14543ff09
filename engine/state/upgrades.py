"""How a file of an earlier format is brought up to today's. Every format stays readable for good.

Most changes need nothing here. Fields go by name, so one that is added takes its default and one
that has gone is passed over; and the physics rebuilds a cache that is not laid out like its own.
To rename or reinterpret anything that files hold, append a function to UPGRADES, and add a file
of the new format to tests/data.
"""

from collections.abc import Callable
from typing import Any

Upgrade = Callable[[dict[str, Any], list[memoryview]], None]
"""Edits a document in place. It may append to the blocks that its arrays refer to."""

UPGRADES: list[Upgrade] = []  # the first takes format 1 to format 2, and so on


def current_format() -> int:
    return len(UPGRADES) + 1


def upgrade(document: dict[str, Any], blocks: list[memoryview], version: int) -> None:
    for step in UPGRADES[version - 1 :]:
        step(document, blocks)
