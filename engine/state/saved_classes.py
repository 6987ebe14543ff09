"""From the fields that a file holds to objects of today's classes, which may have changed since."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..built_in import BUILT_IN
from ..ecs.component import Component
from ..errors import BadValueError
from ..file_checks import require
from ..jit import Rows
from . import registry
from .columns import SavedColumn, renumber, types_of
from .deep_copy import set_attributes, slot_names
from .field_types import MismatchError, convert, describe, hints_of, renumbered


class SavedClasses:
    def __init__(self, classes: Mapping[str, Any]) -> None:
        """`classes` has the version and the field types of each, by name."""
        self.ids: Mapping[int, int] | None = None  # for entities that are given new ones
        self.unclaimed: dict[str, None] = {}  # what the file holds and the game has no place for
        self._classes = classes
        self._hints_of = functools.cache(hints_of)
        self._describe = functools.cache(lambda kind, name: describe(self._hints_of(kind)[name]))

    def rows(self, kind: type[Component], saved: Rows, choices: Any, entities: Rows) -> Rows:
        version, types = self._as_saved(kind)
        built_in = next((base for base in kind.__mro__ if base in BUILT_IN), Component)
        column = SavedColumn(kind, saved, choices, {**types_of(built_in), **types})
        is_current = version == registry.version_of(kind).number
        self._report(kind, column.unclaimed() if is_current else column.migrate(version))
        rows = column.checked(entities)
        if self.ids is not None:
            renumber(kind, rows, self.ids)
        return rows

    def from_recipe(self, kind: type, parts: dict[str, Any]) -> Any:
        recipe = registry.RECIPES[kind]
        for name in recipe.references:
            if self.ids is not None and (entity := parts[name]):
                if entity not in self.ids:
                    raise BadValueError(
                        f"A {kind.__name__}'s {name} is entity {entity}, which is not saved with "
                        "it. Save both, or neither."
                    )
                parts[name] = self.ids[entity]
        return recipe.make(**parts)

    def named_tuple(self, kind: Any, values: dict[str, Any]) -> Any:
        values = kind._field_defaults | self._updated(kind, values)
        self._report(kind, (name for name in values if name not in kind._fields))
        return kind._make(_complete(kind, kind._fields, values))

    def fill(self, made: object, values: dict[str, Any]) -> None:
        kind = type(made)
        require(not any(name.startswith("__") for name in values), "a field's name")
        values = self._updated(kind, values)
        if dataclasses.is_dataclass(kind):
            _add_defaults(kind, values)
        if not kind.__dictoffset__:
            self._report(kind, (name for name in values if name not in slot_names(kind)))
            values = {name: values[name] for name in slot_names(kind) if name in values}
        set_attributes(made, values.items())

    def _as_saved(self, kind: type) -> tuple[Any, Mapping[str, str]]:
        entry = self._classes.get(registry.name_of(kind), {})
        return entry.get("version", 1), entry.get("types", {})

    def _updated(self, kind: type, values: dict[str, Any]) -> dict[str, Any]:
        version, types = self._as_saved(kind)
        return self.converted(kind, registry.migrated(kind, values, version), types)

    def converted(
        self, kind: type, values: dict[str, Any], types: Mapping[str, str]
    ) -> dict[str, Any]:
        """Python lets a field hold anything, so only one whose annotation changed is checked."""
        for name, hint in self._hints_of(kind).items():
            if name in values and name in types and types[name] != self._describe(kind, name):
                try:
                    values[name] = convert(values[name], hint)
                except MismatchError:
                    raise BadValueError(
                        f"{kind.__name__}.{name} was saved as another type than it has now: "
                        f"{types[name]!s:.80}, not {describe(hint)}. Give {kind.__name__} a "
                        "version and a migration, with @saveable."
                    ) from None
            if name in values and self.ids is not None:
                values[name] = renumbered(values[name], hint, self.ids)
        return values

    def _report(self, kind: type, fields: Iterable[str]) -> None:
        if kind not in BUILT_IN:
            self.unclaimed |= dict.fromkeys(f"{kind.__name__}.{name:.80}" for name in fields)


def _add_defaults(kind: Any, values: dict[str, Any]) -> None:
    for each in dataclasses.fields(kind):
        if each.name in values:
            continue
        if each.default is not dataclasses.MISSING:
            values[each.name] = each.default
        elif each.default_factory is not dataclasses.MISSING:
            values[each.name] = each.default_factory()
    _complete(kind, [each.name for each in dataclasses.fields(kind) if each.init], values)


def _complete(kind: type, names: Sequence[str], values: dict[str, Any]) -> list[Any]:
    for name in names:
        if name not in values:
            raise BadValueError(f"It has no {kind.__name__}.{name}. Give that field a default.")
    return [values[name] for name in names]
