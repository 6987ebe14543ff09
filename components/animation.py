"""Pictures that a Sprite shows in turn."""

from __future__ import annotations

import bisect
import itertools
import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ..engine import checks
from ..engine.assets.clip import Clip, checked_frames
from ..engine.assets.picture import Picture, PictureLike, check_pictures
from ..engine.built_in import built_in
from ..engine.ecs.fields import Flag, Integer, Number
from ..engine.ecs.shared import Shared, SharedTable, asset_of, distinct, row_in, touch, write
from ..engine.jit import Rows
from ..engine.state.registry import add_recipe

MAX_FPS = 1000
MAX_SPEED = 100
ROUNDING = 1e-6  # six steps of 1/60 must reach the second frame at 10 a second

ANIMATION = np.dtype(
    [
        ("fps", float),
        ("speed", float),
        ("played", float),  # of this round: in seconds if the clip has durations, or else in frames
        ("frame", np.int64),
        ("key", np.int32),  # the index in the timeline that `played` has reached
        ("announced", np.int32),  # the last whose event has been sent, or -1
        ("loop", bool),
    ],
    align=True,
)

# So that a crowd which is given one list has one Clip. The keys hold the ids of its pictures.
_clips: WeakValueDictionary[tuple[object, ...], Clip] = WeakValueDictionary()


@built_in
class Animation(Shared, record=ANIMATION, columns={"frame": Integer(low=0)}):
    """Has AnimationSystem show `frames` on the entity's Sprite, `fps` of them a second.

    Without `loop` it stops on the last frame. An `fps` of 0 pauses it. `frames` may be a Clip,
    which brings its own `durations`, `ping_pong` and `events`; those given here take their place.
    """

    fps = Number(low=0, high=MAX_FPS)
    """A clip with durations keeps its own time, at any `fps` above 0."""
    speed = Number(low=0, high=MAX_SPEED)
    """At 2 it plays twice as fast."""
    loop = Flag()

    def __init__(
        self,
        frames: Iterable[PictureLike],
        fps: float = 10,
        *,
        loop: bool = True,
        speed: float = 1,
        durations: Iterable[float] | None = None,
        ping_pong: bool = False,
        events: Mapping[int, str] | None = None,
    ) -> None:
        clip = _as_clip(frames)
        if durations is not None or ping_pong is not False or events is not None:
            timing = clip.durations if durations is None else durations
            named = clip.events if events is None else events
            clip = _interned(Clip(clip, timing, ping_pong or clip.ping_pong, named))
        self.fps, self.loop, self.speed = fps, loop, speed
        _start(self, clip, 0.0)

    @property
    def clip(self) -> Clip:
        """The frames with their timing."""
        clip: Clip = asset_of(self)
        return clip

    @property
    def frames(self) -> tuple[Picture, ...]:
        return self.clip.frames

    @frames.setter
    def frames(self, value: Iterable[PictureLike]) -> None:
        if (clip := _as_clip(value)) != self.clip:
            same_units = (clip.durations is None) == (self.clip.durations is None)
            _start(self, clip, float(row_in(self)["played"]) * same_units)

    @property
    def frame(self) -> int:
        """The index of the frame that is showing. Set it to jump there."""
        return int(row_in(self)["frame"])

    @frame.setter
    def frame(self, index: int) -> None:
        index = checks.integer("Animation.frame", index, 0, len(self.clip) - 1)
        _start(self, self.clip, timeline(self.clip)[1][index])

    @property
    def finished(self) -> bool:
        """Whether it does not loop, and its last frame has had its time."""
        length = timeline(self.clip)[1][-1]
        return not self.loop and float(row_in(self)["played"]) + ROUNDING >= length

    def play(self, frames: Iterable[PictureLike], *, loop: bool = True) -> None:
        """Start on other frames. The same ones carry on, so it can be called every step."""
        named = isinstance(frames, list | tuple) and all(isinstance(n, str | Path) for n in frames)
        names: Any = tuple(frames) if named else ()
        if names and _as_first_read(os.getcwd(), names) == self.frames:
            frames = self.frames
        clip = _as_clip(frames)
        self.loop = loop
        if clip != self.clip if isinstance(frames, Clip) else clip.frames != self.frames:
            _start(self, clip, 0.0)

    @classmethod
    def __settle__(cls, table: SharedTable, name: str, slots: Rows | slice) -> None:
        """A frame past the end stands for the last."""
        if name == "frame":
            rows, (clips, index) = table.rows, distinct(table.assets[slots])
            starts = [timeline(clip)[1][: len(clip)] for clip in clips]
            counts = np.array([len(each) for each in starts])
            frame = np.minimum(rows["frame"][slots], counts[index] - 1)
            rows["played"][slots] = np.concatenate(starts)[
                (counts.cumsum() - counts)[index] + frame
            ]
            rows["frame"][slots], rows["key"][slots], rows["announced"][slots] = (
                frame,
                frame,
                frame - 1,
            )

    def __repr__(self) -> str:
        return f"Animation(<{len(self.frames)} frames>, fps={self.fps}, loop={self.loop})"


def timeline(clip: Clip) -> tuple[list[int], list[float]]:
    """The frames of one round; and when each starts, followed by the round's length."""
    order = [*range(len(clip)), *(range(len(clip) - 2, 0, -1) if clip.ping_pong else ())]
    lengths = [clip.durations[frame] for frame in order] if clip.durations else [1.0] * len(order)
    return order, [0.0, *itertools.accumulate(lengths)]


def _start(animation: Animation, clip: Clip, played: float) -> None:
    order, starts = timeline(clip)
    key = min(max(bisect.bisect(starts, played + ROUNDING), 1), len(order)) - 1
    write(animation, played=played, key=key, frame=order[key], announced=key - 1)
    if clip is not asset_of(animation):
        touch(animation, clip)


def _as_clip(frames: Any) -> Clip:
    if isinstance(frames, Clip):
        return frames
    pictures = checked_frames("Animation.frames", frames)
    return _clips.get((*map(id, pictures), None, False)) or _interned(Clip(pictures))


def _interned(clip: Clip) -> Clip:
    key = (*map(id, clip), clip.durations, clip.ping_pong, *clip.events.items())
    return _clips.setdefault(key, clip)


@lru_cache(maxsize=64)
def _as_first_read(folder: str, names: Any) -> tuple[Picture, ...]:
    """Spares a `play` in every step from looking for each file again."""
    return checked_frames("Animation.frames", names)


def _parts(animation: Animation) -> dict[str, Any]:
    row = row_in(animation)
    names = ("fps", "loop", "speed", "played", "announced")
    return {"frames": animation.clip} | {name: row[name].item() for name in names}


def _loaded(played: Any, announced: Any = None, **parts: Any) -> Animation:
    check_pictures(parts["frames"])
    animation = Animation(**parts)
    _start(animation, animation.clip, checks.number("An Animation's place", played, -0.5, 1e11))
    if announced is not None:
        key = int(row_in(animation)["key"])
        write(animation, announced=checks.integer("An Animation's place", announced, -1, key))
    return animation


add_recipe(Animation, _parts, _loaded)
