"""What loading a level gives back."""

from dataclasses import dataclass, field
from typing import Any

from PIL.Image import Image

from ..components.shapes import Chain, CompoundShape, ConvexShape
from ..components.tile_grid import TileGrid
from ..components.transform import Transform
from ..engine.colors import Color
from ..engine.errors import NotFoundError, suggest
from ..engine.vector import Vec2


@dataclass(eq=False, kw_only=True)
class LevelObject:
    """A Tiled object or an LDtk entity: `world.spawn(thing.transform, thing.shape, ...)`.

    `position` is its centre, or the origin of a polygon or polyline, whose `points` are in the
    world. A point has no shape. A tile object has a `picture`, and a `grid` that draws it on an
    entity with its transform. `entity` is what was spawned for it, if anything.
    """

    id: int | str
    name: str
    kind: str
    position: Vec2
    angle: float
    size: Vec2
    shape: ConvexShape | CompoundShape | Chain | None = field(repr=False)
    points: tuple[Vec2, ...] = field(repr=False)
    properties: dict[str, Any] = field(repr=False)
    layer_name: str
    layer: int = field(repr=False)
    visible: bool = field(repr=False)
    text: str | None = field(repr=False)
    grid: TileGrid | None = field(default=None, repr=False)
    entity: int | None = None

    @property
    def transform(self) -> Transform:
        """A new Transform that puts `shape` where it was drawn."""
        return Transform(self.position, self.angle)

    @property
    def picture(self) -> Image | None:
        """A copy of its tile's picture, flipped as it was placed."""
        image = self.grid.type_of(1).image if self.grid else None
        return image.picture.image() if image else None


@dataclass(eq=False, kw_only=True)
class Level:
    """A loaded level. `grids` are its entities with a TileGrid, back to front.

    `bounds` are its lower left and upper right corners. `others` gives, for each other level of
    an LDtk project, the `position` at which it joins this one.
    """

    name: str
    grids: list[int]
    objects: list[LevelObject] = field(repr=False)
    properties: dict[str, Any] = field(repr=False)
    bounds: tuple[Vec2, Vec2]
    background: Color | None
    others: dict[str, Vec2] = field(repr=False)
    entities: list[int] = field(default_factory=list, repr=False)
    _layers: dict[str, int] = field(default_factory=dict, repr=False)

    @property
    def size(self) -> Vec2:
        return self.bounds[1] - self.bounds[0]

    def grid(self, name: str) -> int:
        """The entity of a tile or image layer, by "name" or "group/name"."""
        if name not in self._layers:
            raise NotFoundError(f"No tile layer is named {name!r}. {suggest(name, self._layers)}")
        return self._layers[name]

    def object(self, name: str) -> LevelObject:
        """The first object with this name, or else the first of this class."""
        named = {each.kind: each for each in reversed(self.objects)}
        named |= {each.name: each for each in reversed(self.objects)}
        if name not in named:
            raise NotFoundError(f"No object is named {name!r}. {suggest(name, named)}")
        return named[name]
