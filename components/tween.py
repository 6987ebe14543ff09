"""A field that changes smoothly. TimerSystem moves it."""

import dataclasses
import inspect
import math
import numbers
from collections.abc import Sized
from functools import lru_cache
from typing import Any, Self

from ..engine import checks, colors
from ..engine.colors import Color, ColorField
from ..engine.easing import CURVES, Ease
from ..engine.ecs.component import Component
from ..engine.ecs.fields import Choice, Field, Flag, Integer, Reference
from ..engine.errors import BadTypeError, BadValueError, suggest
from ..engine.limits import MIN_SCALE
from ..engine.state.columns import require
from ..engine.state.kinds import is_built_in
from ..engine.vector import Vec2
from .timer import MAX_SECONDS
from .transform import Scale

Parts = tuple[float, ...]  # one for a number, two for a pair, four for a colour
_SORTS = {1: "a number", 2: "a pair", 4: "a colour"}
_SAVED = ("kind", "field", "to", "start", "elapsed", "seconds", "ease", "yoyo", "target")
_HUGE = 1e300  # the gap between two values, and an overshoot of it, stay finite


class Tween:
    """Moves a number, pair or colour of the entity's `kind` component `to` a value in `seconds`.

        Tween(Transform, "scale", 2, 0.3, ease="out_back")

    It begins after `delay` seconds, from the value then. A `start` is set at once, and shows
    throughout the delay. With `yoyo` it comes back, in as long again. It plays `times` times,
    which may be `math.inf`, and is then removed with a TweenEnded. To run several on one entity,
    spawn each with it as `target`.
    """

    _is_new = False  # whether it has a `start` that is yet to be set

    def __init__(
        self,
        kind: type,
        field: str,
        to: Any,
        seconds: float,
        *,
        ease: Ease = "in_out",
        start: Any = None,
        delay: float = 0,
        yoyo: bool = False,
        times: float = 1,
        target: int | None = None,
    ) -> None:
        column = _checked_field(kind, field)
        self._kind, self._field = kind.__qualname__, field
        self._to = _parts("Tween's `to`", to, column)
        self._start = None if start is None else self._like_to("Tween's `start`", start, column)
        self._elapsed = -checks.number("Tween's `delay`", delay, 0, MAX_SECONDS)
        self._schedule(seconds, ease, yoyo, times, target)
        self._is_new = start is not None

    def _schedule(
        self, seconds: float, ease: Ease, yoyo: bool, times: float, target: int | None
    ) -> None:
        if not isinstance(ease, str) or ease not in CURVES:
            raise BadValueError(f"No ease is named {ease!r}. {suggest(ease, CURVES)}")
        self._ease = ease
        self._seconds = checks.number("Tween's `seconds`", seconds, 0, MAX_SECONDS)
        self._yoyo = checks.flag("Tween's `yoyo`", yoyo)
        endless = isinstance(times, float) and times == math.inf
        self._times = None if endless else checks.integer("Tween's `times`", times, 1, 10**9)
        if endless and self._seconds < 1e-6:
            raise BadValueError(f"An endless Tween cannot take {seconds} seconds. Give it longer.")
        self._target = None if target is None else checks.integer("Tween's `target`", target, 1)

    def __repr__(self) -> str:
        return f"Tween({self._kind}, {self._field!r}, {_value(self._to)}, {self._seconds})"

    def _saved(self) -> dict[str, Any]:
        parts = {name: getattr(self, f"_{name}") for name in _SAVED}
        return parts | {"times": self._times or math.inf}

    @classmethod
    def _loaded(cls, kind: Any, field: Any, to: Any, start: Any, elapsed: Any, **rest: Any) -> Self:
        """The constructor wants a class, and a file has only its name."""
        ends = [to] if start is None else [to, start]
        require(type(kind) is type(field) is str, "what a Tween changes")
        require(len(to) in _SORTS and len(ends[-1]) == len(to), "a Tween's values")
        require(all(abs(part) <= _HUGE for end in ends for part in end), "a Tween's values")
        tween = cls.__new__(cls)
        tween._kind, tween._field = kind, field
        tween._to, tween._start = tuple(to), start and tuple(start)
        tween._elapsed = checks.number("A Tween's time", elapsed, -MAX_SECONDS, 1e30)
        tween._schedule(**rest)
        return tween

    def _show_start(self, component: object) -> None:
        if self._start is not None and hasattr(component, self._field):
            column = _column(type(component), self._field)
            setattr(component, self._field, _value(_within(self._start, column)))

    def _advance(self, component: object, dt: float, slack: float) -> bool:
        """Write the value for `dt` later. True once it is the last."""
        elapsed = self._elapsed + dt
        if elapsed <= slack:
            self._elapsed = elapsed
            return False
        column = _column(type(component), self._field)
        if self._elapsed <= slack or self._start is None:
            now = self._read(component)
            self._start = self._start or self._like_to(self._label, now, column)
        legs = (2 if self._yoyo else 1) * (self._times or math.inf)
        over = self._times is not None and elapsed + slack >= legs * self._seconds
        if over:
            parts = self._start if self._yoyo else self._to
        else:
            leg, along = divmod(elapsed / self._seconds, 1)
            along = 1 - along if self._yoyo and leg % 2 else along
            parts = _between(self._start, self._to, CURVES[self._ease](along))
        setattr(component, self._field, _value(_within(parts, column)))
        self._elapsed = elapsed
        return over

    @property
    def _label(self) -> str:
        return f"{self._kind}.{self._field}"

    def _read(self, component: object) -> Any:
        if not hasattr(component, self._field):
            raise _no_field(type(component), self._field, dir(component))
        return getattr(component, self._field)

    def _like_to(self, label: str, value: Any, column: Field[Any, Any] | None) -> Parts:
        parts = _parts(label, value, column)
        if len(parts) != len(self._to):
            raise BadTypeError(
                f"{label} is {_SORTS[len(parts)]}, but the Tween's `to` is {_SORTS[len(self._to)]}."
            )
        return parts


