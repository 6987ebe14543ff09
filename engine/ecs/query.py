"""Going through the entities of a query, while the loop's body changes the world."""

from collections.abc import Iterator, Sequence
from typing import Any

from .registry import Registry
from .storage import Selection


def rows_of(
    registry: Registry,
    chosen: Selection,
    version: int,
    kinds: Sequence[type],
    without: Sequence[type],
) -> Iterator[tuple[Any, ...]]:
    """`chosen` was right at the storage's `version`."""
    storage, sync, slots = registry.storage, registry.sync, chosen.slots.tolist()
    wanted = [storage.tables[kind].objects for kind in kinds]
    excluded = [storage.tables[kind].objects for kind in without]

    def matches(slot: int) -> bool:
        for objects in wanted:
            if objects[slot] is None:
                return False
        return not excluded or all(objects[slot] is None for objects in excluded)

    sync()
    # `map` is lazy, so each row is read just before it is yielded.
    held = [map(objects.__getitem__, slots) for objects in wanted]
    for row in zip(chosen.entities.tolist(), *held, strict=True):
        if storage.version == version:
            yield row
        elif (slot := storage.slots.get(row[0])) is not None and matches(slot):
            # A restore, or the tables' growth, may have moved it.
            yield (row[0], *[objects[slot] for objects in wanted])
        sync()
