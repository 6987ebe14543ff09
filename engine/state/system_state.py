"""What a system or a service keeps: its `saved` attributes, and what `capture_state` gives."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..ecs.changes import ChangeTracker
from ..ecs.stateful import Stateful
from ..errors import SetupError
from ..file_checks import check_numbers, leaves
from .copies import Copier
from .decoder import Decoder
from .encoder import Encoder, Node


class OwnState(NamedTuple):
    saved: dict[str, Any]  # copies, by attribute
    captured: dict[str, Any] | None  # None unless it is Stateful


def saved_names(owner: object) -> tuple[str, ...]:
    """Any esper processor may have them, and not only a System."""
    return getattr(owner, "saved", ())


def capture(owner: object, copier: Copier) -> OwnState:
    names = saved_names(owner)
    if isinstance(names, str) or not all(hasattr(owner, name) for name in names):
        raise SetupError(
            f"{type(owner).__name__}.saved is {names!r}, but must be a tuple of the names "
            "of attributes that it has. Set each in `start`."
        )
    saved = {}
    for name in names:
        value = getattr(owner, name)
        saved[name] = value.peek() if isinstance(value, ChangeTracker) else copier.copy(value)
    return OwnState(saved, owner.capture_state() if isinstance(owner, Stateful) else None)


def restore(owner: object, state: OwnState, copier: Copier) -> None:
    for name, value in state.saved.items():
        if isinstance(tracker := getattr(owner, name, None), ChangeTracker):
            tracker.reset(value)
        else:
            setattr(owner, name, copier.copy(value))
    if isinstance(owner, Stateful) and state.captured is not None:
        owner.restore_state(state.captured)


def write(value: Any, encoder: Encoder) -> Node:
    if isinstance(value, np.ndarray):
        return encoder.array(value)
    if isinstance(value, dict):
        return {name: write(value[name], encoder) for name in sorted(value)}
    if isinstance(value, list | tuple):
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
