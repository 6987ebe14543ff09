"""Components that hold more than a column can, and whose writes are still checked and tracked."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload
from weakref import ref

import numpy as np

from ..errors import CaromError, suggest

if TYPE_CHECKING:
    from .table import Table

Read = TypeVar("Read")
Written = TypeVar("Written")


class UnknownAttributeError(CaromError, AttributeError):
    """A write to an attribute that a component does not have."""


class Immutable:
    """A component that never changes, so that snapshots and copies share it."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class Constants(list[Any]):
    """A list that no longer changes, so that what is worked out from it can be kept with it."""


class Tracked:
    """Knows the rows that hold it, which may be many, in several worlds, and marks them.

    It refuses a public attribute that its class lacks, which would be set and have no effect.
    """

    __slots__ = ("_carom_rows",)

    _carom_rows: dict[ref[Table], set[int]]  # weak, as one Sprite may outlive many worlds

    def __new__(cls, *values: Any, **named: Any) -> Self:
        made = super().__new__(cls)
        object.__setattr__(made, "_carom_rows", {})
        return made

    def __getstate__(self) -> Any:
        """No entity has a copy yet."""
        return vars(self)

    if not TYPE_CHECKING:  # or type checkers would allow any name

        def __setattr__(self, name, value):
            cls = type(self)
            if not hasattr(cls, name) and not name.startswith("_"):
                if name in ("visible", "hidden"):
                    fix = "To hide an entity, write world.add(entity, Hidden())."
                else:
                    fix = suggest(name, (each for each in dir(cls) if not each.startswith("_")))
                raise UnknownAttributeError(f"{cls.__name__} has no attribute {name!r}. {fix}")
            object.__setattr__(self, name, value)


def slots_in(table: Table, component: Tracked) -> set[int]:
    """The slots at which `table` holds `component`. The table keeps the set right."""
    rows, key = component._carom_rows, ref(table)  # noqa: SLF001
    if key not in rows:
        for gone in [each for each in rows if each() is None]:
            del rows[gone]
        rows[key] = set()
    return rows[key]


def holders_of(component: Tracked) -> Iterator[tuple[Table, set[int]]]:
    for key, slots in (*component._carom_rows.items(),):  # noqa: SLF001
        if slots and (table := key()) is not None:
            yield table, slots


def mark_changed(component: Tracked) -> None:
    for table, slots in holders_of(component):
        table.mark(next(iter(slots)) if len(slots) == 1 else list(slots))


class Checked(Generic[Read, Written]):
    """An attribute of a Tracked object. Every write passes through `check(label, value)`."""

    def __init__(self, check: Callable[[str, Any], Read]) -> None:
        self.check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.label = name, f"{owner.__name__}.{name}"

    def __set__(self, instance: Tracked, value: Written) -> None:
        held, checked = vars(instance), self.check(self.label, value)
        before = held.setdefault(self.name, checked)
        if before is not checked and (isinstance(checked, np.ndarray) or before != checked):
            held[self.name] = checked
            mark_changed(instance)

    if TYPE_CHECKING:  # with no __get__, Python reads the object's own attribute at full speed

        @overload
        def __get__(self, instance: None, owner: type) -> Self: ...
        @overload
        def __get__(self, instance: object, owner: type) -> Read: ...
        def __get__(self, instance: object, owner: type) -> Any: ...
