"""The decorator that lets a game's own classes and scenes into save files."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, overload

from .engine.errors import BadTypeError
from .engine.state.registry import declare
from .scenes.origins import saveable_scene

C = TypeVar("C", bound=Callable[..., Any])


@overload
def saveable(kind: C, /) -> C: ...
@overload
def saveable(*, name: str) -> Callable[[C], C]: ...
def saveable(kind: Any = None, /, *, name: str | None = None) -> Any:
    """Let `World.save` store a dataclass, plain class, named tuple or enum of the game's.

    On a function that makes a scene, it marks the play: what `run` saves, loads and rewinds.
    Files know either by its name, without its module. Give a `name` to tell two apart, or to keep
    loading old files after renaming one.
    """
    if not isinstance(name, str | None):
        raise BadTypeError(f"saveable's name must be a string, not {name!r:.80}.")
    if kind is None:
        return lambda kind: saveable(kind, name=name)  # type: ignore[call-overload]
    if inspect.isfunction(kind):
        return saveable_scene(kind, name)
    declare(kind, name)
    return kind
