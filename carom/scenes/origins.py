"""Which call made a scene, so that a quick save can make it again."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ..engine.state.snapshot import setup_of

if TYPE_CHECKING:
    from ..world import World


class Origin(NamedTuple):
    function: str
    arguments: str  # the repr of the positional and the named ones


FIRST = Origin("", "")  # the first scene of a game that has no saveable one

BUILDERS: dict[str, Callable[..., "World"]] = {}  # all that a file can have called, by name


def saveable_scene(build: Callable[..., Any], name: str | None) -> Callable[..., Any]:
    """`build`, but its worlds remember the call, whatever lambda or partial made it."""
    known_as = name or build.__qualname__

    @functools.wraps(build)
    def remembering(*positional: Any, **named: Any) -> Any:
        origin = Origin(known_as, repr((positional, named)))
        world = build(*positional, **named)
        if hasattr(world, "_made_by"):
            world._made_by = (origin, setup_of(world))
        return world

    BUILDERS[known_as] = remembering
    return remembering


def origin_of(world: "World", *, first: bool) -> Origin | None:
    """A world that has been given other systems since, such as a menu's backdrop, has none."""
    if world._made_by and world._made_by[1] == setup_of(world):
        return world._made_by[0]
    return FIRST if first and not BUILDERS else None
