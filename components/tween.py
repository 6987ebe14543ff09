"""A field that changes smoothly. TimerSystem moves it."""

import math
from typing import Any, Self

from ..engine import checks
from ..engine.ecs.fields import Field
from ..engine.errors import BadTypeError, BadValueError, suggest
from ..engine.math.easing import CURVES, Ease
from ..engine.state.columns import require
from .timer import MAX_SECONDS
from .tween_values import (
    HUGE,
    SORTS,
    Parts,
    between,
    checked_field,
    column_of,
    parts_of,
    read_field,
    value_of,
    write_field,
)

_SAVED = ("kind", "field", "to", "start", "elapsed", "seconds", "ease", "yoyo", "target")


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
        column = checked_field(kind, field)
        self._kind, self._field = kind.__qualname__, field
        self._to = parts_of("Tween's `to`", to, column)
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
        return f"Tween({self._kind}, {self._field!r}, {value_of(self._to)}, {self._seconds})"

    def _saved(self) -> dict[str, Any]:
        parts = {name: getattr(self, f"_{name}") for name in _SAVED}
        return parts | {"times": self._times or math.inf}

    @classmethod
    def _loaded(cls, kind: Any, field: Any, to: Any, start: Any, elapsed: Any, **rest: Any) -> Self:
        """The constructor wants a class, and a file has only its name."""
        ends = [to] if start is None else [to, start]
        require(type(kind) is type(field) is str, "what a Tween changes")
        require(len(to) in SORTS and len(ends[-1]) == len(to), "a Tween's values")
        require(all(abs(part) <= HUGE for end in ends for part in end), "a Tween's values")
        tween = cls.__new__(cls)
        tween._kind, tween._field = kind, field
        tween._to, tween._start = tuple(to), start and tuple(start)
        tween._elapsed = checks.number("A Tween's time", elapsed, -MAX_SECONDS, 1e30)
        tween._schedule(**rest)
        return tween

    def _show_start(self, component: object) -> None:
        if self._start is not None and hasattr(component, self._field):
            write_field(component, self._field, self._start)

    def _advance(self, component: object, dt: float, slack: float) -> bool:
        """Write the value for `dt` later. True once it is the last."""
        elapsed = self._elapsed + dt
        if elapsed <= slack:
            self._elapsed = elapsed
            return False
        if self._elapsed <= slack or self._start is None:  # it begins in this step
            now = read_field(component, self._field)
            column = column_of(type(component), self._field)
            self._start = self._start or self._like_to(f"{self._kind}.{self._field}", now, column)
        legs = (2 if self._yoyo else 1) * (self._times or math.inf)
        over = self._times is not None and elapsed + slack >= legs * self._seconds
        if over:
            parts = self._start if self._yoyo else self._to
        else:
            leg, along = divmod(elapsed / self._seconds, 1)
            along = 1 - along if self._yoyo and leg % 2 else along
            parts = between(self._start, self._to, CURVES[self._ease](along))
        write_field(component, self._field, parts)
        self._elapsed = elapsed
        return over

    def _like_to(self, label: str, value: Any, column: Field[Any, Any] | None) -> Parts:
        parts = parts_of(label, value, column)
        if len(parts) != len(self._to):
            raise BadTypeError(
                f"{label} is {SORTS[len(parts)]}, but the Tween's `to` is {SORTS[len(self._to)]}."
            )
        return parts
