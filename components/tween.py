"""A field that changes smoothly. TimerSystem moves it."""

import math
import struct
from functools import lru_cache
from typing import Any

import numpy as np

from ..engine import checks
from ..engine.built_in import built_in
from ..engine.ecs.entities import Entities, storage_of
from ..engine.ecs.fields import Choice, Field, Number
from ..engine.ecs.shared import Shared, asset_of, assign, bytes_in, distinct
from ..engine.errors import BadTypeError, BadValueError, suggest
from ..engine.file_checks import require
from ..engine.jit import Rows
from ..engine.math.easing import CURVES, Ease
from ..engine.state.registry import add_recipe, short_name_of
from .timer import MAX_SECONDS
from .tween_values import (
    HUGE,
    SORTS,
    BulkField,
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
EASES = tuple(CURVES)  # as a row's `ease` indexes them

TWEEN = np.dtype(
    [
        ("to", float, 4),
        ("start", float, 4),
        ("elapsed", float),
        ("seconds", float),
        ("legs", float),  # how often it goes there or back; it may be infinite
        ("target", np.int64),  # 0 for its own entity
        ("ease", np.int64),
        ("parts", np.uint8),  # of `to` and `start`
        ("has_start", bool),
        ("yoyo", bool),
        ("is_new", bool),
    ],
    align=True,
)
_ROW = struct.Struct("=11d2qB3?4x")  # the same, far quicker for one row
_COLUMNS: dict[str, Field[Any, Any]] = {
    "elapsed": Number(low=-MAX_SECONDS, high=1e30),
    "seconds": Number(low=1e-6, high=MAX_SECONDS),
    "ease": Choice(among=EASES),
}


@built_in(subclasses=True)
class Tween(Shared, record=TWEEN, columns=_COLUMNS):
    """Moves a number, pair or colour of the entity's `kind` component `to` a value in `seconds`.

        Tween(Transform, "scale", 2, 0.3, ease="out_back")

    It begins after `delay` seconds, from the value then. A `start` is set at once, and shows
    throughout the delay. With `yoyo` it comes back, in as long again. It plays `times` times,
    which may be `math.inf`, and is then removed with a TweenEnded. To run several on one entity,
    spawn each with it as `target`. A batch has the columns `elapsed`, `seconds` and `ease`.
    """

    __setattr__ = object.__setattr__  # a game may keep attributes of its own on one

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
        playback = Playback(short_name_of(kind), field, parts_of("Tween's `to`", to, column))
        if start is not None:
            playback.start = playback.like_to("Tween's `start`", start, column)
        playback.elapsed = -checks.number("Tween's `delay`", delay, 0, MAX_SECONDS)
        playback.schedule(seconds, ease, yoyo, times, target)
        playback.is_new = start is not None
        keep(self, playback)

    def __repr__(self) -> str:
        each = playback_of(self)
        return f"Tween({each.kind}, {each.field!r}, {value_of(each.to)}, {each.seconds})"


class Playback:
    """A copy of a Tween's settings and of how far it has got. `keep` writes it back."""

    def __init__(self, kind: str, field: str, to: Parts) -> None:
        self.kind, self.field, self.to = kind, field, to
        self.start: Parts | None = None
        self.elapsed = 0.0  # seconds; negative during the delay
        self.is_new = False  # whether it has a `start` that is yet to be set

    def schedule(
        self, seconds: float, ease: Ease, yoyo: bool, times: float, target: int | None
    ) -> None:
        if not isinstance(ease, str) or ease not in CURVES:
            raise BadValueError(f"No ease is named {ease!r}. {suggest(ease, CURVES)}")
        self.ease = ease
        self.seconds = checks.number("Tween's `seconds`", seconds, 0, MAX_SECONDS)
        self.yoyo = checks.flag("Tween's `yoyo`", yoyo)
        endless = isinstance(times, float) and times == math.inf
        self.times = None if endless else checks.integer("Tween's `times`", times, 1, 10**9)
        if endless and self.seconds < 1e-6:
            raise BadValueError(f"An endless Tween cannot take {seconds} seconds. Give it longer.")
        self.target = (
            None if target is None else checks.integer("Tween's `target`", target, 1, 2**63 - 1)
        )

    def show_start(self, component: object) -> None:
        if self.start is not None and hasattr(component, self.field):
            write_field(component, self.field, self.start)

    def advance(self, component: object, dt: float, slack: float) -> bool:
        """Write the value for `dt` later. True once it is the last."""
        elapsed = self.elapsed + dt
        if elapsed <= slack:
            self.elapsed = elapsed
            return False
        if self.elapsed <= slack or self.start is None:  # it begins in this step
            now = read_field(component, self.field)
            column = column_of(type(component), self.field)
            self.start = self.start or self.like_to(f"{self.kind}.{self.field}", now, column)
        legs = (2 if self.yoyo else 1) * (self.times or math.inf)
        over = self.times is not None and elapsed + slack >= legs * self.seconds
        if over:
            parts = self.start if self.yoyo else self.to
        else:
            leg, along = divmod(elapsed / self.seconds, 1)
            along = 1 - along if self.yoyo and leg % 2 else along
            parts = between(self.start, self.to, float(CURVES[self.ease](along)))
        write_field(component, self.field, parts)
        self.elapsed = elapsed
        return over

    def like_to(self, label: str, value: Any, column: Field[Any, Any] | None) -> Parts:
        parts = parts_of(label, value, column)
        if len(parts) != len(self.to):
            raise BadTypeError(
                f"{label} is {SORTS[len(parts)]}, but the Tween's `to` is {SORTS[len(self.to)]}."
            )
        return parts


def playback_of(tween: Tween) -> Playback:
    row, (kind, field) = _ROW.unpack(bytes_in(tween)), asset_of(tween)
    elapsed, seconds, legs, target, ease, parts, has_start, yoyo, is_new = row[8:]
    playback = Playback(kind, field, row[:parts])
    playback.start = row[4 : 4 + parts] if has_start else None
    playback.elapsed, playback.seconds, playback.is_new = elapsed, seconds, is_new
    playback.ease, playback.yoyo, playback.target = EASES[ease], yoyo, target or None
    playback.times = None if legs == math.inf else int(legs) // (1 + yoyo)
    return playback


def keep(tween: Tween, playback: Playback) -> None:
    each, unused = playback, (0.0,) * (4 - len(playback.to))
    record = _ROW.pack(
        *each.to + unused,
        *(each.start + unused if each.start else (0.0,) * 4),
        each.elapsed,
        each.seconds,
        (1 + each.yoyo) * (each.times or math.inf),
        each.target or 0,
        EASES.index(each.ease),
        len(each.to),
        each.start is not None,
        each.yoyo,
        each.is_new,
    )
    assign(tween, record, None if asset_of(tween) else _aim(each.kind, each.field))


@lru_cache(maxsize=1024)
def _aim(kind: str, field: str) -> tuple[str, str]:
    """A Tween's asset. It is one object for all that are alike, so that they step together."""
    return kind, field


class Playbacks:
    """Every tween of one class, in id order: a copy of their `rows`, and what each aims at."""

    def __init__(self, world: Entities, cls: type[Tween]) -> None:
        self._table, chosen = (
            storage_of(world).shared_table(cls),
            storage_of(world).selection((cls,)),
        )
        self.entities, self._slots = chosen.entities, chosen.slots
        self.rows = self._table.rows.take(chosen.slots)
        self.is_shared = self._table.is_shared[chosen.slots]
        self.targets = np.where(self.rows["target"], self.rows["target"], self.entities)
        self._target_slots = storage_of(world).slots_of(self.targets)
        aims, index = distinct(self._table.assets[chosen.index])
        self.aims: list[tuple[str, str]] = sorted(set(aims))
        self.aim = np.array([self.aims.index(each) for each in aims])[index]

    def have(self, chosen: Rows, kind: type) -> Rows:
        """Whether each one's target has a `kind`."""
        slots = self._target_slots[chosen]
        found: Rows = self._table.storage.tables[kind].present[slots] & (slots >= 0)
        return found

    def write(self, chosen: Rows, field: BulkField, values: Rows) -> Rows:
        """Give their targets a row of `values` each. Returns those that refuse theirs."""
        table = self._table.storage.tables[field.kind]
        refused: Rows = chosen[~field.write(table, self._target_slots[chosen], values)]
        return refused

    def set_elapsed(self, chosen: Rows, elapsed: Rows) -> None:
        self._table.rows["elapsed"][self._slots[chosen]] = elapsed[chosen]
        self._table.mark(self._slots[chosen])


def _parts(tween: Tween) -> dict[str, Any]:
    playback = playback_of(tween)
    return {name: getattr(playback, name) for name in _SAVED} | {
        "times": playback.times or math.inf
    }


def _loaded(kind: Any, field: Any, to: Any, start: Any, elapsed: Any, **rest: Any) -> Tween:
    """The constructor wants a class, and a file has only its name."""
    ends = [to] if start is None else [to, start]
    require(type(kind) is type(field) is str, "what a Tween changes")
    require(len(to) in SORTS and len(ends[-1]) == len(to), "a Tween's values")
    require(all(abs(part) <= HUGE for end in ends for part in end), "a Tween's values")
    playback = Playback(kind, field, tuple(to))
    playback.start = start and tuple(start)
    playback.elapsed = checks.number("A Tween's time", elapsed, -MAX_SECONDS, 1e30)
    playback.schedule(**rest)
    tween = Tween.__new__(Tween)
    keep(tween, playback)
    return tween


add_recipe(Tween, _parts, _loaded, references=("target",))
