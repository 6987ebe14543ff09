"""Column components: small handles whose fields live in the world's numpy arrays.

A game's subclass may use any name. So the class has no helper methods, its schema is under a
dunder name, and the three slots of a handle start with `_carom_`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, dataclass_transform

import numpy as np

from ..jit import Rows
from .constructor import constructor
from .fields import REQUIRED, field
from .schema import PLAIN, Schema, declared_schema

if TYPE_CHECKING:
    from .table import Table

C = TypeVar("C", bound="Component")
T = TypeVar("T")


class _Slotted(type):
    """Gives every component class empty `__slots__`, so that a misspelt field is an error."""

    def __new__(
        cls, name: str, bases: tuple[type, ...], body: dict[str, Any], **options: Any
    ) -> Any:
        return super().__new__(cls, name, bases, {"__slots__": (), **body}, **options)


@dataclass_transform(field_specifiers=(field,), eq_default=False)
class Component(metaclass=_Slotted):
    """The base of components that are stored in columns, and so can be batched.

        class Health(Component):
            points: float = field(default=100, low=0)
            home: Vec2 = Vec2(0, 0)

    A field is a float, int, bool, Vec2, Color, Entity or Literal of strings. Every write is
    checked. A handle keeps its own values before it is spawned and after it is removed, and copies
    and pickles by value. Giving one that an entity already has to another gives a copy.

    Class keywords say what it goes with. `requires=Transform` adds a default one if the entity has
    none. `needs=ConvexShape` is an error if it has none; in `needs=[A, (B, C)]` either B or C will
    do. `despawn_with="target"` despawns the entity along with the one in that field.
    """

    __slots__ = ("_carom_memory", "_carom_offset", "_carom_table")

    __schema__: ClassVar[Schema] = PLAIN

    _carom_memory: bytearray | memoryview
    _carom_offset: int
    _carom_table: Table | None

    def __init_subclass__(cls, **declared: Any) -> None:
        """Built-in components have six more keywords.

        `record` is the layout that kernels read, which may hold more than the declared fields.
        `references` names those of its undeclared fields that hold an entity's id.
        `aliases` are a batch's names for parts of a vector. `check(handle)` ends the constructor.
        An entity has at most one component that derives from an `exclusive` class.
        `driven(rows)` says which are of no use without their system, if not all are.
        """
        bases = [schema_of(base) for base in reversed(cls.__mro__[1:])]
        cls.__schema__ = schema = declared_schema(cls, bases, **declared)
        for name, each in schema.fields.items():
            setattr(cls, name, each)
        generated = constructor(cls, schema)
        if "__init__" not in vars(cls):
            cls.__init__ = generated  # type: ignore[method-assign]
        elif "__new__" not in vars(cls):
            cls.__new__ = staticmethod(_with_defaults)  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        return from_bytes, (type(self), bytes_of(self))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and values_of(self) == values_of(other)

    def __repr__(self) -> str:
        listed = ", ".join(f"{name}={value!r}" for name, value in values_of(self).items())
        return f"{type(self).__name__}({listed})"


def schema_of(cls: type) -> Schema:
    return cls.__schema__ if issubclass(cls, Component) else PLAIN


def values_of(handle: Component) -> dict[str, Any]:
    return {name: getattr(handle, name) for name in handle.__schema__.fields}


def bytes_of(handle: Component) -> bytearray:
    start = handle._carom_offset  # noqa: SLF001
    return bytearray(handle._carom_memory[start : start + handle.__schema__.dtype.itemsize])  # noqa: SLF001


def from_bytes(cls: type[C], row: bytearray) -> C:
    handle = object.__new__(cls)
    point_at(handle, row, 0, None)
    return handle


def point_at(
    handle: Component, memory: bytearray | memoryview, offset: int, table: Table | None
) -> None:
    handle._carom_memory, handle._carom_offset, handle._carom_table = memory, offset, table  # noqa: SLF001


def record_of(handle: Component) -> Rows:
    """Its whole record, fields that only kernels use included: a live view of one row."""
    return np.frombuffer(handle._carom_memory, handle.__schema__.dtype, 1, handle._carom_offset)  # noqa: SLF001


def stored(handle: Component, name: str) -> Any:
    """One field of its record."""
    return record_of(handle)[name][0]


def row_of(handle: Component) -> tuple[Table, int] | None:
    """Its table and slot, if an entity has it."""
    table = handle._carom_table  # noqa: SLF001
    return None if table is None else (table, handle._carom_offset // table.row_size)  # noqa: SLF001


def sibling(handle: Component, cls: type[T]) -> T | None:
    """The same entity's component of another type."""
    row = row_of(handle)
    found: T | None = row and row[0].storage.table(cls).objects[row[1]]
    return found


def _with_defaults(cls: type[Component], *values: Any, **named: Any) -> Component:
    """`__new__` for a class with an `__init__` of its own, which can then just set fields."""
    handle = from_bytes(cls, bytearray(cls.__schema__.dtype.itemsize))
    for name, each in cls.__schema__.fields.items():
        if each.default is not REQUIRED:
            setattr(handle, name, each.default)
    return handle