def _column(kind: type, name: str) -> Field[Any, Any] | None:
    return kind._fields.get(name) if issubclass(kind, Component) else None


def _checked_field(kind: type, name: str) -> Field[Any, Any] | None:
    """A plain object's attributes are only known once there is one to look at."""
    if not isinstance(kind, type) or not isinstance(name, str):
        raise BadTypeError(
            "A Tween takes a type of component and the name of a field, as in "
            f"Tween(Transform, 'angle', 3, 0.5), not {kind!r:.60} and {name!r:.60}."
        )
    column = _column(kind, name)
    if column is None and issubclass(kind, Component):
        settable = [each for each in dir(kind) if getattr(getattr(kind, each), "fset", None)]
        if name not in settable:
            raise _no_field(kind, name, [*kind._fields, *settable])
    elif column is None and (names := _attributes(kind)) and name not in names:
        raise _no_field(kind, name, sorted(names))
    if isinstance(column, Flag | Choice | Reference):
        raise BadTypeError(f"{column.label} has no values in between. Set it when a Timer fires.")
    return column


@lru_cache(256)
def _attributes(kind: type) -> frozenset[str]:
    """Of one of carom's classes, or a dataclass with no code to add more. Otherwise none."""
    if is_built_in(kind):
        return frozenset([*dir(kind), *inspect.signature(kind).parameters])
    if dataclasses.is_dataclass(kind) and not hasattr(kind, "__post_init__"):
        return frozenset([*dir(kind), *(each.name for each in dataclasses.fields(kind))])
    return frozenset()


def _no_field(kind: type, name: str, names: list[str]) -> BadValueError:
    public = [each for each in names if not each.startswith("_")]
    return BadValueError(f"{kind.__name__} has no field {name!r} to tween. {suggest(name, public)}")


def _parts(label: str, value: Any, column: Field[Any, Any] | None) -> Parts:
    if isinstance(column, Scale):  # which may start or end at 0, unlike the field itself
        pair = (value, value) if isinstance(value, numbers.Real) else value
        return tuple(checks.vector(label, pair, column.low, column.high))
    if column is not None:
        value = column.decode(tuple(column.encode(value)))
    if isinstance(value, str) or (isinstance(value, Sized) and len(value) in (3, 4)):
        return tuple(colors.color(label, value))
    if isinstance(value, Sized):
        return tuple(checks.vector(label, value, -_HUGE, _HUGE))
    return (checks.number(label, value, -_HUGE, _HUGE),)


def _between(start: Parts, end: Parts, along: float) -> Parts:
    if len(start) == 4:  # an invisible end has no hue, so a fade does not pass through black
        start = start if start[3] else (*end[:3], 0)
        end = end if end[3] else (*start[:3], 0)
    return tuple([a + (b - a) * along for a, b in zip(start, end, strict=True)])


def _within(parts: Parts, column: Field[Any, Any] | None) -> Parts:
    """The nearest that the field can hold: some eases overshoot."""
    if column is None or isinstance(column, ColorField):
        return parts
    low, high = column.low, column.high
    if isinstance(column, Scale) and min(map(abs, parts)) < MIN_SCALE:
        parts = tuple(math.copysign(max(abs(part), MIN_SCALE), part) for part in parts)
    elif isinstance(column, Integer):
        parts = tuple(map(round, parts))
    if low <= min(parts) and max(parts) <= high:
        return parts
    return tuple(min(max(part, low), high) for part in parts)


def _value(parts: Parts) -> float | Vec2 | Color:
    if len(parts) == 4:
        return Color(*[0 if part < 0 else 255 if part > 255 else round(part) for part in parts])
    return Vec2(*parts) if len(parts) == 2 else parts[0]
