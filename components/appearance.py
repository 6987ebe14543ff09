"""How entities look. RenderSystem draws these, lower layers first."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Generic, Literal, Self, TypeAlias, TypeVar, get_args, overload

from ..engine import checks, colors
from ..engine.colors import Color, ColorField, ColorLike
from ..engine.ecs.component import Component
from ..engine.ecs.fields import Choice, Integer, Number, field
from ..engine.errors import BadTypeError, LimitError
from ..engine.jit import Rows
from ..engine.vector import VectorLike
from .shapes import SHAPES
from .transform import Transform

Read = TypeVar("Read")
Written = TypeVar("Written")

Anchor: TypeAlias = Literal[
    "top-left", "top", "top-right",
    "left", "center", "right",
    "bottom-left", "bottom", "bottom-right",
]  # fmt: skip


MAX_LAYER = 2**31 - 1
MAX_WIDTH = 1000  # pixels
MAX_TEXT_SIZE = 300  # points
MAX_TEXT_LENGTH = 10_000  # characters


class Fill(Component):
    """Paints the inside of the entity's shape."""

    color: ColorField
    layer: Integer = field(default=0, low=-MAX_LAYER, high=MAX_LAYER, kw_only=True)

    _needs = ((Transform,), SHAPES)


class Outline(Component):
    """Paints a band just inside the edge of the entity's shape, `width` pixels at any zoom.

    On a Chain, which has no inside, it is a line along the links.
    """

    color: ColorField
    width: Number = field(default=1.5, low=0, high=MAX_WIDTH)
    layer: Integer = field(default=0, low=-MAX_LAYER, high=MAX_LAYER, kw_only=True)

    _needs = ((Transform,), SHAPES)


class _Counted:
    """Counts the writes to all objects of a class, so that drawing can tell when none changed."""

    _writes: ClassVar[int] = 0


class _Checked(Generic[Read, Written]):
    """An attribute of a plain object that every write passes through `check(label, value)`."""

    def __init__(self, check: Callable[[str, Any], Read]) -> None:
        self.check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.label = name, f"{owner.__name__}.{name}"

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> Read: ...
    def __get__(self, instance: object, owner: type) -> Any:
        return self if instance is None else vars(instance)[self.name]

    def __set__(self, instance: _Counted, value: Written) -> None:
        vars(instance)[self.name] = self.check(self.label, value)
        type(instance)._writes += 1


def _layer(label: str, value: Any) -> int:
    return checks.integer(label, value, -MAX_LAYER, MAX_LAYER)


def _points(label: str, value: Any) -> Rows:
    points = checks.points(label, value)
    points.flags.writeable = False  # an edit in place would go unchecked
    return points


def _text(label: str, value: Any) -> str:
    if not isinstance(value, str):
        raise BadTypeError(f"{label} must be a string, not {value!r:.80}. Use str() or f'...'.")
    if len(value) > MAX_TEXT_LENGTH:
        raise LimitError(f"{label} has at most {MAX_TEXT_LENGTH:,} characters, not {len(value):,}.")
    return value


def _anchor(label: str, value: Any) -> Anchor | None:
    if value is None:
        return None
    choice: Choice[Anchor] = Choice(among=get_args(Anchor))
    choice.label = label
    anchor: Anchor = choice.decode(tuple(choice.encode(value)))
    return anchor


def fractions(anchor: Anchor | None) -> tuple[float, float]:
    """How far across and up a rectangle `anchor` is."""
    name = anchor or "center"
    return (
        0 if "left" in name else 1 if "right" in name else 0.5,
        0 if "bottom" in name else 1 if "top" in name else 0.5,
    )


class Lines(_Counted):
    """A line through `points`, `width` pixels wide at any zoom. Assign new points at any time.

    The points follow the entity's Transform, and are world coordinates if it has none.
    """

    points = _Checked[Rows, Iterable[VectorLike]](_points)
    color = _Checked[Color, ColorLike](colors.color)
    width = _Checked[float, float](lambda label, value: checks.number(label, value, 0, MAX_WIDTH))
    closed = _Checked[bool, bool](checks.flag)
    layer = _Checked[int, int](_layer)

    def __init__(
        self,
        points: Iterable[VectorLike],
        color: ColorLike = "white",
        width: float = 2,
        *,
        closed: bool = False,
        layer: int = 0,
    ) -> None:
        self.points, self.color, self.width = points, color, width
        self.closed, self.layer = closed, layer

    def __repr__(self) -> str:
        return f"Lines(<{len(self.points)} points>, {self.color}, width={self.width})"


class Text(_Counted):
    """Upright text of `size` points at any zoom. "\\n" starts a new line.

    Its `anchor`, by default its centre, sits at the entity's position. With `screen="top-left"`
    or the like it is pinned to the window instead, on a backing panel, and needs no Transform.
    """

    text = _Checked[str, str](_text)
    color = _Checked[Color, ColorLike](colors.color)
    size = _Checked[float, float](
        lambda label, value: checks.number(label, value, 1, MAX_TEXT_SIZE)
    )
    anchor = _Checked[Anchor | None, Anchor | None](_anchor)
    screen = _Checked[Anchor | None, Anchor | None](_anchor)
    layer = _Checked[int, int](_layer)

    def __init__(
        self,
        text: str,
        color: ColorLike = "white",
        size: float = 14,
        *,
        anchor: Anchor | None = None,
        screen: Anchor | None = None,
        layer: int = 0,
    ) -> None:
        self.text, self.color, self.size = text, color, size
        self.anchor, self.screen, self.layer = anchor, screen, layer

    def __repr__(self) -> str:
        return f"Text({self.text!r}, {self.color}, size={self.size}, screen={self.screen!r})"
