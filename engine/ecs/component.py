"""Column components: small handles whose fields live in the world's numpy arrays."""

from __future__ import annotations

import copy
import inspect
import struct
import typing
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeVar, dataclass_transform

import numpy as np

from ..errors import BadTypeError, suggest
from ..jit import Record, dtype_of
from .fields import KINDS, REQUIRED, Choice, Field, field

if TYPE_CHECKING:
    from .storage import Table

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

    A field is a float, int, bool, Vec2, Entity or Literal of strings. Every write is checked.
    A handle keeps its own values before it is spawned and after it is removed, and copies and
    pickles by value. Giving one that an entity already has to another gives a copy.
    """

    __slots__ = ("_memory", "_start", "_table")

    _fields: ClassVar[dict[str, Field[Any, Any]]] = {}
    _dtype: ClassVar[np.dtype[Any]]
    _record: ClassVar[type[Record] | None] = None
    _aliases: ClassVar[dict[str, tuple[str, int]]] = {}  # a batch's name for one part of a vector
    _needs: ClassVar[tuple[tuple[type, ...], ...]] = ()  # the entity must have one of each group

    _memory: bytearray | memoryview
    _start: int
    _table: Table | None

    def __init_subclass__(cls, record: type[Record] | None = None) -> None:
        """`record` is the layout that kernels read. It may hold more than the declared fields."""
        cls._record = record or cls._record
        cls._fields = {name: copy.copy(each) for name, each in cls._fields.items()}
        cls._fields |= _declared_fields(cls)
        layout = [(name, dtype_of(each.stored_as)) for name, each in cls._fields.items()]
        cls._dtype = np.dtype(layout or [("_unused", bool)], align=True)
        if cls._record is not None and cls._fields.keys() <= set(dtype_of(cls._record).names or ()):
            cls._dtype = dtype_of(cls._record)
        offsets = typing.cast(dict[str, tuple[Any, int]], cls._dtype.fields)
        for name, each in cls._fields.items():
            assert offsets[name][0] == dtype_of(each.stored_as)
            each.bind(cls.__name__, name, offsets[name][1])
            setattr(cls, name, each)
        cls._assign = _constructor(cls)  # type: ignore[method-assign]
        if "__init__" not in vars(cls):
            cls.__init__ = cls._assign  # type: ignore[method-assign]

    def _assign(self, *values: Any, **named: Any) -> None:
        """The generated constructor, for a class that writes an `__init__` of its own to call."""

    def _bytes(self) -> bytearray:
        return bytearray(self._memory[self._start : self._start + self._dtype.itemsize])

    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._fields}

    def _sibling(self, kind: type[T]) -> T | None:
        """The same entity's component of another kind, if this one is attached."""
        if self._table is None:
            return None
        found: T | None = self._table.storage.table(kind).objects[
            self._start // self._table.row_size
        ]
        return found

    @classmethod
    def _from_bytes(cls, row: bytearray) -> Self:
        handle = cls.__new__(cls)
        handle._memory, handle._start, handle._table = row, 0, None
        return handle

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_bytes, (self._bytes(),)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._values() == other._values()

    def __repr__(self) -> str:
        listed = ", ".join(f"{name}={value!r}" for name, value in self._values().items())
        return f"{type(self).__name__}({listed})"


def _declared_fields(cls: type[Component]) -> dict[str, Field[Any, Any]]:
    declared: dict[str, Field[Any, Any]] = {}
    for name, annotation in inspect.get_annotations(cls, eval_str=True).items():
        origin = typing.get_origin(annotation) or annotation
        if name.startswith("_") or origin is ClassVar:
            continue
        given = vars(cls).get(name, REQUIRED)
        options = given if isinstance(given, dict) else field(given)
        if name == "entities":
            raise BadTypeError(f"{cls.__name__}.entities would hide a batch's own. Rename it.")
        if origin in (Literal, Choice):
            names = typing.get_args(annotation if origin is Literal else annotation.__args__[0])
            declared[name] = Choice(options["default"], among=names, kw_only=options["kw_only"])
        elif isinstance(origin, type) and issubclass(origin, Field):
            declared[name] = origin(**options)
        elif annotation in KINDS:
            declared[name] = KINDS[annotation](**options)
        else:
            raise BadTypeError(
                f"{cls.__name__}.{name} is declared as {annotation!r}, which a column cannot "
                "hold. Use float, int, bool, Vec2, Entity or a Literal of strings, or make "
                f"{cls.__name__} a plain dataclass."
            )
    return declared


def _constructor(cls: type[Component]) -> Any:
    """Write `__init__` as dataclasses do: straight-line code is several times faster than a loop."""
    scope: dict[str, Any] = {"_required": REQUIRED, "_refuse": _refuse}
    positional, named, encoded = [], [], []
    for name, each in cls._fields.items():
        scope[f"_default_{name}"] = each.default
        (named if each.kw_only else positional).append(f"{name}=_default_{name}")
    layout, end = "=", 0
    for each in sorted(cls._fields.values(), key=lambda each: each.offset):
        name = each.name
        layout, end = f"{layout}{each.offset - end}x{each.code}", each.offset + each.size
        scope[f"_encode_{name}"] = each.encode
        if each.default is REQUIRED:
            unchanged = f"_refuse(self, {name!r})"
        else:
            scope[f"_stored_{name}"], unchanged = each.encode(each.default), f"_stored_{name}"
        encoded.append(f"*({unchanged} if {name} is _default_{name} else _encode_{name}({name}))")
    scope["_pack"] = struct.Struct(f"{layout}{cls._dtype.itemsize - end}x").pack
    parameters = ", ".join(["self", *positional, *(["*", *named] if named else []), "**_unknown"])
    exec(
        f"def __init__({parameters}):\n"
        f"    if _unknown: _refuse(self, *_unknown)\n"
        f"    self._memory = bytearray(_pack({', '.join(encoded)}))\n"
        f"    self._start = 0; self._table = None",
        scope,
    )
    scope["__init__"].__qualname__ = f"{cls.__name__}.__init__"
    return scope["__init__"]


def _refuse(handle: Component, name: str, *others: str) -> None:
    kind = type(handle).__name__
    if name in handle._fields:
        raise BadTypeError(f"{kind} needs a value for {name!r}, which has no default.")
    raise BadTypeError(f"{kind} has no field {name!r}. {suggest(name, handle._fields)}")
