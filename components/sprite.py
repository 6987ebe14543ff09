"""Pictures on entities."""

from __future__ import annotations

import copy
import numbers
from functools import lru_cache
from typing import Any, Self

from ..engine import checks, colors
from ..engine.assets.picture import Picture, PictureLike, check_pictures, cut, trimmed
from ..engine.assets.silhouette import silhouette
from ..engine.built_in import built_in
from ..engine.colors import Color, ColorLike
from ..engine.ecs.attributes import Checked, Tracked
from ..engine.errors import BadValueError, LimitError, ShapeError
from ..engine.limits import MAX_COORDINATE
from ..engine.state.registry import add_recipe
from ..engine.vector import Vec2, VectorLike
from .appearance import Anchor, checked_anchor, checked_layer, fractions
from .shapes import CompoundShape, ConvexShape
from .shapes.convex import from_core
from .shapes.shape import SMALLEST

MAX_FRAMES = 10_000  # of one sheet
_FURTHEST_ANCHOR = 1000  # widths or heights of the picture


def _size(label: str, value: Any) -> Vec2 | float | None:
    if value is None:
        return None
    if isinstance(value, numbers.Real):
        return checks.number(label, value, SMALLEST, MAX_COORDINATE)
    return checks.vector(label, value, SMALLEST)


def _pivot(label: str, value: Any) -> Anchor | Vec2 | None:
    if value is None or isinstance(value, str):
        return checked_anchor(label, value)
    return checks.vector(label, value, -_FURTHEST_ANCHOR, _FURTHEST_ANCHOR)


@lru_cache(maxsize=256)
def _cores(
    picture: Picture, anchor: tuple[float, float], extent: tuple[float, float], convex: bool
) -> list[tuple[Vec2, ...]]:
    """The corners of each convex part of a picture's shape."""
    make = ConvexShape.hull if convex else CompoundShape.from_outline
    islands = [make((points - anchor) * extent) for points in silhouette(picture, convex=convex)]
    return [part.points for island in islands for part in island.parts]


@built_in
class Sprite(Tracked):
    """A picture that follows the entity's Transform. Any attribute can be set at any time.

    `image` is a path, a ":resources:" name, a PIL image, an arcade Texture or a frame from
    `sprite_sheet`. `size` is (width, height) in units, or just the height; by default a pixel is
    one unit. `anchor` is the point that sits at the entity's position, and that flips mirror
    about: a name such as "bottom", or fractions from (0, 0) at the lower left to (1, 1); by
    default the centre. Enlarged pixels stay crisp unless `smooth`.

    With `screen="top-left"` or the like it is pinned to the window, and anchored by that same
    point. Units are then window pixels, and a Transform, if there is one, is an offset.
    """

    image = Checked[Picture, PictureLike](lambda _, value: Picture.of(value))
    size = Checked[Vec2 | float | None, VectorLike | float | None](_size)
    tint = Checked[Color, ColorLike](colors.color)
    """Multiplies the picture's colours. Its alpha is the opacity."""
    flip_x = Checked[bool, bool](checks.flag)
    """Mirrors it left to right."""
    flip_y = Checked[bool, bool](checks.flag)
    """Mirrors it top to bottom."""
    anchor = Checked[Anchor | Vec2 | None, Anchor | VectorLike | None](_pivot)
    screen = Checked[Anchor | None, Anchor | None](checked_anchor)
    layer = Checked[int, int](checked_layer)
    """Higher layers are drawn over lower ones."""
    smooth = Checked[bool, bool](checks.flag)
    trim = Checked[bool, bool](checks.flag)
    """Cuts off the image's transparent margins, so that `size` and `anchor` are of what shows."""

    def __init__(
        self,
        image: PictureLike,
        size: VectorLike | float | None = None,
        *,
        tint: ColorLike = "white",
        flip_x: bool = False,
        flip_y: bool = False,
        anchor: Anchor | VectorLike | None = None,
        screen: Anchor | None = None,
        layer: int = 0,
        smooth: bool = False,
        trim: bool = False,
    ) -> None:
        self.image, self.size, self.tint = image, size, tint
        self.flip_x, self.flip_y, self.anchor = flip_x, flip_y, anchor
        self.screen, self.layer, self.smooth, self.trim = screen, layer, smooth, trim

    def convex_shape(self) -> ConvexShape:
        """The shape that wraps the opaque pixels, at the present size, anchor and flips."""
        return self._parts(convex=True)[0]

    def concave_shape(self) -> CompoundShape:
        """The shape that follows the opaque pixels, holes filled, placed like `convex_shape`."""
        return CompoundShape(self._parts(convex=False))

    def _parts(self, *, convex: bool) -> list[ConvexShape]:
        """New objects each time: what entities share is state, so no cache may decide it."""
        cores = _cores(shown_picture(self), anchor_of(self), extent_of(self), convex)
        if not cores:
            raise ShapeError(
                f"{self!r} has no pixel that is at least half opaque, and so no outline. "
                "Use ConvexShape.box."
            )
        return [from_core(core) for core in cores]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return copy.copy(self)  # every attribute is immutable

    def __repr__(self) -> str:
        width, height = self.image.size
        return f"Sprite(<{width} x {height} pixels>, size={self.size}, layer={self.layer})"


def shown_picture(sprite: Sprite) -> Picture:
    return trimmed(sprite.image) if sprite.trim else sprite.image


def anchor_of(sprite: Sprite) -> tuple[float, float]:
    """As fractions of the picture."""
    anchor = sprite.anchor
    return anchor if isinstance(anchor, Vec2) else fractions(anchor or sprite.screen)


def extent_of(sprite: Sprite) -> tuple[float, float]:
    """Width and height in units, negative where flipped."""
    size, (across, up) = sprite.size, shown_picture(sprite).size
    width, height = (size * across / up, size) if isinstance(size, float) else size or (across, up)
    return -width if sprite.flip_x else width, -height if sprite.flip_y else height


def _loaded(**parts: Any) -> Sprite:
    check_pictures([parts["image"]])
    return Sprite(**parts)


add_recipe(Sprite, vars, _loaded)


def sprite_sheet(
    image: PictureLike, frame_size: tuple[int, int], *, margin: int = 0, spacing: int = 0
) -> list[Picture]:
    """Cut an image into frames of (width, height) pixels, in reading order.

    `margin` is the pixels around the edge of the sheet, and `spacing` those between frames.
    """
    sheet = Picture.of(image)
    across, up = sheet.size
    checks.vector("frame_size", frame_size)
    width, height = (checks.integer("Each side of frame_size", side, 1) for side in frame_size)
    margin, spacing = checks.integer("margin", margin, 0), checks.integer("spacing", spacing, 0)
    lefts = range(margin, across - width + 1, width + spacing)
    tops = range(margin, up - height + 1, height + spacing)
    if not lefts or not tops:
        raise BadValueError(
            f"No frame of {width} x {height} pixels fits in a sheet of {across} x "
            f"{up} with a margin of {margin}. Give the size of one frame."
        )
    if (count := len(lefts) * len(tops)) > MAX_FRAMES:
        raise LimitError(
            f"A sheet has at most {MAX_FRAMES:,} frames, not {count:,}. frame_size is the size "
            "of one frame in pixels, not the number of columns and rows."
        )
    return cut(sheet, [(x, y) for y in tops for x in lefts], (width, height))
