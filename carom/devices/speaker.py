"""Plays a world's sounds through arcade. Only a Stage has one."""

from __future__ import annotations

import math
import sys
from collections import Counter
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from ..engine.assets.files import find_asset
from ..engine.assets.sound import MAX_VOICES, PlayedSound, SoundLog
from ..world import World

if TYPE_CHECKING:
    from arcade import Sound
    from pyglet.media import Player

_STALE = 0.25  # seconds; an older sound is from steps that were made before the window opened

_Key = tuple[str, int]  # a loop's file, and which call with that file it is in its step


class _Voice(NamedTuple):
    sound: Sound
    player: Player

    def stop(self) -> None:
        self.sound.stop(self.player)

    def keep_to(self, cue: PlayedSound) -> None:
        player = self.player
        place = (cue.pan, 0.0, math.sqrt(1 - cue.pan**2))  # how arcade pans
        if (player.volume, player.pitch, player.position) != (cue.volume, cue.speed, place):
            player.volume, player.pitch, player.position = cue.volume, cue.speed, place
        if not player.playing:
            player.play()


class Speaker:
    def __init__(self) -> None:
        self._sounds: dict[str, Sound | None] = {}  # by file; None for one that cannot be played
        self._shots: list[_Voice] = []  # oldest first
        self._loops: dict[_Key, _Voice] = {}

    def update(self, world: World, scenes: Collection[World], *, silent: bool = False) -> None:
        """Call it once a frame, with the world that has been stepped.

        The loops of the other `scenes` keep their places. So do all while `silent`, and the other
        sounds are then cut off.
        """
        cues = world.service(SoundLog).take(world.steps - 1 - _STALE / world.dt, world.steps)
        if silent:
            self._cut(keep=0)
            self._match_loops({}, kept=set(self._loops))
            return
        self._shots = [voice for voice in self._shots if voice.player.playing]
        for cue in cues:
            self._cut(keep=MAX_VOICES - 1)
            if started := self._start(cue, loop=False):
                self._shots.append(started)
        kept = {key for each in scenes for key in _loops_of(each)}
        self._match_loops(_loops_of(world) if scenes else {}, kept)

    def close(self) -> None:
        self._cut(keep=0)
        self._match_loops({}, kept=set())

    def _cut(self, keep: int) -> None:
        while len(self._shots) > keep:
            self._shots.pop(0).stop()

    def _match_loops(self, wanted: dict[_Key, PlayedSound], kept: set[_Key]) -> None:
        for key in self._loops.keys() - wanted.keys():
            if key not in kept:
                self._loops.pop(key).stop()
            elif self._loops[key].player.playing:
                self._loops[key].player.pause()
        for key, cue in wanted.items():
            if voice := self._loops.get(key):
                voice.keep_to(cue)
            elif voice := self._start(cue, loop=True):
                self._loops[key] = voice

    def _start(self, cue: PlayedSound, loop: bool) -> _Voice | None:
        """A missing decoder or a lost device must not end the game. It is reported once a file."""
        import arcade

        try:
            if cue.file not in self._sounds:
                self._sounds[cue.file] = arcade.Sound(find_asset("sound", cue.file))
            sound = self._sounds[cue.file]
            if sound is None or not sound.get_length():  # an empty loop would never yield
                return None
            return _Voice(sound, sound.play(cue.volume, cue.pan, loop, cue.speed))
        except Exception as error:  # each decoder and driver raises kinds of its own
            self._sounds[cue.file] = None
            print(
                f"carom: the sound {cue.file!r} cannot be played ({error}). "
                "A 16-bit WAV file needs no extra decoder.",
                file=sys.stderr,
            )
            return None


def _loops_of(world: World) -> dict[_Key, PlayedSound]:
    calls: Counter[str] = Counter()
    loops = {}
    for cue in world.service(SoundLog).loops:
        calls[cue.file] += 1
        loops[cue.file, calls[cue.file]] = cue
    return loops
