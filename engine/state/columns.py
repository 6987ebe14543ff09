"""The rows of a column component, from a file that may be of an earlier version of its class."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..colors import Color
from ..ecs.component import Component, from_bytes, record_of
from ..ecs.fields import FIELD_TYPES, REQUIRED, Choice, Field, Reference
from ..errors import BadValueError
from ..file_checks import check_numbers, converted, leaves, require, within
from ..jit import Rows
from ..vector import Vec2
from . import registry

_PLAIN_TYPES = {"b": "bool", "i": "int", "f": "float"}  # by numpy's kind
_CONVERTIBLE = ({"bool", "int", "float"}, {"int", "Entity"})  # if each value stays the same


def choices_of(kind: type[Component]) -> dict[str, list[str]]:
    fields = kind.__schema__.fields.items()
    return dict(
        sorted([(name, [*each.among]) for name, each in fields if isinstance(each, Choice)])
    )


def types_of(kind: type[Component]) -> dict[str, str]:
    return {name: _type_of(each) for name, each in sorted(kind.__schema__.fields.items())}


class SavedColumn:
    """`types` names the types that the rows and `choices` leave in doubt, such as Color."""

    def __init__(self, kind: type[Component], rows: Rows, choices: Any, types: Any) -> None:
        require(rows.dtype.names and rows.ndim == 1, f"{kind.__name__}'s rows")
        self._kind, self._rows, self._choices, self._types = kind, rows, choices, types

    def unclaimed(self) -> list[str]:
        known = {"_unused", *leaves(np.zeros(0, self._kind.__schema__.dtype))}
        return [name for name in leaves(self._rows) if name not in known]

    def migrate(self, version: int) -> list[str]:
        """Put each row through the class's migration. Returns the fields that it left unclaimed."""
        kind, schema = self._kind, self._kind.__schema__
        columns = {name: self._values(name) for name in leaves(self._rows) if name != "_unused"}
        hidden = set(leaves(np.zeros(0, schema.dtype))) - schema.fields.keys()
        rows = np.zeros(len(self._rows), schema.dtype)
        for name in hidden & columns.keys():
            leaves(rows)[name][...] = columns.pop(name)
        left: dict[str, None] = {}
        for at in range(len(rows)):
            fields = registry.migrated(kind, {name: columns[name][at] for name in columns}, version)
            handle = from_bytes(kind, bytearray(rows[at : at + 1].tobytes()))
            for name, each in schema.fields.items():
                each.__set__(handle, fields.pop(name) if name in fields else _default(each))
            rows[at] = record_of(handle)[0]
            left |= dict.fromkeys(fields)
        self._rows, self._choices, self._types = rows, choices_of(kind), types_of(kind)
        return list(left)

    def checked(self, entities: Rows) -> Rows:
        """In today's layout. A field that was not saved takes its default."""
        kind, saved, fields = self._kind, leaves(self._rows), self._kind.__schema__.fields
        require(self._rows.shape == entities.shape, f"{kind.__name__}'s rows")
        rows = converted(self._rows, kind.__schema__.dtype, kind.__name__, leave=fields)
        for name, each in fields.items():
            if name in saved:
                self._convert(each, rows[name])
            else:
                rows[name] = np.reshape(each.encode(_default(each)), rows[name].shape[1:])
            each.check_column(rows[name], entities)
        for name, column in leaves(rows).items():
            if name not in fields:
                check_numbers(column, f"{kind.__name__}.{name}")
        return rows

    def _convert(self, field: Field[Any, Any], target: Rows) -> None:
        saved, then, now = self._rows[field.name], self._saved_type(field.name), _type_of(field)
        fits = then == now or any({then, now} <= each for each in _CONVERTIBLE)
        if fits and isinstance(field, Choice):
            names = self._choices[field.name]
            within(saved, 0, len(names), field.label)
            used, places = np.unique(saved, return_inverse=True)
            target[...] = np.array([field.encode(names[at])[0] for at in used])[places]
            return
        if fits and saved.shape == target.shape and saved.dtype.kind in _PLAIN_TYPES:
            with np.errstate(invalid="ignore", over="ignore"):
                target[...] = saved
                if then == now or (target.astype(saved.dtype) == saved).all():
                    return
        raise BadValueError(
            f"{field.label} was saved as another type than it has now: {then}, not {now}. Give "
            f"{self._kind.__name__} a version and a migration, with @saveable."
        )

    def _saved_type(self, name: str) -> str:
        column = leaves(self._rows)[name]
        plain = "Vec2" if column.ndim == 2 else _PLAIN_TYPES.get(column.dtype.kind, "unknown")
        return "Literal" if name in self._choices else str(self._types.get(name, plain))

    def _values(self, name: str) -> list[Any]:
        values: list[Any] = leaves(self._rows)[name].tolist()
        match self._saved_type(name):
            case "Literal":
                return [self._choices[name][at] for at in values]
            case "Vec2":
                return [Vec2(*pair) for pair in values]
            case "Color":
                return [Color(*each.to_bytes(4, "little")) for each in values]
        return values


def renumber(kind: type[Component], rows: Rows, ids: Mapping[int, int]) -> None:
    """Replace each id by its entry in `ids`, or by 0."""
    schema, columns = kind.__schema__, leaves(rows)
    declared = [name for name, each in schema.fields.items() if isinstance(each, Reference)]
    for name in (*declared, *schema.references):
        if name in columns:
            columns[name][...] = [ids.get(each, 0) for each in columns[name].tolist()]


def _type_of(field: Field[Any, Any]) -> str:
    names = {each: cls.__name__ for cls, each in FIELD_TYPES.items()} | {Choice: "Literal"}
    return str(next((names[base] for base in type(field).__mro__ if base in names), "float"))


def _default(field: Field[Any, Any]) -> Any:
    if field.default is REQUIRED:
        raise BadValueError(f"It has no {field.label}. Give that field a default.")
    return field.default
