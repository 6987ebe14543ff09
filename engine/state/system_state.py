"""What a system or a service keeps: its `saved` attributes, and what `capture_state` gives."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..built_in import BUILT_IN
from ..ecs.changes import ChangeTracker
from ..ecs.stateful import Stateful
from ..errors import SetupError
from ..file_checks import check_numbers, leaves
from . import registry
from .copies import Copier
from .decoder import Decoder
from .encoder import Encoder, Node
from .field_types import describe, hints_of

if TYPE_CHECKING:
    from .snapshot import Snapshot


class OwnState(NamedTuple):
    saved: dict[str, Any]  # copies, by attribute
    captured: dict[str, Any] | None  # None unless it is Stateful
    version: int = 1  # of its class
    types: dict[str, str] | None = None  # of the `saved` that it annotates; only a file has them


def saved_names(owner: object) -> tuple[str, ...]:
    """Any esper processor may have them, and not only a System."""
    return getattr(owner, "saved", ())


def capture(owner: object, copier: Copier | None) -> OwnState:
    """With no `copier`, the values are the live ones."""
    names = saved_names(owner)
    if isinstance(names, str) or not all(hasattr(owner, name) for name in names):
        raise SetupError(
            f"{type(owner).__name__}.saved is {names!r}, but must be a tuple of the names "
            "of attributes that it has. Set each in `start`."
        )
    saved = {}
    for name in names:
        value = getattr(owner, name)
        if isinstance(value, ChangeTracker):
            saved[name] = value.peek()
        else:
            saved[name] = copier.copy(value) if copier else value
    captured = owner.capture_state() if isinstance(owner, Stateful) else None
    return OwnState(saved, captured, registry.version_of(type(owner)).number)


def fitted(owner: object, state: OwnState | None, snapshot: Snapshot) -> OwnState:
    """What `owner` can take of `state`, with a default for what is missing. It changes nothing."""
    names = saved_names(owner)
    saved = {name: each for name, each in state.saved.items() if name in names} if state else {}
    for name in saved:
        if isinstance(reader := getattr(type(owner), name, None), property) and not reader.fset:
            raise SetupError(
                f"{type(owner).__name__}.{name} is in `saved`, but cannot be set. Give the "
                "property a setter, or name the attributes that it is worked out from."
            )
    captured = state.captured if state else None
    if captured is None and isinstance(owner, Stateful):
        captured = owner.default_state(snapshot)
    return OwnState(saved, captured)


def unclaimed(name: str, owner: object, saved: Iterable[str], captured: object) -> list[str]:
    """The parts of a state that `owner` has no place for. It is None if the world lacks one."""
    parts = [f"{name:.80}.{each:.80}" for each in saved if each not in saved_names(owner)]
    return parts + [f"{name:.80}"] * bool(captured and not isinstance(owner, Stateful))


def to_record(name: str, own: OwnState, encoder: Encoder) -> dict[str, Node]:
    saved = {key: encoder.encode(own.saved[key], f"{name}.{key}") for key in sorted(own.saved)}
    record = {"version": own.version, "saved": saved, "state": write(own.captured, encoder)}
    return record | {"types": own.types} if own.types else record


def for_file(owner: object, own: OwnState) -> OwnState:
    hints = hints_of(type(owner)) if own.saved else {}
    own = own._replace(types={name: describe(hints[name]) for name in own.saved if name in hints})
    if isinstance(owner, Stateful) and own.captured is not None:
        return own._replace(captured=owner.state_for_file(own.captured))
    return own


def from_record(
    name: str, owner: object, record: dict[str, Node], decoder: Decoder, snapshot: Snapshot
) -> OwnState:
    """What nothing claims is reported and not decoded, as its classes may have gone too."""
    cls, names, nodes = type(owner), saved_names(owner), record["saved"]
    is_current = owner is None or record["version"] == registry.version_of(cls).number
    saved = {key: decoder.decode(nodes[key]) for key in nodes if key in names or not is_current}
    if not is_current:
        nodes = saved = registry.migrated(cls, saved, record["version"])
    decoder.classes.unclaimed |= dict.fromkeys(unclaimed(name, owner, nodes, record["state"]))
    saved = {key: saved[key] for key in saved if key in names}
    saved = decoder.classes.converted(cls, saved, record.get("types", {}))
    if saved and cls in BUILT_IN:
        trial = copy.copy(owner)  # whose setters refuse what is out of range
        for key, value in saved.items():
            setattr(trial, key, value)
    captured = None
    if isinstance(owner, Stateful) and record["state"] is not None:
        captured = owner.state_from_file(read(record["state"], decoder), snapshot)
    return OwnState(saved, captured)


def restore(owner: object, state: OwnState, copier: Copier | None) -> None:
    for name, value in state.saved.items():
        if isinstance(tracker := getattr(owner, name, None), ChangeTracker):
            tracker.reset(value)
        else:
            setattr(owner, name, copier.copy(value) if copier else value)
    if isinstance(owner, Stateful) and state.captured is not None:
        owner.restore_state(state.captured)


def write(value: Any, encoder: Encoder) -> Node:
    if isinstance(value, np.ndarray):
        return encoder.array(value)
    if isinstance(value, dict):
        return {name: write(value[name], encoder) for name in sorted(value)}
    if isinstance(value, (list, tuple)):
        return ["list", *(write(each, encoder) for each in value)]
    return encoder.encode(value.item() if isinstance(value, np.generic) else value, "The engine")


def layout_of(value: Any) -> Any:
    """The names and types in a state, in no order and without the values."""
    if isinstance(value, dict):
        return {name: layout_of(each) for name, each in value.items()}
    if isinstance(value, np.ndarray):
        return layout_of(leaves(value)) or (value.dtype.str, value.shape[1:])
    plain = value.item() if isinstance(value, np.generic) else value
    return list if isinstance(plain, tuple) else type(plain)  # as `write` leaves them


def read(node: Node, decoder: Decoder) -> Any:
    if isinstance(node, dict):
        return {name: read(each, decoder) for name, each in node.items()}
    if not isinstance(node, list):
        check_numbers(np.array(node), "a system's setting")
        return node
    if node[0] == "list":
        return [read(each, decoder) for each in node[1:]]
    array = decoder.array(node)
    for name, column in (leaves(array) or {"an array": array}).items():
        check_numbers(column, name)
    return array
