"""How carom's own classes, and a few of Python's, go into a save file.

Each comes back through its constructor, so a file gets the same checks as a game's code.
"""

import random
from collections import Counter, OrderedDict
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from .components.appearance import Lines, Text
from .components.shapes import Chain, CompoundShape, ConvexShape
from .components.shapes.shape import checked_points
from .components.tile_grid import TileGrid, TileType
from .components.tile_image import TileImage
from .components.tween import Tween
from .engine.colors import Color
from .engine.geometry.outline import SAME, size_of, twice_area
from .engine.graphics.picture import Picture
from .engine.limits import MAX_POINTS
from .engine.state.columns import require
from .engine.state.kinds import add_recipe, saveable
from .levels import Level, LevelObject
from .pairwise import Overlap, Separation
from .systems.contact_events import ContactBegan, ContactEnded
from .systems.grid_events import TileCrossing, TileHit
from .systems.joints import JointBroke
from .systems.overlap_events import OverlapBegan, OverlapEnded
from .systems.queries import Hit, Nearest
from .systems.timers import TimerFired, TweenEnded
from .systems.touches import Contact

__all__ = ["saveable"]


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


def _grid(**parts: Any) -> TileGrid:
    extras = {name: parts.pop(name) for name in list(parts) if not hasattr(TileGrid, name)}
    require(all(name[0] != "_" for name in extras), "a grid's options")
    grid = TileGrid(**parts)
    vars(grid).update(extras)  # whatever the game has put on it
    return grid


def _lines_parts(lines: Lines) -> dict[str, Any]:
    return vars(lines) | {"points": np.array(lines.points)}


def _tile_type(*, image: Any = None, **parts: Any) -> TileType:
    require(isinstance(image, TileImage | None), "a tile's image is no TileImage")
    return TileType(image=image, **parts)


def _tile_image(picture: Any, frames: Any = (), **parts: Any) -> TileImage:
    """A string in a picture's place would be opened as a file."""
    pictures = [picture, *(each for each, _ in frames)]
    require([isinstance(each, Picture) for each in pictures], "a picture has no pixels")
    return TileImage(picture, frames=frames, **parts)


def _picture(size: Any, pixels: Any) -> Picture:
    width, height = size
    require((type(width), type(height), type(pixels)) == (int, int, bytes), "a picture")
    return Picture((width, height), pixels)


def _generator(state: Any) -> random.Random:
    generator = random.Random()
    generator.setstate(state)
    return generator


add_recipe(ConvexShape, "points radius", _convex_shape)
add_recipe(CompoundShape, "parts")
add_recipe(Chain, "points closed")
add_recipe(TileGrid, _grid_parts, _grid)
add_recipe(TileType, vars, _tile_type)
add_recipe(TileImage, vars, _tile_image)
add_recipe(Picture, "size pixels", _picture)
add_recipe(Lines, _lines_parts)
add_recipe(Text, vars)
add_recipe(Tween, Tween._saved, Tween._loaded)

for _kind in (
    *(ContactBegan, ContactEnded, OverlapBegan, OverlapEnded, TileCrossing, TileHit, JointBroke),
    *(Color, Contact, Hit, Nearest, Overlap, Separation, Level, LevelObject),
    *(TimerFired, TweenEnded),
):
    saveable(_kind)

add_recipe(complex, "real imag", name="python.complex")
add_recipe(Fraction, "numerator denominator", name="python.Fraction")
add_recipe(
    range, "start stop step", lambda start, stop, step: range(start, stop, step), "python.range"
)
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
