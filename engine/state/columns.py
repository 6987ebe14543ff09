"""Records by field name, so that a file outlives a change to their layout."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..ecs.component import Component
from ..ecs.fields import REQUIRED, Choice
from ..errors import BadValueError
from ..jit import Rows
from ..limits import MAX_SAVE_BYTES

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


def choices_of(kind: type[Component]) -> dict[str, list[str]]:
    fields = sorted(kind._fields.items())
    return {name: list(each.among) for name, each in fields if isinstance(each, Choice)}


def converted(saved: Rows, layout: np.dtype[Any], owner: str) -> Rows:
    """`saved` in today's layout. A field that it lacks is 0, and one that has gone is left out."""
    require(len(saved) * layout.itemsize <= 2 * MAX_SAVE_BYTES, f"{owner} has too many rows")
    rows, given = np.zeros(len(saved), layout), leaves(saved)
    for name, column in leaves(rows).items():
        if name in given:
            fits = np.can_cast(given[name].dtype, column.dtype, "same_kind")
            if not fits or given[name].shape != column.shape:
                raise BadValueError(f"{owner}.{name} was saved as another type than it has now.")
            with np.errstate(over="ignore"):  # what does not fit is refused as infinite
                column[...] = given[name]
    return rows


def check_numbers(column: Rows, what: str) -> None:
    if column.dtype.kind == "f":
        require(np.abs(column) <= LARGEST_HIDDEN, f"{what} is not a usable number")


def component_rows(kind: type[Component], saved: Rows, choices: Any, entities: Rows) -> Rows:
    """The checked rows of a column component. A field that `saved` lacks takes its default."""
    require(saved.dtype.names and saved.shape == entities.shape, f"{kind.__name__}'s rows")
    rows = converted(saved, kind._dtype, kind.__name__)
    for name, each in kind._fields.items():
        if name not in (saved.dtype.names or ()):
            if each.default is REQUIRED:
                raise BadValueError(f"It has no {each.label}. Give that field a default.")
            rows[name] = np.reshape(each.encode(each.default), rows[name].shape[1:])
        elif isinstance(each, Choice):
            within(rows[name], 0, len(choices[name]), each.label)
            used, places = np.unique(rows[name], return_inverse=True)
            rows[name] = np.array([each.encode(choices[name][at])[0] for at in used])[places]
        each.check_column(rows[name], entities)
    for name, column in leaves(rows).items():
        if name not in kind._fields:
            check_numbers(column, f"{kind.__name__}.{name}")
    return rows
