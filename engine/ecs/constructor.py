"""Writes a column component's `__init__`, as dataclasses do: straight code is much the fastest."""

import inspect
import struct
from typing import Any

from ..errors import BadTypeError, suggest
from .fields import REQUIRED
from .schema import Schema


def constructor(cls: type, schema: Schema) -> Any:
    scope: dict[str, Any] = {"_owner": cls, "_fill": _fill, "_refuse": _refuse}
    scope["_check"] = schema.check
    positional: list[str] = []
    named: list[str] = []
    encoded = []
    for name, each in schema.fields.items():
        scope[f"_default_{name}"] = each.default
        (named if each.kw_only else positional).append(f"{name}=_default_{name}")
    layout, end = "=", 0
    for each in sorted(schema.fields.values(), key=lambda each: each.offset):
        name = each.name
        layout, end = f"{layout}{each.offset - end}x{each.code}", each.offset + each.size
        scope[f"_encode_{name}"] = each.encode
        if each.default is REQUIRED:
            unchanged = f"_refuse(self, {name!r})"
        else:
            scope[f"_stored_{name}"], unchanged = each.encode(each.default), f"_stored_{name}"
        encoded.append(f"*({unchanged} if {name} is _default_{name} else _encode_{name}({name}))")
    scope["_pack"] = struct.Struct(f"{layout}{schema.dtype.itemsize - end}x").pack
    parameters = ", ".join(["self", *positional, *(["*", *named] if named else []), "**_unknown"])
    given = "".join(f", {name}={name}" for name in schema.fields)
    exec(
        f"def __init__({parameters}):\n"
        f"    if _unknown: _refuse(self, *_unknown)\n"
        f"    if self.__class__ is not _owner: return _fill(self{given})\n"
        f"    self._carom_memory = bytearray(_pack({', '.join(encoded)}))\n"
        f"    self._carom_offset = 0; self._carom_table = None\n"
        f"    {'_check(self)' if schema.check else ''}",
        scope,
    )
    scope["__init__"].__qualname__ = f"{cls.__name__}.__init__"
    scope["__init__"].__signature__ = _signature(schema)
    return scope["__init__"]


def _signature(schema: Schema) -> inspect.Signature | None:
    """The constructor as `help` shows it."""
    make = inspect.Parameter
    parameters = [make("self", make.POSITIONAL_OR_KEYWORD)] + [
        make(
            name,
            make.KEYWORD_ONLY if each.kw_only else make.POSITIONAL_OR_KEYWORD,
            default=make.empty if each.default is REQUIRED else each.default,
        )
        for name, each in sorted(schema.fields.items(), key=lambda item: item[1].kw_only)
    ]
    try:
        return inspect.Signature(parameters)
    except ValueError:  # a required field follows one with a default, as no function's can
        return None


def _refuse(handle: Any, name: str, *others: str) -> None:
    owner, fields = type(handle).__name__, handle.__schema__.fields
    if name in fields:
        raise BadTypeError(f"{owner} needs a value for {name!r}, which has no default.")
    raise BadTypeError(f"{owner} has no field {name!r}. {suggest(name, fields)}")


def _fill(handle: Any, /, **values: Any) -> None:
    """Serve `super().__init__(...)`: the subclass has a layout of its own."""
    for name, value in values.items():
        if value is not REQUIRED:
            setattr(handle, name, value)
        elif handle.__schema__.fields[name].default is REQUIRED:
            _refuse(handle, name)
