"""Lines to stand on."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from ...engine import checks
from ...engine.built_in import built_in
from ...engine.errors import ShapeError
from ...engine.geometry import outline
from ...engine.geometry.store import Template, make_template
from ...engine.state.registry import add_recipe
from ...engine.vector import Vec2, VectorLike
from .convex import ConvexShape, from_core
from .shape import SMALLEST, Shape, checked_outline


@built_in
class Chain(Shape):
    """A line through up to 10,000 points, for terrain. Bodies slide over its joins unhindered.

    It is solid from both sides and has no area, even when `closed` joins its last point to its
    first. So its body may be static or kinematic, but not dynamic. Repeated points are dropped.
    """

    def __init__(self, points: Iterable[VectorLike], *, closed: bool = False) -> None:
        self._closed = checks.flag("closed", closed)
        given = checked_outline(points)
        tolerance = max(SMALLEST, outline.SAME * outline.size_of(given))
        kept = [given[index] for index in outline.distinct(given, tolerance, closed=self._closed)]
        if len(kept) < 2 + self._closed:
            kind, least = ("A closed", "three") if closed else ("An open", "two")
            raise ShapeError(
                f"{kind} Chain needs at least {least} different points, not "
                f"{[tuple(point) for point in kept]}."
            )
        self._points = tuple(kept)

    @property
    def points(self) -> tuple[Vec2, ...]:
        """The points in order, without repeats."""
        return self._points

    @property
    def closed(self) -> bool:
        """Whether the last point is joined to the first."""
        return self._closed

    @property
    def parts(self) -> tuple[ConvexShape, ...]:
        """The links, in order: each has two points and no radius."""
        return tuple(from_core(link[:2]) for link in self._links())

    def _links(self) -> list[list[Vec2]]:
        """Each link's ends, then the vertex beyond each. A free end doubles back on the link."""
        points = self._points
        before, after = (points[-1:], points[:2]) if self._closed else (points[1:2], points[-2:-1])
        line = before + points + after
        return [[line[i], line[i + 1], line[i - 1], line[i + 2]] for i in range(1, len(line) - 2)]

    @cached_property
    def _moments(self) -> outline.Moments:
        return outline.wire_moments([(start, end) for start, end, _, _ in self._links()])

    @cached_property
    def _plain(self) -> Template:
        return make_template([(link, 0.0) for link in self._links()], self._moments, linked=True)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Chain):
            return NotImplemented
        return self._closed == other._closed and self._points == other._points

    def __hash__(self) -> int:
        return hash((self._points, self._closed))

    def __repr__(self) -> str:
        return f"Chain({[tuple(point) for point in self._points]}, closed={self._closed})"


add_recipe(Chain, "points closed")
