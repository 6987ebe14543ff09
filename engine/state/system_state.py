"""What a built-in system or service keeps, on its way into a file and back.

A keeper has `_capture()`, which gives dicts and lists of arrays and numbers, and `_restore(state)`,
which must not fail. Two more methods are optional:

    _to_file(state)           what to write in place of `state`
    _from_file(saved, moment) a state that is safe to restore, or else an error

Any keeper whose state holds an index needs `_from_file`, since kernels check none.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..ecs.system import System
from .columns import check_numbers, converted, leaves, require
from .decoder import Decoder
from .encoder import Encoder, Node

if TYPE_CHECKING:
    from ..ecs.core import World
    from .snapshot import Snapshot


def keepers_of(world: World) -> dict[str, Any]:
    """The built-in systems and services with state of their own: `_capture` and `_restore`."""
    kinds = (kind for system in world.systems for kind in getattr(system, "_kept_services", ()))
    return {kind.__name__: world._service(kind) for kind in kinds} | {
        f"{at} {type(system).__name__}": system
        for at, system in enumerate(world.systems)
        if isinstance(system, System) and hasattr(system, "_capture")
    }


def write(value: Any, encoder: Encoder) -> Node:
    if isinstance(value, np.ndarray):
        return encoder.array(value)
    if isinstance(value, dict):
        return {name: write(value[name], encoder) for name in sorted(value)}
    if isinstance(value, list | tuple):
        return ["list", *(write(each, encoder) for each in value)]
    return encoder.encode(value.item() if isinstance(value, np.generic) else value, "The engine")


def read(keeper: Any, node: Node, decoder: Decoder, moment: Snapshot) -> Any:
    saved = _values(node, decoder)
    if hasattr(keeper, "_from_file"):
        return keeper._from_file(saved, moment)
    return conformed(saved, keeper._capture(), type(keeper).__name__)


def conformed(saved: Any, model: Any, name: str) -> Any:
    """`saved` in the types of `model`, which is what is kept today. What it lacks is empty or 0."""
    if isinstance(model, dict):
        return saved | {
            key: conformed(saved[key], each, key) if key in saved else _blank(each)
            for key, each in model.items()
        }
    if isinstance(model, np.ndarray):
        require(saved.ndim == model.ndim and saved.shape[1:] == model.shape[1:], name)
        if saved.dtype.names and model.dtype.names:
            return converted(saved, model.dtype, name)
        require(saved.dtype == model.dtype, name)
    elif isinstance(model, bool | int | float | list):
        require(type(saved) is type(model), name)
    return saved


def layout_of(value: Any) -> Any:
    """The names and types in a state, in no order and without the values."""
    if isinstance(value, dict):
        return {name: layout_of(each) for name, each in value.items()}
    if isinstance(value, np.ndarray):
        return layout_of(leaves(value)) or (value.dtype.str, value.shape[1:])
    plain = value.item() if isinstance(value, np.generic) else value
    return list if isinstance(plain, tuple) else type(plain)  # as `write` leaves them


def _values(node: Node, decoder: Decoder) -> Any:
    if isinstance(node, dict):
        return {name: _values(each, decoder) for name, each in node.items()}
    if not isinstance(node, list):
        check_numbers(np.array(node), "a system's setting")
        return node
    if node[0] == "list":
        return [_values(each, decoder) for each in node[1:]]
    array = decoder.array(node)
    for name, column in (leaves(array) or {"an array": array}).items():
        check_numbers(column, name)
    return array


def _blank(model: Any) -> Any:
    if isinstance(model, dict):
        return {key: _blank(each) for key, each in model.items()}
    return model[:0] if isinstance(model, np.ndarray) else type(model)()
