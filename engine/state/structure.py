"""Which entities a world has, and which components they have: the frame of a snapshot."""

from __future__ import annotations

from dataclasses import dataclass
from operator import is_
from typing import Any

import numpy as np

from ..ecs.attributes import Immutable
from ..ecs.component import from_bytes
from ..ecs.registry import Registry
from ..ecs.storage import Storage
from ..jit import Rows


@dataclass(frozen=True, eq=False)
class Structure:
    """Shared between snapshots for as long as nothing is spawned, added or removed."""

    last_id: int
    entities: Rows  # by slot, 0 in a free one, up to the last slot that has to be listed
    free: Rows  # those free slots, the next to be used last
    slots: dict[type, Rows]  # ascending; only the kinds that some entity has
    constants: dict[type, list[Any]]  # the components that cannot change, in the order of `slots`


def known_structure(registry: Registry) -> Structure | None:
    """The last one taken or restored, if it still holds."""
    fingerprint, structure = registry.structure
    return structure if registry.knows_last_id and fingerprint == _fingerprint(registry) else None


def remember_structure(registry: Registry, structure: Structure) -> None:
    registry.structure = (_fingerprint(registry), structure)


def take_structure(registry: Registry) -> Structure:
    if (known := known_structure(registry)) is not None:
        return known
    storage = registry.storage
    registry.find_last_id()
    free = np.array(storage.free, np.int64)
    # The slots at the far end are free in the order that growing the storage would list them.
    as_grown = free == storage.capacity - 1 - np.arange(len(free))
    unlisted = len(free) if as_grown.all() else int(as_grown.argmin())
    used = [table for table in storage.tables.values() if table.count]
    slots = {table.cls: table.present.nonzero()[0] for table in used}
    constants = {
        table.cls: [each for each in table.objects if each is not None]
        for table in used
        if is_constant(table.cls)
    }
    entities = storage.entities[: storage.capacity - unlisted].copy()
    structure = Structure(registry.last_id, entities, free[unlisted:], slots, constants)
    remember_structure(registry, structure)
    return structure


def is_constant(kind: type) -> bool:
    return issubclass(kind, Immutable)


def restore_structure(storage: Storage, structure: Structure) -> None:
    """A component whose entity survives stays the same object, so handles to it stay good.

    The caller fills in the columns and the other objects, and then tells esper.
    """
    _restore_entities(storage, structure)
    for kind in {**storage.tables, **structure.slots}:
        table, wanted = storage.table(kind), np.zeros(storage.capacity, bool)
        wanted[structure.slots.get(kind, [])] = True
        for slot in (table.present & ~wanted).nonzero()[0].tolist():
            table.detach(slot)
        missing = (wanted & ~table.present).nonzero()[0]
        if table.columnar and len(missing):
            blank = from_bytes(table.cls, bytearray(table.row_size))
            table.attach_many(missing, [blank])
    for kind, components in structure.constants.items():
        table, slots = storage.tables[kind], structure.slots[kind].tolist()
        if not all(map(is_, map(table.objects.__getitem__, slots), components)):
            for slot, component in zip(slots, components, strict=True):
                table.attach(slot, component)


def _restore_entities(storage: Storage, structure: Structure) -> None:
    listed = len(structure.entities)
    storage.reserve(listed - len(storage.slots))
    wanted = np.zeros(storage.capacity, np.int64)
    wanted[:listed] = structure.entities
    changed = (wanted != storage.entities).nonzero()[0]
    for entity in filter(None, storage.entities[changed].tolist()):
        storage.release(entity)
    storage.entities[changed] = wanted[changed]
    storage.slots.update((int(wanted[slot]), slot) for slot in changed.tolist() if wanted[slot])
    storage.free = [*range(storage.capacity - 1, listed - 1, -1), *structure.free.tolist()]
    storage.version += 1


def _fingerprint(registry: Registry) -> tuple[int, int, int]:
    return registry.storage.version, registry.last_id, len(registry.storage.slots)
