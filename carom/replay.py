"""Recording what a player does, and playing it back."""

import tempfile
import time
from pathlib import Path

from . import tape
from .engine.errors import BadValueError
from .tape import MAX_STEPS, Frame, Tape
from .world import World

HASHING_SHARE = 0.1  # of the game's time; a world that is slower to hash is hashed less often


class Recorder:
    """Steps a world, and keeps the steps that led from a new or loaded world to the present."""

    def __init__(
        self, world: World, demo: str | None = None, save: bytes | None = None, *, live: bool = True
    ) -> None:
        """One that is not `live` has no player to keep up with, and hashes every step."""
        self._world, self._live = world, live
        self._tape = Tape(world.state_hash(), demo, save)
        self._beyond = 0  # steps made since the tape filled up
        self._owed = 0.0  # seconds of hashing that later steps have yet to pay for
        self._between_steps = True

    def step(self) -> None:
        world, frames = self._world, self._tape.frames
        camera = (world.camera.center, world.camera.zoom, world.camera.size)
        self._between_steps = False
        try:
            world.step()
            self._between_steps = True
        finally:  # a step that raises is the one that a bug report needs
            if len(frames) < MAX_STEPS:
                frames.append(Frame(world.input._now, camera))
            else:
                self._beyond += 1
        self._owed -= HASHING_SHARE * world.dt
        if self._owed <= 0 or not self._live:
            start = time.perf_counter()
            self._hash()
            self._owed = time.perf_counter() - start

    def undo(self) -> None:
        """Forget the last step, as the world has."""
        if self._beyond:
            self._beyond -= 1
        else:
            self._tape.frames.pop()

    def write(self, path: Path) -> None:
        try:
            self._hash()
        finally:
            tape.write(self._tape, path)

    def _hash(self) -> None:
        frames = self._tape.frames
        if frames and self._between_steps and not self._beyond and is_open(self._world):
            frames[-1] = frames[-1]._replace(hash=self._world.state_hash())


class Player:
    """Steps a newly built world through a tape, and notes where it first departs from it."""

    def __init__(self, world: World, recorded: Tape) -> None:
        self.world, self._frames = world, recorded.frames
        if recorded.save is not None:
            _load(world, recorded.save)
        self.steps = 0
        self._agreed = 0  # the last step whose hash was the recorded one
        self.differs_at = None if world.state_hash() == recorded.hash else 0

    @property
    def finished(self) -> bool:
        return self.steps == len(self._frames) or not is_open(self.world)

    def step(self) -> None:
        world, frame = self.world, self._frames[self.steps]
        center, zoom, world.camera.size = frame.camera  # first, as a resize can change the zoom
        world.camera.center, world.camera.zoom = center, zoom
        world.input._dictate(frame.input)
        self.steps += 1
        world.step()
        if self.differs_at is not None:
            return
        if not is_open(world):
            if frame.hash is not None or self.steps < len(self._frames):
                self.differs_at = self.steps
        elif frame.hash is not None:
            if world.state_hash() == frame.hash:
                self._agreed = self.steps
            else:
                self.differs_at = self.steps

    def verdict(self) -> str:
        total = len(self._frames)
        if self.differs_at is None:
            return f"Played {self.steps:,} of {total:,} steps, and every hash matches."
        if self.differs_at == 0:
            return "The hash differs before the first step: this world is not the one recorded."
        verdict = f"The hash first differs at step {self.differs_at:,} of {total:,}."
        if self._agreed < self.differs_at - 1:
            verdict += f" The last one recorded before it, at step {self._agreed:,}, matches."
        return verdict


def is_open(world: World) -> bool:
    return world._registry.close.alive


def _load(world: World, save: bytes) -> None:
    with tempfile.TemporaryDirectory(prefix="carom-") as folder:
        path = Path(folder, "start")
        path.write_bytes(save)
        try:
            world.load(path)
        except BadValueError as error:
            raise BadValueError(f"The replay starts from a damaged save. {error}") from error
