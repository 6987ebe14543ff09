"""A Snapshot as one document, in an order that owes nothing to how the world came about."""

from __future__ import annotations

import copy
import random
from itertools import accumulate
from typing import Any

import numpy as np

from ..built_in import BUILT_IN
from ..ecs.component import Component
from ..ecs.core import WorldCore, services_in
from ..ecs.events import Posting
from ..ecs.services import SERVICE_TYPES, Service
from ..ecs.stateful import Stateful
from ..errors import LimitError, SetupError
from ..file_checks import require, within
from ..jit import Rows
from ..limits import MAX_ENTITIES, MAX_SAVED_ID
from . import registry, system_state
from .copies import Copier
from .decoder import Decoder
from .encoder import Digester, Encoder, Node
from .snapshot import Snapshot, SystemState, WorldState, check_setup, setup_of, stepped_systems
from .structure import Structure, is_constant
from .system_state import OwnState, saved_names


def write(world: WorldCore, state: WorldState, encoder: Encoder) -> dict[str, Node]:
    structure, (dt, units_per_metre, names) = state.structure, state.setup
    columns, objects = [], []
    for kind, slots in sorted(structure.slots.items(), key=_table_order):
        if kind in state.columns:
            columns.append([encoder.array(slots), encoder.column(kind, state.columns[kind])])
        else:
            held = state.objects.get(kind) or structure.constants[kind]
            objects.append(
                [encoder.array(slots), [encoder.encode(each, "A component") for each in held]]
            )
    batches = [posting.made() for posting in state.postings]
    before = [0, *accumulate(map(len, batches))]  # a posting with no events then leaves no trace
    cursors = [*state.last_step, *(each.cursor for each in state.systems)]
    document = {
        "dt": dt,
        "units_per_metre": units_per_metre,
        "systems": list(names),
        "steps": state.steps,
        "last_id": structure.last_id,
        "entities": encoder.array(structure.entities),
        "free": encoder.array(structure.free),
        "columns": columns,
        "components": objects,
        "random": [encoder.array(np.array(state.random[1], np.uint32)), state.random[2]],
        "events": [encoder.encode(event, "An event") for batch in batches for event in batch],
        "cursors": [before[cursor] for cursor in cursors],
        "saved": [
            _write_saved(name, each.own, encoder)
            for name, each in zip(names, state.systems, strict=True)
        ],
    }
    owners = {
        f"{at} {type(system).__name__}": (system, each.own)
        for at, (system, each) in enumerate(zip(stepped_systems(world), state.systems, strict=True))
    }
    for cls in sorted(state.services, key=lambda cls: cls.__qualname__):
        name, own = cls.__qualname__, state.services[cls]
        if cls not in BUILT_IN:
            if _digest(world, own) == _digest(world, services_in(world).initial_states[cls]):
                continue  # when it was first asked for is no part of the state
            document.setdefault("services", {})[name] = _write_saved(name, own, encoder)
        owners[name] = world.service(cls), own
    is_file = not isinstance(encoder, Digester)
    captured = {
        name: owner.state_for_file(own.captured) if is_file else own.captured
        for name, (owner, own) in owners.items()
        if own.captured is not None
    }
    document["engine"] = system_state.write(captured, encoder)
    for at, each in enumerate(state.systems):
        if each.paused_for or each.unread is not None:
            pause = encoder.encode((each.paused_for, each.unread), "An event")
            document.setdefault("pauses", {})[str(at)] = pause
    return document


def _write_saved(owner: str, own: OwnState, encoder: Encoder) -> dict[str, Node]:
    return {name: encoder.encode(own.saved[name], f"{owner}.{name}") for name in sorted(own.saved)}


def _digest(world: WorldCore, own: OwnState) -> Node:
    return Digester((world, *world.systems)).encode((*own,), "A service")


