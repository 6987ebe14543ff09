"""The sounds that a world asks for. Nothing here needs a device, and none of it is state."""

import os
from collections import deque
from typing import NamedTuple, TypeAlias

from .. import checks
from ..built_in import built_in
from ..ecs.services import Service
from ..errors import BadTypeError
from .files import RESOURCES, find_asset

MAX_VOICES = 32  # sounds at once, and as many loops
REMEMBERED = 1000  # calls of `play_sound`

SoundFile: TypeAlias = str | os.PathLike[str]


@built_in
class PlayedSound(NamedTuple):
    """A call of `World.play_sound` or `World.loop_sound`. `step` is what `world.steps` was."""

    file: str
    """The path or ":resources:" name."""
    volume: float
    """From 0 to 1."""
    pan: float
    """From -1 (left) to 1."""
    speed: float
    """2 is twice as fast, and an octave higher."""
    step: int


class SoundLog(Service):
    """The latest calls, in bounded memory, so that no speaker need be listening."""

    def start(self) -> None:
        self.recent: deque[PlayedSound] = deque(maxlen=REMEMBERED)
        self.loops: list[PlayedSound] = []  # emptied as each step begins
        self._waiting: dict[tuple[int, str], PlayedSound] = {}  # by step and file, oldest first
        self._found: set[str] = set()

    def before_step(self) -> None:
        self.loops.clear()

    def checked(
        self, file: SoundFile, volume: float, pan: float, speed: float, step: int
    ) -> PlayedSound:
        """A pan past either end is taken as that end, so that it can come from a position."""
        if not isinstance(file, str | os.PathLike):
            raise BadTypeError(f"A sound is a path or a {RESOURCES!r} name, not {file!r:.80}.")
        name = os.fsdecode(file)
        if name not in self._found:
            find_asset("sound", name)
            self._found.add(name)
        return PlayedSound(
            name,
            checks.number("volume", volume, 0, 1),
            min(max(checks.number("pan", pan), -1.0), 1.0),
            checks.number("speed", speed, 0.1, 10),
            step,
        )

    def play(self, sound: PlayedSound) -> None:
        """Of one file in one step only the loudest is heard: in unison they would just clip."""
        self.recent.append(sound)
        known = self._waiting.get((sound.step, sound.file))
        if known is None or sound.volume > known.volume:
            self._waiting[sound.step, sound.file] = sound
        if len(self._waiting) > MAX_VOICES:
            del self._waiting[next(iter(self._waiting))]

    def loop(self, sound: PlayedSound) -> None:
        self.loops.append(sound)
        if len(self.loops) > MAX_VOICES:
            self.loops.remove(min(reversed(self.loops), key=lambda each: each.volume))

    def take(self, first: float, last: int) -> list[PlayedSound]:
        """What has yet to be heard, from step `first` to `last`. The rest is dropped."""
        waiting, self._waiting = self._waiting, {}
        return [each for each in waiting.values() if first <= each.step <= last]
