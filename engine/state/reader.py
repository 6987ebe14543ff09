"""A document from a file, as a state that is safe to restore."""

from __future__ import annotations

import random
from typing import Any

import numpy as np

from ..ecs.attributes import Constants
from ..ecs.component import Component
from ..ecs.core import WorldCore
from ..ecs.events import Posting
from ..ecs.local import Local, is_local
from ..ecs.services import SERVICE_TYPES, Service
from ..errors import LimitError
from ..file_checks import require, within
from ..jit import Rows
from ..limits import MAX_ENTITIES, MAX_ID
from . import registry
from .copies import Copier
from .decoder import Decoder
from .encoder import Node
from .restore import check_units
from .snapshot import Snapshot
from .structure import Structure, is_constant
from .system_names import outsiders_of, stepped_systems
from .system_state import from_record
from .world_state import SystemState, WorldState


def read_document(document: dict[str, Node], decoder: Decoder, world: WorldCore) -> WorldState:
    """`world` is left as it is."""
    check_units(world, document["dt"], document["units_per_metre"])
    require(_is_count(document["steps"]), "the count of steps")
    structure = _read_entities(document, decoder)
    columns, objects = _read_components(document, decoder, structure)
    systems = stepped_systems(world)
    lenient = not systems.keys() >= document["systems"].keys()
    batches = [_read_event(node, decoder, lenient) for node in document["events"]]
    start, end = (_place(at, batches) for at in document["last_step"])
    state = WorldState(
        world.dt,
        world.units_per_metre,
        document["steps"],
        structure,
        columns,
        objects,
        {},
        decoder.handles,
        _read_random(document, decoder),
        [
            Posting(at, type(each[0]), each) if each else Posting(at, object, [])
            for at, each in enumerate(batches)
        ],
        (start, end),
        {},
        {},
    )
    for name, record in document["systems"].items():
        owner = systems[name].system if name in systems else None
        own = from_record(name, owner, record, decoder, Snapshot(state))
        if owner is not None:
            reasons, unread = (*record["paused_for"],), record["unread"]
            require(all(type(each) is str for each in reasons), "a pause")
            if unread is not None:
                unread = [event for node in unread for event in _read_event(node, decoder, lenient)]
            state.systems[name] = SystemState(
                own, _place(record["cursor"], batches), reasons, unread
            )
    for name, record in document["services"].items():
        service = service_named(world, name)
        own = from_record(name, service, record, decoder, Snapshot(state))
        if service is not None:
            state.services[type(service)] = own
    _check_handles(state)
    # Restoring copies them, and must not be the first to try.
    saved = [each.own.saved for each in state.systems.values()]
    saved += [each.saved for each in state.services.values()]
    Copier(outsiders_of(world).values()).copy([objects, saved])
    return state


def service_named(world: WorldCore, name: str) -> Service | None:
    named = (
        cls for cls in reversed([*SERVICE_TYPES.values()]) if registry.short_name_of(cls) == name
    )
    return next(map(world.service, named), None)


def _read_components(
    document: dict[str, Node], decoder: Decoder, structure: Structure
) -> tuple[dict[type, Rows], dict[type, list[Any]]]:
    columns: dict[type, Rows] = {}
    objects: dict[type, list[Any]] = {}
    for listed, column in document["columns"]:
        slots = _read_slots(listed, decoder, structure)
        kind, rows = decoder.column(column, structure.entities[slots])
        columns[kind] = rows
        require(structure.slots.setdefault(kind, slots) is slots, "a column comes twice")
    for listed, nodes in document["components"]:
        slots, held = _read_slots(listed, decoder, structure), decoder.decode_all(nodes)
        (kind,) = set(map(type, held))
        require(len(held) == len(slots) and kind not in structure.slots, f"the {kind.__name__}s")
        require(held[0] is not None and not isinstance(held[0], Component | type), "a component")
        if is_constant(kind):
            structure.constants[kind] = Constants(held)
        else:
            objects[kind] = held
        structure.slots[kind] = slots
    require(Local not in columns, "it holds a Local entity")
    return columns, objects


def _read_event(node: Node, decoder: Decoder, lenient: bool) -> list[Any]:
    """`lenient` is for a world that lacks a saved system, as its events' classes may have gone."""
    try:
        return [decoder.decode(node)]
    except registry.UnknownClassError:
        if not lenient:
            raise
        decoder.classes.unclaimed["an event of an unknown class"] = None
        return []


def _place(at: Any, batches: list[list[Any]]) -> int:
    require(_is_count(at) and at <= len(batches), "a place among the events")
    return int(at)


def _read_random(document: dict[str, Node], decoder: Decoder) -> tuple[Any, ...]:
    words, gauss = document["random"]
    generator = (3, tuple(decoder.array(words).tolist()), gauss)
    require(isinstance(gauss, float | None) and any(generator[1][1:-1]), "world.random")
    random.Random().setstate(generator)
    return generator


def _check_handles(state: WorldState) -> None:
    structure, handles = (
        state.structure,
        [each for each in state.handles if not is_local(each.entity)],
    )
    for kind in {type(frozen) for frozen, _ in handles}:
        require(issubclass(kind, Component), f"a {kind.__name__} that is kept elsewhere")
        holders = set(structure.entities[structure.slots[kind]].tolist())
        wanted = [entity for frozen, entity in handles if type(frozen) is kind]
        require(holders.issuperset(wanted), f"a {kind.__name__} that is kept elsewhere")


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**62


def _read_indices(node: Node, decoder: Decoder) -> Rows:
    array = decoder.array(node)
    require(array.dtype == np.int64 and array.ndim == 1, "a list of entities")
    return array


def _read_entities(document: dict[str, Node], decoder: Decoder) -> Structure:
    last_id = document["last_id"]
    require(_is_count(last_id), "the last id")
    if last_id > MAX_ID:
        raise LimitError(f"A world spawns at most {MAX_ID:,} entities in all, not {last_id:,}.")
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
