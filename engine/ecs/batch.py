"""Whole columns at once, for systems written with numpy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import BadValueError, SetupError, suggest
from ..jit import Rows
from .storage import Table


class Columns:
    """One kind of component across a batch: each field is an array with a row an entity.

    A field is copied out when first used. The rows that differ at the end are checked and
    written back. For a component that is a plain object, `objects` lists them.
    """

    entities: Rows
    _table: Table
    _slots: Rows
    _taken: dict[str, tuple[Rows, Rows]]  # by field: the array as given out, and as it was then
    _open: bool

    def __init__(self, table: Table, slots: Rows, entities: Rows) -> None:
        vars(self).update(entities=entities, _table=table, _slots=slots, _taken={}, _open=True)

    def __len__(self) -> int:
        return len(self._slots)

    def __getattr__(self, name: str) -> Rows:
        kind: Any = self._table.kind
        if name in self._taken:
            return self._taken[name][0]
        if name == "objects" and not self._table.columnar:
            return np.fromiter(map(self._table.objects.__getitem__, self._slots), object, len(self))
        if name in getattr(kind, "_aliases", ()):
            whole, part = kind._aliases[name]
            return self.__getattr__(whole)[:, part]
        fields = kind._fields if self._table.columnar else ["objects"]
        if name not in fields:
            raise AttributeError(f"{kind.__name__} has no column {name!r}. {suggest(name, fields)}")
        column = self._table.rows[name]
        before = _by_row(column)[self._slots]
        given = before.copy().view(column.dtype).reshape(len(self), *column.shape[1:])
        self._taken[name] = (given, before)
        return given

    def __setattr__(self, name: str, value: Any) -> None:
        column = self.__getattr__(name)
        if not self._open:
            raise SetupError(f"This batch has ended. Set {name} inside its `with` block.")
        if value is not column:
            try:
                np.copyto(column, value, casting="same_kind")
            except (TypeError, ValueError) as error:
                raise BadValueError(
                    f"{self._table.kind.__name__}.{name} takes {column.dtype} values that fit the "
                    f"shape {column.shape}: {error}."
                ) from None

    def _edits(self) -> list[tuple[str, Rows, Rows]]:
        """The checked changes: a field's name, the slots, and their values."""
        table, edits = self._table, []
        for name, (given, before) in self._taken.items():
            changed = _by_row(given) != before
            if changed.any():
                table.kind._fields[name].check_column(given, self.entities)  # type: ignore[attr-defined]
                changed &= table.storage.entities[self._slots] == self.entities
                changed &= table.present[self._slots]
                edits.append((name, self._slots[changed], _by_row(given)[changed]))
        return edits


class Batch:
    """The context manager of `World.batch`. An error, in the block or the check, writes nothing."""

    def __init__(self, tables: Sequence[Table], slots: Rows) -> None:
        entities = tables[0].storage.entities[slots]
        entities.flags.writeable = False
        self._all = tuple(Columns(table, slots, entities) for table in tables)

    def __enter__(self) -> tuple[Columns, ...]:
        return self._all

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> None:
        for columns in self._all:
            vars(columns)["_open"] = False
        if error_type is None:
            for table, edits in [(columns._table, columns._edits()) for columns in self._all]:
                for name, slots, values in edits:
                    _by_row(table.rows[name])[slots] = values
                    table.mark(slots)


def _by_row(column: Rows) -> Rows:
    """A view with one element a row. numpy moves and compares pairs much faster as complex."""
    return column.view(np.complex128)[:, 0] if column.ndim == 2 else column
