"""How carom's own classes, and a few of Python's, go into a save file.

Each comes back through its constructor, so a file gets the same checks as a game's code.
"""

import inspect
import random
from collections import Counter, OrderedDict
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar, overload

import numpy as np

from .components.animation import Animation
from .components.appearance import Lines, Text
from .components.shapes import Chain, CompoundShape, ConvexShape
from .components.shapes.shape import checked_points
from .components.sprite import Sprite
from .components.tiles.grid import TileGrid, TileType
from .components.tiles.image import TileImage
from .components.tween import Tween
from .engine import checks
from .engine.assets.picture import Picture
from .engine.assets.sound import PlayedSound
from .engine.colors import Color
from .engine.errors import BadTypeError
from .engine.geometry.outline import SAME, size_of, twice_area
from .engine.limits import MAX_POINTS
from .engine.state.columns import require
from .engine.state.registry import add_recipe, declare
from .levels import Level, LevelObject
from .scenes.origins import saveable_scene
from .systems.animation import AnimationEnded
from .systems.collision.overlaps import OverlapBegan, OverlapEnded
from .systems.collision.pairwise import Overlap, Separation
from .systems.collision.queries import Hit, Nearest
from .systems.collision.rays import RayHits
from .systems.physics.contacts import Contact
from .systems.physics.events import ContactBegan, ContactEnded
from .systems.physics.joints import JointBroke
from .systems.projectiles.events import ShapeHit, TileCrossing, TileHit
from .systems.timers.system import TimerFired, TweenEnded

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


def _convex_shape(points: Any, radius: Any) -> ConvexShape:
    """The corners stay just as they were: the constructor might drop some, or start at another."""
    core = checked_points(points)
    require(len(core) <= MAX_POINTS and len(set(core)) == len(core), "a shape's corners")
    shape = ConvexShape._of_core(core)
    if radius != 0:
        shape._radius = ConvexShape.circle(radius).radius
    if len(core) > 2:
        corners = zip(core, core[1:] + core[:1], core[2:] + core[:2], strict=True)
        least = -SAME * size_of(core) ** 2  # a part of an outline may have a straight corner
        convex = all((b - a).cross(c - b) >= least for a, b, c in corners)
        require(convex and twice_area(core) > 0, "a shape is not convex")
    else:
        require(radius or len(core) == 2, "a shape has no size")
    return shape


def _grid_parts(grid: TileGrid) -> dict[str, Any]:
    options = {name: value for name, value in vars(grid).items() if name[0] != "_"}
    return options | {"tiles": grid._frozen_tiles(), "types": dict(sorted(grid.types.items()))}


def _check_pictures(pictures: Any) -> None:
    """A string in a picture's place would be opened as a file."""
    require([isinstance(each, Picture) for each in pictures], "a picture has no pixels")


def _sprite(**parts: Any) -> Any:
    _check_pictures([parts["image"]])
    return Sprite(**parts)


def _animation_parts(animation: Animation) -> dict[str, Any]:
    parts = dict(vars(animation))
    parts["played"] = parts.pop("_played")
    return parts


def _animation(played: Any, **parts: Any) -> Any:
    _check_pictures(parts["frames"])
    animation = Animation(**parts)
    animation._played = checks.number("An Animation's place", played, -0.5, 1e9)
    return animation


def _lines_parts(lines: Lines) -> dict[str, Any]:
    return vars(lines) | {"points": np.array(lines.points)}


def _tile_image(picture: Any, frames: Any = (), **parts: Any) -> TileImage:
    _check_pictures([picture, *(each for each, _ in frames)])
    return TileImage(picture, frames=frames, **parts)


def _picture(size: Any, pixels: Any) -> Picture:
    width, height = size
    require((type(width), type(height), type(pixels)) == (int, int, bytes), "a picture")
    return Picture((width, height), pixels)


def _range(start: Any, stop: Any, step: Any) -> range:
    return range(start, stop, step)


def _generator(state: Any) -> random.Random:
    generator = random.Random()
    generator.setstate(state)
    return generator


add_recipe(ConvexShape, "points radius", _convex_shape)
add_recipe(CompoundShape, "parts")
add_recipe(Chain, "points closed")
add_recipe(TileGrid, _grid_parts)
add_recipe(TileType, vars)
add_recipe(TileImage, vars, _tile_image)
add_recipe(Picture, "size pixels", _picture)
add_recipe(Lines, _lines_parts)
add_recipe(Text, vars)
add_recipe(Sprite, vars, _sprite)
add_recipe(Animation, _animation_parts, _animation)
add_recipe(Tween, Tween._saved, Tween._loaded)

for _kind in (
    *(ContactBegan, ContactEnded, OverlapBegan, OverlapEnded, TileCrossing, TileHit, JointBroke),
    *(ShapeHit, PlayedSound, AnimationEnded, TimerFired, TweenEnded),
    *(Color, Contact, Hit, Nearest, RayHits, Overlap, Separation, Level, LevelObject),
):
    saveable(_kind)

add_recipe(complex, "real imag", name="python.complex")
add_recipe(Fraction, "numerator denominator", name="python.Fraction")
add_recipe(range, "start stop step", _range, "python.range")
add_recipe(
    Counter,
    lambda counts: {"items": dict(counts)},
    lambda items: Counter(dict(items.items())),
    "python.Counter",
)
add_recipe(
    OrderedDict,
    lambda held: {"items": dict(held)},
    lambda items: OrderedDict(items.items()),
    "python.OrderedDict",
)
add_recipe(
    type(Path()), lambda path: {"text": path.as_posix()}, lambda text: Path(text), "python.Path"
)
add_recipe(
    random.Random, lambda generator: {"state": generator.getstate()}, _generator, "python.Random"
)
