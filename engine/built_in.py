"""The classes that are carom's own, where that makes a difference."""

from collections.abc import Callable
from typing import Any, TypeVar, overload

T = TypeVar("T", bound=type)

BUILT_IN: set[type] = set()
EXACT: set[type] = set()  # those whose systems see no subclass


@overload
def built_in(cls: T, /) -> T: ...
@overload
def built_in(*, subclasses: bool) -> Callable[[T], T]: ...
def built_in(cls: Any = None, /, *, subclasses: bool = False) -> Any:
    """Save files may hold it, as "carom.Name", and the inspector may read its properties.

    With `subclasses`, its systems treat a game's subclass as they do the class itself.
    """
    if cls is None:
        return lambda cls: _declare(cls, subclasses)
    return _declare(cls, subclasses)


def _declare(cls: type, subclasses: bool) -> type:
    BUILT_IN.add(cls)
    if not subclasses:
        EXACT.add(cls)
    return cls
