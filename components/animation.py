"""Pictures that a Sprite shows in turn."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Self

from ..engine import checks
from ..engine.assets.picture import Picture, PictureLike, check_pictures
from ..engine.built_in import built_in
from ..engine.ecs.attributes import Checked, Tracked
from ..engine.errors import BadTypeError, BadValueError
from ..engine.state.registry import add_recipe
from .sprite import MAX_FRAMES

MAX_FPS = 1000
_ROUNDING = 1e-6  # frames; six steps of 1/60 must reach the second frame at 10 a second


def _frames(label: str, value: Any) -> tuple[Picture, ...]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise BadTypeError(
            f"{label} must be a list of images, not {value!r:.80}. sprite_sheet cuts one up."
        )
    given = list(islice(value, MAX_FRAMES + 1))
    if not 1 <= len(given) <= MAX_FRAMES:
        raise BadValueError(f"{label} must hold from 1 to {MAX_FRAMES:,} images.")
    return tuple(map(Picture.of, given))


@lru_cache(maxsize=64)
def _as_first_read(folder: str, names: Any) -> tuple[Picture, ...]:
    """Spares a `play` in every step from looking for each file again."""
    return _frames("Animation.frames", names)


@built_in
class Animation(Tracked):
    """Has AnimationSystem show `frames` on the entity's Sprite, `fps` of them a second.

    Without `loop` it stops on the last frame. An `fps` of 0 pauses it.
    """

    frames = Checked[tuple[Picture, ...], Iterable[PictureLike]](_frames)
    fps = Checked[float, float](lambda label, value: checks.number(label, value, 0, MAX_FPS))
    loop = Checked[bool, bool](checks.flag)

    def __init__(
        self, frames: Iterable[PictureLike], fps: float = 10, *, loop: bool = True
    ) -> None:
        self.frames, self.fps, self.loop = frames, fps, loop
        self._played = 0.0  # frames, since the start of this round

    @property
    def frame(self) -> int:
        """The index of the frame that is showing. Set it to jump there."""
        return min(int(self._played + _ROUNDING), len(self.frames) - 1)

    @frame.setter
    def frame(self, index: int) -> None:
        self._played = float(checks.integer("Animation.frame", index, 0, len(self.frames) - 1))

    @property
    def finished(self) -> bool:
        """Whether it does not loop, and its last frame has had its time."""
        return not self.loop and self._played + _ROUNDING >= len(self.frames)

    def play(self, frames: Iterable[PictureLike], *, loop: bool = True) -> None:
        """Start on other frames. The same ones carry on, so it can be called every step."""
        named = isinstance(frames, list | tuple) and all(isinstance(n, str | Path) for n in frames)
        names: Any = tuple(frames) if named else ()
        if names and _as_first_read(os.getcwd(), names) == self.frames:
            pictures = self.frames
        else:
            pictures = _frames("Animation.frames", frames)
        self.loop = loop
        if pictures != self.frames:
            self.frames, self._played = pictures, 0.0

    def _advance(self, dt: float) -> bool:
        if self.finished:
            return False
        self._played += self.fps * dt
        rounds = (self._played + _ROUNDING) // len(self.frames)
        if self.loop:
            self._played -= rounds * len(self.frames)
        return rounds > 0

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return copy.copy(self)  # every attribute is immutable

    def __repr__(self) -> str:
        return f"Animation(<{len(self.frames)} frames>, fps={self.fps}, loop={self.loop})"


def advance(animation: Animation, dt: float) -> bool:
    """True if this took it past its last frame."""
    return animation._advance(dt)  # noqa: SLF001


def _parts(animation: Animation) -> dict[str, Any]:
    return {name.lstrip("_"): value for name, value in vars(animation).items()}


def _loaded(played: Any, **parts: Any) -> Animation:
    check_pictures(parts["frames"])
    animation = Animation(**parts)
    animation._played = checks.number("An Animation's place", played, -0.5, 1e9)  # noqa: SLF001
    return animation


add_recipe(Animation, _parts, _loaded)