def read(document: dict[str, Node], decoder: Decoder, world: WorldCore) -> WorldState:
    """A state that is safe to restore into `world`, which is left as it is."""
    check_setup(world, (document["dt"], document["units_per_metre"], tuple(document["systems"])))
    require(_is_count(document["steps"]), "the count of steps")
    structure = _read_entities(document, decoder)
    columns: dict[type, Rows] = {}
    objects: dict[type, list[Any]] = {}
    for listed, column in document["columns"]:
        slots = _read_slots(listed, decoder, structure)
        kind, rows = decoder.column(column, structure.entities[slots])
        columns[kind] = rows
        require(structure.slots.setdefault(kind, slots) is slots, "a column comes twice")
    for listed, nodes in document["components"]:
        slots, held = _read_slots(listed, decoder, structure), list(map(decoder.decode, nodes))
        (kind,) = set(map(type, held))
        require(len(held) == len(slots) and kind not in structure.slots, f"the {kind.__name__}s")
        require(held[0] is not None and not isinstance(held[0], Component | type), "a component")
        (structure.constants if is_constant(kind) else objects)[kind] = held
        structure.slots[kind] = slots
    events, systems = list(map(decoder.decode, document["events"])), stepped_systems(world)
    start, end, *cursors = places = list(document["cursors"])
    require(len(cursors) == len(systems), "the systems' places among the events")
    require([_is_count(at) and at <= len(events) for at in places], "a place among the events")
    words, gauss = document["random"]
    generator = (3, tuple(decoder.array(words).tolist()), gauss)
    require(isinstance(gauss, float | None) and any(generator[1][1:-1]), "world.random")
    random.Random().setstate(generator)
    copier = Copier(world)  # restoring copies them again, and must not be the first to try
    state = WorldState(
        document["steps"],
        setup_of(world),
        structure,
        columns,
        copier.copy(objects),
        generator,
        [Posting(number, type(event), [event]) for number, event in enumerate(events)],
        (start, end),
        [],
        {},
    )

    def own_state(owner: object, name: str, saved: dict[str, Node]) -> OwnState:
        captured = None
        if isinstance(owner, Stateful):
            held = system_state.read(document["engine"].get(name, {}), decoder)
            captured = owner.state_from_file(held, Snapshot(state))
        return OwnState(copier.copy(_read_saved(owner, saved, decoder)), captured)

    for at, (system, saved) in enumerate(zip(systems, document["saved"], strict=True)):
        own = own_state(system, f"{at} {type(system).__name__}", saved)
        pause = document.get("pauses", {}).get(str(at), ["tuple", ["tuple"], None])
        reasons, unread = decoder.decode(pause)
        require(all(type(each) is str for each in reasons), "a pause")
        require(isinstance(unread, list | None), "a pause")
        state.systems.append(SystemState(own, cursors[at], (*reasons,), unread))
    built_in: dict[str, Node] = {
        cls.__qualname__: {} for cls in services_in(world).initial_states if cls in BUILT_IN
    }
    for name, saved in (built_in | document.get("services", {})).items():
        cls = _service_named(name)
        state.services[cls] = own_state(world.service(cls), name, saved)
    return state


def _service_named(name: str) -> type[Service]:
    for cls in reversed(SERVICE_TYPES.values()):
        if cls.__qualname__ == name:
            return cls
    raise SetupError(f"It holds the state of {name!r:.80}, and no Service has that name.")


def _table_order(table: tuple[type, Rows]) -> tuple[str, bytes]:
    return registry.name_of(table[0]), table[1].tobytes()


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**62


def _read_indices(node: Node, decoder: Decoder) -> Rows:
    array = decoder.array(node)
    require(array.dtype == np.int64 and array.ndim == 1, "a list of entities")
    return array


def _read_entities(document: dict[str, Node], decoder: Decoder) -> Structure:
    last_id = document["last_id"]
    require(_is_count(last_id), "the last id")
    if last_id > MAX_SAVED_ID:
        raise LimitError(
            f"A saved world has spawned at most {MAX_SAVED_ID:,} entities in all, not "
            f"{last_id:,}. Start each level in a new World, or use entities again."
        )
    entities, free = (_read_indices(document[name], decoder) for name in ("entities", "free"))
    require(len(entities) <= min(MAX_ENTITIES, last_id), "too many entities")
    within(entities, 0, last_id + 1, "an entity's id")
    require(len(np.unique(entities[entities > 0])) == np.count_nonzero(entities), "an id repeats")
    require(np.array_equal(np.sort(free), np.flatnonzero(entities == 0)), "the free slots")
    return Structure(last_id, entities, free, {}, {})


def _read_slots(node: Node, decoder: Decoder, structure: Structure) -> Rows:
    slots = _read_indices(node, decoder)
    within(slots, 0, len(structure.entities), "a component's slot")
    require(len(slots) and (np.diff(slots) > 0).all(), "the order of slots")
    require(structure.entities[slots] != 0, "a component has no entity")
    return slots


def _read_saved(owner: Any, saved: dict[str, Node], decoder: Decoder) -> dict[str, Any]:
    """An attribute that the file lacks keeps the value that it has."""
    names = saved_names(owner)
    values = {name: decoder.decode(node) for name, node in saved.items() if name in names}
    if values and type(owner) in BUILT_IN:
        trial = copy.copy(owner)  # whose setters refuse what is out of range
        for name, value in values.items():
            setattr(trial, name, value)
    return values
