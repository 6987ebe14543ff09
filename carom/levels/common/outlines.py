"""Shapes as people draw them in an editor, made into shapes that collide."""

import math
from collections.abc import Callable, Iterable, Sequence

import shapely

from ...components.shapes import CompoundShape, ConvexShape
from ...components.shapes.shape import checked_outline
from ...engine.errors import LimitError, ShapeError
from ...engine.geometry.outline import as_polygon
from ...engine.vector import Vec2

_THINNEST = 1e-3  # pixels: anything thinner has no inside
_ELLIPSE_SIDES = 32
_MOST_TANGLED_POINTS = 200  # crossings grow as the square of this
_SLIP = 1  # pixels by which a shape drawn by hand may miss the edge of its tile
_MOST_OVERHANG = 16  # cells


def joined(parts: Sequence[ConvexShape]) -> ConvexShape | CompoundShape | None:
    if not parts:
        return None
    return parts[0] if len(parts) == 1 else CompoundShape(parts)


def centered(form: str, size: Vec2) -> ConvexShape | None:
    """A rectangle, an ellipse or a capsule about the origin. None if it has no area."""
    if min(size) < _THINNEST:
        return None
    if form == "capsule" or (form == "ellipse" and size.x == size.y):
        return ConvexShape.box(*size, radius=min(size) / 2)
    if form == "ellipse":
        rim = ConvexShape.regular(_ELLIPSE_SIDES, 0.5).points
        return ConvexShape.hull((x * size.x, y * size.y) for x, y in rim)
    return ConvexShape.box(*size)


def polygon(points: Sequence[Vec2]) -> list[ConvexShape]:
    """The convex parts of an outline, even one that crosses itself. Empty if it has no area."""
    if len(points) < 3:
        return []
    drawn = shapely.Polygon(checked_outline(points))
    if not drawn.is_valid and len(points) > _MOST_TANGLED_POINTS:
        raise LimitError(
            f"This outline of {len(points):,} points crosses itself. Untangle it, or use at most "
            f"{_MOST_TANGLED_POINTS} points."
        )
    filled = shapely.make_valid(drawn, method="structure", keep_collapsed=False)
    parts: list[ConvexShape] = []
    for region in shapely.get_parts(filled):
        if region.area > _THINNEST * region.length:
            rim = region.exterior.coords[:-1]
            try:
                parts.append(ConvexShape(rim))
            except (ShapeError, LimitError):
                parts += CompoundShape.from_outline(rim).parts
    return parts


def mapped(parts: Iterable[ConvexShape], move: Callable[[Vec2], Vec2]) -> tuple[ConvexShape, ...]:
    """The parts under an affine map. Round ones stay round unless it stretches them."""
    zero = move(Vec2(0.0, 0.0))
    across, up = (math.hypot(*(move(axis) - zero)) for axis in (Vec2(1.0, 0.0), Vec2(0.0, 1.0)))
    even = math.isclose(across, up)
    return tuple(
        ConvexShape.hull(map(move, part.points), part.radius * across)
        if even
        else ConvexShape.hull(map(move, as_polygon(list(part.points), part.radius)))
        for part in parts
    )


def by_cell(parts: Iterable[ConvexShape], cell: Vec2) -> dict[tuple[int, int], list[ConvexShape]]:
    """A tile's parts cut along the grid, in the units of each cell that they cover."""
    cells: dict[tuple[int, int], list[ConvexShape]] = {}
    for part in mapped(parts, lambda point: Vec2(point.x / cell.x, point.y / cell.y)):
        if all(part.radius <= value <= 1 - part.radius for xy in part.points for value in xy):
            cells.setdefault((0, 0), []).append(part)
            continue
        whole = shapely.Polygon(as_polygon(list(part.points), part.radius))
        left, bottom, right, top = whole.bounds
        for x in _covered(left, right, cell.x):
            for y in _covered(bottom, top, cell.y):
                piece = whole.intersection(shapely.box(x, y, x + 1, y + 1))
                if piece.area * cell.x * cell.y > _THINNEST:
                    corners = (shapely.get_coordinates(piece) - (x, y)).clip(0, 1)
                    cells.setdefault((x, y), []).append(ConvexShape.hull(corners))
    return cells


def _covered(low: float, high: float, pixels: float) -> range:
    if max(-low, high - 1) > _MOST_OVERHANG:
        raise LimitError(
            f"A tile's collision shape reaches more than {_MOST_OVERHANG} cells from its own. "
            "Place the tile as an object."
        )
    slip = min(_SLIP / pixels, (high - low) / 4)
    return range(math.floor(low + slip), math.ceil(high - slip))
