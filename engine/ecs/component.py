"""Column components: small handles whose fields live in the world's numpy arrays."""

from __future__ import annotations

import contextlib
import copy
import inspect
import re
import struct
import sys
import typing
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeVar, dataclass_transform

import numpy as np

from ..errors import BadTypeError, suggest
from ..jit import Record, dtype_of
from ..vector import Vec2
from .fields import KINDS, REQUIRED, Choice, Entity, Field, Options, field

if TYPE_CHECKING:
    from .storage import Table

T = TypeVar("T")


class _Slotted(type):
    """Gives every component class empty `__slots__`, so that a misspelt field is an error."""

    def __new__(
        cls, name: str, bases: tuple[type, ...], body: dict[str, Any], **options: Any
    ) -> Any:
        return super().__new__(cls, name, bases, {"__slots__": (), **body}, **options)

    def __dir__(cls) -> list[str]:
        """Otherwise `help` takes `_fields` for a named tuple's, and lists every private name."""
        return [name for name in super().__dir__() if name[0] != "_" or name.endswith("__")]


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

    _companion: ClassVar[type | None] = None  # a component that comes with it if there is none
    _owners: ClassVar[tuple[str, ...]] = ()  # fields naming entities that it cannot outlive

    _memory: bytearray | memoryview
    _start: int
    _table: Table | None

    def __init_subclass__(cls, record: type[Record] | None = None) -> None:
        """`record` is the layout that kernels read. It may hold more than the declared fields."""
        cls._record = record or cls._record
        cls._fields = _fields_of(cls)
        layout = [(name, dtype_of(each.stored_as)) for name, each in cls._fields.items()]
        cls._dtype = np.dtype(layout or [("_unused", dtype_of(bool))], align=True)
        shared: Any = cls._record
        if shared is not None and cls._fields.keys() <= set(dtype_of(shared).names or ()):
            cls._dtype = dtype_of(shared)
        offsets = typing.cast(dict[str, tuple[Any, int]], cls._dtype.fields)
        for name, each in cls._fields.items():
            assert offsets[name][0] == dtype_of(each.stored_as)
            each.bind(cls.__name__, name, offsets[name][1])
            setattr(cls, name, each)
        cls._assign = _constructor(cls)  # type: ignore[method-assign]
        if "__init__" not in vars(cls):
            cls.__init__ = cls._assign  # type: ignore[method-assign]
        elif "__new__" not in vars(cls):
            cls.__new__ = staticmethod(_with_defaults)  # type: ignore[assignment]

    def _assign(self, *values: Any, **named: Any) -> None:
        """The generated constructor, for a class that writes an `__init__` of its own to call."""

    def _bytes(self) -> bytearray:
        return bytearray(self._memory[self._start : self._start + self._dtype.itemsize])

    def _wants_companion(self) -> bool:
        return True

    def _is_owned_by(self, entity: int) -> bool:
        return any(getattr(self, name) == entity for name in self._owners)

    def _stored(self, name: str) -> Any:
        """A field of the record that is not one of the component's own."""
        return np.frombuffer(self._memory, self._dtype, 1, self._start)[name][0]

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
        handle = object.__new__(cls)
        handle._memory, handle._start, handle._table = row, 0, None
        return handle

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_bytes, (self._bytes(),)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._values() == other._values()

    def __repr__(self) -> str:
        listed = ", ".join(f"{name}={value!r}" for name, value in self._values().items())
        return f"{type(self).__name__}({listed})"


def _fields_of(cls: type[Component]) -> dict[str, Field[Any, Any]]:
    """The fields of every base, then the class's own."""
    fields = {
        name: copy.copy(each)
        for base in reversed(cls.__mro__[1:])
        for name, each in vars(base).get("_fields", {}).items()
    }
    annotations = inspect.get_annotations(cls)
    for name, given in vars(cls).items():
        if name in fields and name not in annotations and not isinstance(given, Options):
            fields[name].default = given
        elif name not in annotations and isinstance(given, Options):
            raise BadTypeError(f"{cls.__name__}.{name} needs a type, as in `{name}: float`.")
    for name, annotation in annotations.items():
        if not name.startswith("_") and not re.match(r"([\w.]+\.)?ClassVar\b", str(annotation)):
            fields[name] = _declared_field(cls, name, annotation)
    return fields


