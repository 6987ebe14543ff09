"""Checks on what a file holds. Records go by field name, so a file outlives their layout."""

from collections.abc import Container
from typing import Any

import numpy as np

from .errors import BadValueError
from .jit import Rows
from .limits import MAX_SAVE_BYTES

LARGEST_HIDDEN = 1e30  # no value that the engine keeps for itself comes near this


def require(condition: Any, what: str) -> None:
    """Refuse a file unless `condition` holds, everywhere if it is an array."""
    if condition is not True and not np.asarray(condition).all():
        raise BadValueError(f"It is damaged ({what}).")


def within(values: Rows, low: Any, end: Any, what: str) -> None:
    require((values >= low) & (values < end), f"{what} is out of range")


def leaves(rows: Rows) -> dict[str, Rows]:
    """A view of each field, with those of nested records as "outer.inner"."""
    found: dict[str, Rows] = {}
    for name in rows.dtype.names or ():
        column = rows[name]
        if column.dtype.names:
            found |= {f"{name}.{inner}": each for inner, each in leaves(column).items()}
        else:
            found[name] = column
    return found


def converted(saved: Rows, layout: np.dtype[Any], owner: str, leave: Container[str] = ()) -> Rows:
    """`saved` in today's layout. A field is 0 if `saved` lacks it, or if it is in `leave`."""
    require(len(saved) * layout.itemsize <= 2 * MAX_SAVE_BYTES, f"{owner} has too many rows")
    rows, given = np.zeros(len(saved), layout), leaves(saved)
    for name, column in leaves(rows).items():
        if name in given and name not in leave:
            fits = np.can_cast(given[name].dtype, column.dtype, "same_kind")
            if not fits or given[name].shape != column.shape:
                raise BadValueError(f"{owner}.{name} was saved as another type than it has now.")
            with np.errstate(over="ignore"):  # what does not fit is refused as infinite
                column[...] = given[name]
    return rows


def check_numbers(column: Rows, what: str) -> None:
    if column.dtype.kind == "f":
        require(np.abs(column) <= LARGEST_HIDDEN, f"{what} is not a usable number")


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


def _blank(model: Any) -> Any:
    if isinstance(model, dict):
        return {key: _blank(each) for key, each in model.items()}
    return model[:0] if isinstance(model, np.ndarray) else type(model)()
