"""The rows of a column component, from a file."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..ecs.component import Component
from ..ecs.fields import REQUIRED, Choice
from ..errors import BadValueError
from ..file_checks import check_numbers, converted, leaves, require, within
from ..jit import Rows


def choices_of(kind: type[Component]) -> dict[str, list[str]]:
    fields = sorted(kind.__schema__.fields.items())
    return {name: list(each.among) for name, each in fields if isinstance(each, Choice)}


def component_rows(kind: type[Component], saved: Rows, choices: Any, entities: Rows) -> Rows:
    """The checked rows of a column component. A field that `saved` lacks takes its default."""
    require(saved.dtype.names and saved.shape == entities.shape, f"{kind.__name__}'s rows")
    rows = converted(saved, kind.__schema__.dtype, kind.__name__)
    for name, each in kind.__schema__.fields.items():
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
        if name not in kind.__schema__.fields:
            check_numbers(column, f"{kind.__name__}.{name}")
    return rows
