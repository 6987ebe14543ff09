"""A Snapshot as one document, in an order that owes nothing to how the world came about."""

from __future__ import annotations

import copy
import random
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from ..ecs.component import Component
from ..ecs.events import Posting
from ..errors import LimitError
from ..jit import Rows
from ..limits import MAX_ENTITIES, MAX_SAVED_ID
from . import registry, system_state
from .columns import require, within
from .copies import Copier
from .decoder import Decoder
from .encoder import Encoder, Node
from .snapshot import Snapshot, check_setup, setup_of
from .structure import Structure, is_constant

if TYPE_CHECKING:
    from ..ecs.core import World


def write(state: Snapshot, engine: dict[str, Any], encoder: Encoder) -> dict[str, Node]:
    """`engine` is the snapshot's own, or the form that it takes in a file."""
    census, (dt, units_per_metre, systems) = state._census, state._setup
    columns, objects = [], []
    for kind, slots in sorted(census.slots.items(), key=_table_order):
        if kind in state._columns:
            columns.append([encoder.array(slots), encoder.column(kind, state._columns[kind])])
        else:
            held = state._objects.get(kind) or census.constants[kind]
            objects.append(
                [encoder.array(slots), [encoder.encode(each, "A component") for each in held]]
            )
    batches = [posting.made() for posting in state._postings]
    before = [0, *accumulate(map(len, batches))]  # a posting with no events then leaves no trace
    return {
        "dt": dt,
        "units_per_metre": units_per_metre,
        "systems": list(systems),
        "steps": state._steps,
        "last_id": census.last_id,
        "entities": encoder.array(census.entities),
        "free": encoder.array(census.free),
        "columns": columns,
        "components": objects,
        "random": [encoder.array(np.array(state._random[1], np.uint32)), state._random[2]],
        "events": [encoder.encode(event, "An event") for batch in batches for event in batch],
        "cursors": [before[cursor] for cursor in state._cursors],
        "saved": [
            {name: encoder.encode(declared[name], f"{system}.{name}") for name in sorted(declared)}
            for system, declared in zip(systems, state._systems, strict=True)
        ],
        "engine": system_state.write(engine, encoder),
    }


def read(document: dict[str, Node], decoder: Decoder, world: World) -> Snapshot:
    """A snapshot that is safe to restore into `world`, which is left as it is."""
    check_setup(world, (document["dt"], document["units_per_metre"], tuple(document["systems"])))
    require(_is_count(document["steps"]), "the count of steps")
    census = _read_entities(document, decoder)
    columns: dict[type, Rows] = {}
    objects: dict[type, list[Any]] = {}
    for listed, column in document["columns"]:
        slots = _read_slots(listed, decoder, census)
        kind, rows = decoder.column(column, census.entities[slots])
        columns[kind] = rows
        require(census.slots.setdefault(kind, slots) is slots, "a column comes twice")
    for listed, nodes in document["components"]:
        slots, held = _read_slots(listed, decoder, census), list(map(decoder.decode, nodes))
        (kind,) = set(map(type, held))
        require(len(held) == len(slots) and kind not in census.slots, f"the {kind.__name__}s")
        require(held[0] is not None and not isinstance(held[0], Component | type), "a component")
        (census.constants if is_constant(kind) else objects)[kind] = held
        census.slots[kind] = slots
    events = list(map(decoder.decode, document["events"]))
    cursors = list(document["cursors"])
    require(len(cursors) == 2 + len(world.systems), "the systems' places among the events")
    require([_is_count(at) and at <= len(events) for at in cursors], "a place among the events")
    words, gauss = document["random"]
    generator = (3, tuple(decoder.array(words).tolist()), gauss)
    require(isinstance(gauss, float | None) and any(generator[1][1:-1]), "world.random")
    random.Random().setstate(generator)
    declared = [
        _read_declared(system, saved, decoder)
        for system, saved in zip(world.systems, document["saved"], strict=True)
    ]
    copier = Copier(world)  # restoring copies them again, and must not be the first to try
    state = Snapshot(
        document["steps"],
        setup_of(world),
        census,
        columns,
        copier.copy(objects),
        generator,
        [Posting(number, type(event), [event]) for number, event in enumerate(events)],
        cursors,
        copier.copy(declared),
        {},
    )
    for name, keeper in system_state.keepers_of(world).items():
        state._engine[name] = system_state.read(
            keeper, document["engine"].get(name, {}), decoder, state
        )
    return state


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


def _read_slots(node: Node, decoder: Decoder, census: Structure) -> Rows:
    slots = _read_indices(node, decoder)
    within(slots, 0, len(census.entities), "a component's slot")
    require(len(slots) and (np.diff(slots) > 0).all(), "the order of slots")
    require(census.entities[slots] != 0, "a component has no entity")
    return slots


def _read_declared(system: Any, saved: dict[str, Node], decoder: Decoder) -> dict[str, Any]:
    """An attribute that the file lacks keeps the value that it has."""
    names = getattr(system, "saved", ())
    values = {name: decoder.decode(node) for name, node in saved.items() if name in names}
    if values and registry.is_built_in(type(system)):
        trial = copy.copy(system)  # whose setters refuse what is out of range
        for name, value in values.items():
            setattr(trial, name, value)
    return values
