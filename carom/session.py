"""A game being played: its steps, and whatever lets the player undo, save or record them."""

import os
from collections.abc import Callable
from pathlib import Path

from .engine.errors import BadTypeError, BadValueError, SetupError
from .history import History
from .replay import Recorder, is_open
from .world import World

Game = World | Callable[[], World]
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
        self.world = made(game)
        try:
            self._begin()
        except BaseException:
            self._close()
            raise

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, error: type | None, *details: object) -> None:
        try:
            # A game that failed before its first step leaves an older recording alone.
            if self._recorder and self._record and (self._played or error is None):
                self._recorder.write(self._record)
        finally:
            self._close()

    @property
    def can_restart(self) -> bool:
        return callable(self._game)

    def step(self) -> None:
        self._played = True
        (self._recorder or self.world).step()
        if self._history and is_open(self.world):
            self._history.keep()

    def step_back(self) -> bool:
        """False if there is nothing to undo."""
        self.world.input._begin_step()  # what the player does meanwhile must not pile up
        if not self._history or not self._history.back():
            return False
        if self._recorder:
            self._recorder.undo()
        return True

    def save(self) -> None:
        assert self.quicksave
        self.world.save(self.quicksave)

    def load(self) -> None:
        assert self.quicksave
        self.world.load(self.quicksave)
        self._begin(self.quicksave.read_bytes() if self._record else None)

    def restart(self) -> None:
        self.world.close()
        self.world = made(self._game)
        self._begin()

    def _begin(self, save: bytes | None = None) -> None:
        """The past starts here."""
        self._history = History(self.world) if self._rewinds else None
        self._recorder = (
            Recorder(self.world, self._demo, save, live=self._live) if self._record else None
        )

    def _close(self) -> None:
        if self.world is not self._game:
            self.world.close()


def made(game: Game) -> World:
    world = game() if callable(game) else game
    if not isinstance(world, World):
        raise BadTypeError(f"A game is a World, or a function that returns one, not {world!r}.")
    if not is_open(world):
        raise SetupError("This world has been closed. Make another to run.")
    return world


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
