"""Frames together with their timing."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, overload

from .. import checks
from ..built_in import built_in
from ..ecs.attributes import Immutable
from ..errors import BadTypeError, BadValueError
from ..state.registry import add_recipe
from .formats.frames import MAX_FRAMES
from .picture import Picture, PictureLike, check_pictures

SHORTEST_FRAME, LONGEST_FRAME = 1e-3, 1e6  # seconds


@built_in
class Clip(Immutable, Sequence[Picture]):
    """A list of pictures for an Animation, which never changes.

    `durations` has the seconds of each frame; without it the Animation's `fps` decides. With
    `ping_pong` a round goes to the last frame and back. `events` gives a name to the index of each
    frame that is to send an AnimationEvent.
    """

    def __init__(
        self,
        frames: Iterable[PictureLike],
        durations: Iterable[float] | None = None,
        ping_pong: bool = False,
        events: Mapping[int, str] | None = None,
    ) -> None:
        self._frames = checked_frames("Clip.frames", frames)
        self._durations = None if durations is None else _durations(durations, len(self._frames))
        self._ping_pong = checks.flag("ping_pong", ping_pong)
        self._events = _events({} if events is None else events, len(self._frames))

    @property
    def frames(self) -> tuple[Picture, ...]:
        """Its pictures, which it also gives by index or in a loop."""
        return self._frames

    @property
    def durations(self) -> tuple[float, ...] | None:
        return self._durations

    @property
    def ping_pong(self) -> bool:
        return self._ping_pong

    @property
    def events(self) -> Mapping[int, str]:
        return MappingProxyType(self._events)

    def __len__(self) -> int:
        return len(self._frames)

    def __iter__(self) -> Iterator[Picture]:
        return iter(self._frames)

    @overload
    def __getitem__(self, index: int) -> Picture: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Picture, ...]: ...
    def __getitem__(self, index: int | slice) -> Any:
        return self._frames[index]

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Clip) and vars(self) == vars(other))

    def __hash__(self) -> int:
        return hash((self._frames, self._durations))

    def __repr__(self) -> str:
        return f"Clip(<{len(self)} frames>)"


def checked_frames(label: str, value: Any) -> tuple[Picture, ...]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise BadTypeError(
            f"{label} must be a list of images, not {value!r:.80}. sprite_sheet cuts one up."
        )
    given = list(itertools.islice(value, MAX_FRAMES + 1))
    if not 1 <= len(given) <= MAX_FRAMES:
        raise BadValueError(f"{label} must hold from 1 to {MAX_FRAMES:,} images.")
    return tuple(map(Picture.of, given))


def _durations(value: Any, count: int) -> tuple[float, ...]:
    given = list(itertools.islice(value, count + 1)) if isinstance(value, Iterable) else []
    if len(given) != count:
        raise BadValueError(
            f"durations must give the seconds of each of the {count} frames, not {value!r:.80}."
        )
    return tuple(
        checks.number("A frame's duration", each, SHORTEST_FRAME, LONGEST_FRAME) for each in given
    )


def _events(value: Any, count: int) -> dict[int, str]:
    if not isinstance(value, Mapping) or not all(isinstance(each, str) for each in value.values()):
        raise BadTypeError(f'events names frames by index, as in {{2: "step"}}, not {value!r:.80}.')
    indices = [checks.integer("An event's frame", each, 0, count - 1) for each in value]
    return dict(sorted(zip(indices, value.values(), strict=True)))


def _parts(clip: Clip) -> dict[str, Any]:
    return {name.lstrip("_"): value for name, value in vars(clip).items()}


def _loaded(**parts: Any) -> Clip:
    check_pictures(parts["frames"])
    return Clip(**parts)


add_recipe(Clip, _parts, _loaded)
