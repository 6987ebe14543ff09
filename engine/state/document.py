"""A state as one document, in an order that owes nothing to how the world came about."""

from __future__ import annotations

import struct
from itertools import accumulate

import numpy as np

from ..ecs.services import Service
from ..jit import Rows
from . import registry
from .digester import Digester
from .encoder import Encoder, Node
from .system_state import OwnState, to_record
from .world_state import WorldState


def write_document(state: WorldState, encoder: Encoder) -> dict[str, Node]:
    structure, columns, objects = state.structure, [], []
    for kind, slots in sorted(structure.slots.items(), key=_table_order):
        if kind in state.columns:
            columns.append([encoder.array(slots), encoder.column(kind, state.columns[kind])])
        elif kind in state.shared:
            assert isinstance(encoder, Digester)
            objects.append([encoder.array(slots), encoder.shared(kind, state.shared[kind])])
        elif kind in state.objects:
            held = encoder.encode_all(state.objects[kind], "A component")
            objects.append([encoder.array(slots), held])
        else:
            objects.append([encoder.array(slots), encoder.constants(structure.constants[kind])])
    batches = [posting.made() for posting in state.postings]
    before = [0, *accumulate(map(len, batches))]  # a posting with no events then leaves no trace
    systems = {
        name: to_record(name, each.own, encoder)
        | {
            "cursor": before[each.cursor],
            "paused_for": list(each.paused_for),
            "unread": each.unread and encoder.encode_all(each.unread, "An event"),
        }
        for name, each in sorted(state.systems.items())
        if each.is_hashed or not isinstance(encoder, Digester)
    }
    services = {registry.short_name_of(cls): own for cls, own in used_services(state).items()}
    words = np.frombuffer(struct.pack("<625I", *state.random[1]), "<u4")  # quicker than np.array
    return {
        "dt": state.dt,
        "units_per_metre": state.units_per_metre,
        "steps": state.steps,
        "last_id": structure.last_id,
        "entities": encoder.array(structure.entities),
        "free": encoder.array(structure.free),
        "columns": columns,
        "components": objects,
        "random": [encoder.array(words), state.random[2]],
        "events": encoder.encode_all((event for batch in batches for event in batch), "An event"),
        "last_step": [before[at] for at in state.last_step],
        "systems": systems,
        "services": {name: to_record(name, services[name], encoder) for name in sorted(services)},
    }


def used_services(state: WorldState) -> dict[type[Service], OwnState]:
    """Those that differ from how they began: when one was first asked for is not in the state."""
    digester = Digester(state.outsiders, state.handles)
    return {
        cls: own
        for cls, own in state.services.items()
        if cls not in state.initial_services
        or to_record("", own, digester) != to_record("", state.initial_services[cls], digester)
    }


def _table_order(table: tuple[type, Rows]) -> tuple[str, bytes]:
    return registry.name_of(table[0]), table[1].tobytes()