def _declared_field(cls: type[Component], name: str, annotation: Any) -> Field[Any, Any]:
    if name in ("entities", "self"):
        raise BadTypeError(f"{cls.__name__}.{name} has a name that carom reserves. Rename it.")
    if isinstance(annotation, str):
        module = getattr(sys.modules.get(cls.__module__), "__dict__", {})
        # The fallback serves names that were imported in a function, or for type checkers only.
        usual = {"Vec2": Vec2, "Entity": Entity, "Literal": Literal}
        with contextlib.suppress(NameError):
            annotation = eval(annotation, usual | module)
    given = vars(cls).get(name, REQUIRED)
    options = given if isinstance(given, Options) else field(given)
    origin = typing.get_origin(annotation) or annotation
    if origin in (Literal, Choice):
        names = typing.get_args(annotation if origin is Literal else annotation.__args__[0])
        if all(isinstance(each, str) for each in names):
            return Choice(options["default"], among=names, kw_only=options["kw_only"])
    elif isinstance(origin, type) and issubclass(origin, Field):
        return origin(**options)
    elif origin in KINDS:
        return KINDS[origin](**options)
    raise BadTypeError(
        f"{cls.__name__}.{name} is declared as {annotation!r}, which a column cannot hold. Use "
        f"float, int, bool, Vec2, Entity or a Literal of strings, or make {cls.__name__} a plain "
        "dataclass."
    )


def _with_defaults(cls: type[Component], *values: Any, **named: Any) -> Component:
    """`__new__` for a class with an `__init__` of its own, which can then just set fields."""
    handle = cls._from_bytes(bytearray(cls._dtype.itemsize))
    for name, each in cls._fields.items():
        if each.default is not REQUIRED:
            setattr(handle, name, each.default)
    return handle


def _fill(handle: Component, /, **values: Any) -> None:
    """Serve `super().__init__(...)`: the subclass has a layout of its own."""
    for name, value in values.items():
        if value is not REQUIRED:
            setattr(handle, name, value)
        elif handle._fields[name].default is REQUIRED:
            _refuse(handle, name)


def _constructor(cls: type[Component]) -> Any:
    """Write `__init__` as dataclasses do: straight-line code is much faster than a loop."""
    scope: dict[str, Any] = {"_owner": cls, "_fill": _fill, "_refuse": _refuse}
    positional: list[str] = []
    named: list[str] = []
    encoded = []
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
    given = "".join(f", {name}={name}" for name in cls._fields)
    exec(
        f"def __init__({parameters}):\n"
        f"    if _unknown: _refuse(self, *_unknown)\n"
        f"    if self.__class__ is not _owner: return _fill(self{given})\n"
        f"    self._memory = bytearray(_pack({', '.join(encoded)}))\n"
        f"    self._start = 0; self._table = None\n"
        f"    {'self._check()' if hasattr(cls, '_check') else ''}",
        scope,
    )
    scope["__init__"].__qualname__ = f"{cls.__name__}.__init__"
    scope["__init__"].__signature__ = _signature(cls)
    return scope["__init__"]


def _signature(cls: type[Component]) -> inspect.Signature | None:
    """The constructor as `help` shows it."""
    make = inspect.Parameter
    parameters = [make("self", make.POSITIONAL_OR_KEYWORD)] + [
        make(
            name,
            make.KEYWORD_ONLY if each.kw_only else make.POSITIONAL_OR_KEYWORD,
            default=make.empty if each.default is REQUIRED else each.default,
        )
        for name, each in sorted(cls._fields.items(), key=lambda item: item[1].kw_only)
    ]
    try:
        return inspect.Signature(parameters)
    except ValueError:  # a required field follows one with a default, as no function's can
        return None


def _refuse(handle: Component, name: str, *others: str) -> None:
    kind = type(handle).__name__
    if name in handle._fields:
        raise BadTypeError(f"{kind} needs a value for {name!r}, which has no default.")
    raise BadTypeError(f"{kind} has no field {name!r}. {suggest(name, handle._fields)}")
