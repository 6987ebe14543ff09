"""Which entities a world has, and which components they have: the frame of a snapshot."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import compress
from operator import is_not

import numpy as np

from ..ecs.attributes import Constants, Immutable
from ..ecs.component import from_bytes
from ..ecs.local import Local
from ..ecs.registry import Registry
from ..ecs.storage import Storage
from ..ecs.table import NO_SLOTS
from ..errors import SetupError
from ..jit import Rows
from ..jit.buffer import grown


@dataclass(frozen=True, eq=False)
class Structure:
    """Shared between snapshots for as long as nothing is spawned, added or removed."""

    last_id: int
    entities: Rows  # by slot, and 0 in a free one
    free: Rows  # those free slots, the next to be used last
    slots: dict[type, Rows]  # ascending; only the kinds that some entity has
    constants: dict[type, Constants]  # in the order of `slots`


def known_structure(registry: Registry) -> Structure | None:
    """The last one taken or restored, if it still holds."""
    fingerprint, structure = registry.structure
    return structure if fingerprint == _fingerprint(registry) else None


def remember_structure(registry: Registry, structure: Structure) -> None:
    registry.structure = (_fingerprint(registry), structure)


def take_structure(registry: Registry) -> Structure:
    if (known := known_structure(registry)) is not None:
        return known
    storage, end = registry.storage, registry.storage.end
    used = (table for table in storage.tables.values() if table.count)
    slots = {table.cls: at for table in used if len(at := table.present[:end].nonzero()[0])}
    for slot in slots.get(Local, ()):
        raise SetupError(
            f"Entity {storage.entities[slot]} was made Local through esper, which has given it an "
            "id of the state's. Make it with world.spawn."
        )
    constants = {
        cls: Constants(map(storage.tables[cls].objects.__getitem__, slots[cls].tolist()))
        for cls in filter(is_constant, slots)
    }
    entities, free = storage.entities[:end].copy(), np.array(storage.free, np.int64)
    structure = Structure(registry.ids.last, entities, free, slots, constants)
    remember_structure(registry, structure)
    return structure


def is_constant(kind: type) -> bool:
    return issubclass(kind, Immutable)


def restore_structure(storage: Storage, structure: Structure) -> set[int]:
    """A component whose entity survives stays the same object, so handles to it stay good.

    Returns the entities that it has changed. The caller fills in the columns and other objects.
    """
    changed, end = _restore_entities(storage, structure), len(structure.entities)
    for kind in {**storage.tables, **structure.slots}:
        table, slots = storage.table(kind), structure.slots.get(kind, NO_SLOTS)
        if not table.count and not len(slots):
            continue
        differing = table.present[:end].copy()
        differing[slots] ^= True
        if len(places := differing.nonzero()[0]):
            changed.update(storage.entities[places].tolist())
            missing = places[~table.present[places]]
            for slot in places[table.present[places]].tolist():
                table.detach(slot)
            if table.columnar and len(missing):
                table.attach_many(missing, [from_bytes(table.cls, bytearray(table.row_size))])
    for kind, components in structure.constants.items():
        table, listed = storage.tables[kind], structure.slots[kind].tolist()
        replaced = map(is_not, map(table.objects.__getitem__, listed), components)
        for at in [*compress(range(len(listed)), replaced)]:
            table.attach(listed[at], components[at])
            changed.add(int(storage.entities[listed[at]]))
    return changed


def _restore_entities(storage: Storage, structure: Structure) -> set[int]:
    end = len(structure.entities)
    storage.reserve_up_to(end)
    wanted = grown(structure.entities, max(end, storage.end))
    places = (wanted != storage.entities[: len(wanted)]).nonzero()[0]
    leaving = [*filter(None, storage.entities[places].tolist())]
    coming = {
        entity: slot
        for entity, slot in zip(wanted[places].tolist(), places.tolist(), strict=True)
        if entity
    }
    moving = {
        each: storage.components_at(storage.slots[each]) for each in leaving if each in coming
    }
    for entity in leaving:
        storage.release(entity)
    storage.entities[places] = wanted[places]
    storage.slots.update(coming)
    storage.end, storage.free = end, structure.free.tolist()
    storage.version += 1
    for entity, components in moving.items():
        for each in components:
            storage.tables[type(each)].attach(coming[entity], each)
    return {*leaving, *coming}


def _fingerprint(registry: Registry) -> tuple[int, int, int]:
    return registry.storage.version, registry.ids.last, len(registry.storage.slots)
