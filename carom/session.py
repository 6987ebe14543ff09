"""A game being played: its steps, and whatever lets the player undo, save or record them."""

import os
import zlib
from pathlib import Path

from .engine.errors import BadTypeError, BadValueError
from .engine.state.snapshot import setup_of
from .history import History
from .replay import Recorder
from .scenes import Game, Scenes
from .world import World

PathLike = str | os.PathLike[str]


class Session:
    """It needs no window. Leaving its `with` block writes the recording."""

    def __init__(
        self,
        game: Game,
        *,
        rewinds: bool = False,
        quicksave: PathLike | None = None,
        record: PathLike | None = None,
        demo: str | None = None,
        live: bool = True,
    ) -> None:
        self._game, self._rewinds, self._demo, self._live = game, rewinds, demo, live
        self.quicksave = _output_path("quicksave", quicksave)
        self._record = _output_path("record", record)
        self._played = False
        self._history: History | None = None
        self.scenes = Scenes(game)
        try:
            self._begin()
        except BaseException:
            self.scenes.quit()
            raise

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, error: type | None, *details: object) -> None:
        try:
            # A game that failed before its first step leaves an older recording alone.
            if self._recorder and self._record and (self._played or error is None):
                self._recorder.write(self._record)
        finally:
            self.scenes.quit()

    @property
    def world(self) -> World:
        """The top scene, or the last that was."""
        return self.scenes._latest

    @property
    def can_restart(self) -> bool:
        return callable(self._game)

    def step(self) -> None:
        self._played = True
        (self._recorder or self.scenes).step()
        if not self.scenes:
            self._history = None
        elif self._changes != self.scenes._changes:
            self._forget_the_past()
        elif self._history:
            self._history.keep()

    def step_back(self) -> bool:
        """False if there is nothing to undo."""
        self.world.input._begin_step()  # what the player does meanwhile must not pile up
        if not self._history or not self._history.back():
            return False
        if self._recorder:
            self._recorder.undo()
        return True

    def has_saved(self) -> bool:
        return self._save_file().exists()

    def save(self) -> None:
        self.world.save(self._save_file())

    def load(self) -> None:
        self.world.load(self._save_file())
        self._forget_the_past()
        if self._recorder:
            self._recorder.loaded(self._save_file().read_bytes())

    def restart(self) -> None:
        self.world.input._catch_up()  # a shot fired just before is not for the new game
        self.scenes.quit()
        self.scenes.push(self._game)
        self._begin()

    def _begin(self) -> None:
        self._first_setup = setup_of(self.world)
        self._forget_the_past()
        self._recorder = (
            Recorder(self.scenes, self._demo, live=self._live) if self._record else None
        )

    def _forget_the_past(self) -> None:
        self._changes = self.scenes._changes
        self._history = History(self.world) if self._rewinds else None

    def _save_file(self) -> Path:
        """Each kind of scene has its own, so that saving in a menu cannot overwrite the play."""
        assert self.quicksave
        setup = setup_of(self.world)
        if setup == self._first_setup:
            return self.quicksave
        mark = zlib.crc32(repr(setup).encode())
        return self.quicksave.with_stem(f"{self.quicksave.stem}-{mark:08x}")


def _output_path(name: str, value: PathLike | None) -> Path | None:
    """A mistake in it is reported before play, not after."""
    if value is None:
        return None
    if not isinstance(value, str | os.PathLike):
        raise BadTypeError(f"{name} must be the path of a file, not {value!r:.80}.")
    path = Path(value).absolute()
    if os.path.isdir(path) or not os.path.isdir(path.parent):
        raise BadValueError(f"{name} must be a file in a folder that exists, not {str(value)!r}.")
    return path
