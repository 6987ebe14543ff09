"""Any component, as names and short words. None of the game's own code runs."""

import contextlib
import enum
import inspect
import itertools
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from types import MemberDescriptorType
from typing import Any, NamedTuple

import numpy as np

from ..engine.built_in import BUILT_IN
from ..engine.colors import Color
from ..engine.ecs.component import Component, schema_of, values_of
from ..engine.ecs.fields import Field, Reference
from ..engine.ecs.shared import Shared
from ..engine.errors import CaromError
from ..engine.state.registry import is_named_tuple

MOST_FIELDS = 200  # of one component
_MOST_ITEMS, _MOST_CHARACTERS = 4, 60


class Reading(NamedTuple):
    name: str
    words: str
    usual: bool = False  # it is at its default
    entity: int = 0  # that it refers to
    swatch: Color | None = None


def readings(component: object) -> list[Reading]:
    fields = schema_of(type(component)).fields
    found = []
    for name, value in itertools.islice(_members(component), MOST_FIELDS):
        field = fields.get(name)
        usual = value is None or (field is not None and value == field.default)
        entity = value if isinstance(value, int) and isinstance(field, Reference) else 0
        swatch = value if type(value) is Color else None
        found.append(Reading(name, words_for(value), usual, entity, swatch))
    return found


def _members(component: object) -> Iterator[tuple[str, object]]:
    kind: Any = type(component)
    if isinstance(component, Component):
        yield from values_of(component).items()
    elif isinstance(component, tuple) and is_named_tuple(kind):
        yield from zip(kind._fields, component, strict=False)
    elif isinstance(component, enum.Enum | int | float | str | tuple | list | dict | set):
        yield "value", component
    else:
        with contextlib.suppress(AttributeError):
            held = object.__getattribute__(component, "__dict__")
            yield from ((name, value) for name, value in held.items() if _is_public(name))
    for name, reader in _readers(kind):
        with contextlib.suppress(AttributeError, CaromError):  # unset, or not known yet
            yield name, reader.__get__(component, kind)


def _is_public(name: object) -> bool:
    return isinstance(name, str) and not name.startswith("_")


@lru_cache(maxsize=256)
def _readers(kind: type) -> list[tuple[str, Any]]:
    """Slots, and carom's own properties. A game's properties might change something."""
    trusted = [each for base in kind.__mro__ if base in BUILT_IN for each in vars(base).values()]
    return [
        (name, member)
        for name, member in inspect.getmembers_static(kind)
        if _is_public(name)
        and name not in (*schema_of(kind).aliases, "parts")
        and (
            isinstance(member, MemberDescriptorType)
            or (isinstance(member, Field) and issubclass(kind, Shared))
            or (isinstance(member, property) and any(member is each for each in trusted))
        )
    ]


def words_for(value: object, depth: int = 0) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, enum.Enum):
        return value._name_
    if type(value) is Color:
        return "#" + bytes(value[: 3 + (value.a < 255)]).hex()
    if value is None or isinstance(value, bool):
        return str(value)
    if isinstance(value, int):
        return int.__repr__(value) if value.bit_length() < 200 else "a huge integer"
    if isinstance(value, float):
        return _number(value)
    if isinstance(value, str):
        return repr(value[:_MOST_CHARACTERS])
    if isinstance(value, np.ndarray):
        return f"{' x '.join(map(str, value.shape))} {value.dtype.name} array".lstrip()
    if isinstance(value, tuple | list) and len(value) <= _MOST_ITEMS and not depth:
        parts = [words_for(part, depth + 1) for part in value]
        if parts and not any(isinstance(part, tuple | list) for part in value):
            return ",  ".join(parts)
    if isinstance(value, tuple | list | dict | set | frozenset | deque):
        return f"{len(value):,} item{'s' * (len(value) != 1)}"
    return type(value).__name__


def _number(value: float) -> str:
    """Three decimals, so that a live value does not change width from frame to frame."""
    if not abs(value) < 1e7:
        return f"{value:.3e}"
    if value.is_integer():
        return str(int(value))
    return f"{value:z.3f}" if abs(value) >= 5e-4 else f"{value:.1e}"
