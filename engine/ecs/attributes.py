"""Checked attributes, for the components that hold more than a column can."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

from ..errors import CaromError, suggest

Read = TypeVar("Read")
Written = TypeVar("Written")


class UnknownAttributeError(CaromError, AttributeError):
    """A write to an attribute that a component does not have."""


class Strict:
    """Refuses a public attribute that its class lacks, which would be set and have no effect."""

    if not TYPE_CHECKING:  # or type checkers would allow any name

        def __setattr__(self, name, value):
            kind = type(self)
            if not hasattr(kind, name) and not name.startswith("_"):
                if name in ("visible", "hidden"):
                    fix = "To hide an entity, write world.add(entity, Hidden())."
                else:
                    fix = suggest(name, (each for each in dir(kind) if not each.startswith("_")))
                raise UnknownAttributeError(f"{kind.__name__} has no attribute {name!r}. {fix}")
            object.__setattr__(self, name, value)


class Checked(Generic[Read, Written]):
    """An attribute of a plain object that every write passes through `check(label, value)`."""

    def __init__(self, check: Callable[[str, Any], Read]) -> None:
        self.check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self.owner: Any = owner
        self.name, self.label = name, f"{owner.__name__}.{name}"

    def __set__(self, instance: object, value: Written) -> None:
        vars(instance)[self.name] = self.check(self.label, value)

    if TYPE_CHECKING:  # with no __get__, Python reads the object's own attribute at full speed

        @overload
        def __get__(self, instance: None, owner: type) -> Self: ...
        @overload
        def __get__(self, instance: object, owner: type) -> Read: ...
        def __get__(self, instance: object, owner: type) -> Any: ...


class Counted(Checked[Read, Written]):
    """Also counts the write in the class's `_writes`, so that drawing can tell when none came."""

    def __set__(self, instance: object, value: Written) -> None:
        super().__set__(instance, value)
        self.owner._writes += 1
