"""`run`: a world in a window."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ..engine import checks
from ..engine.errors import BadTypeError, BadValueError, CaromError, SetupError
from ..engine.graphics.context import has_display, load_arcade
from ..engine.input.state import checked_name, queue_of
from ..engine.state.saves import PathLike
from ..engine.view.camera import framing_of
from ..engine.view.screen import Screen
from ..reload.reentry import stop_if_reloading
from ..replay.recorder import Player
from ..scenes.scenes import Scenes, stack_of
from ..scenes.stack import Game
from ..systems.render.painters.interpolation import PoseHistory
from .notice import Notice
from .session import Session
from .stage import Stage

if TYPE_CHECKING:
    from arcade import Window

    from ..reload.reloader import Reload, Reloader

_SHORTEST_FRAME = 1 / 240  # seconds; matters only where vertical sync does not hold frames back
_POLL_INTERVAL = 0.03  # seconds; a file counts as saved once it is the same at two polls
_TITLE_AND_TASK_BARS = 80  # pixels of the screen's height that a window cannot count on


class NoWindowError(SetupError):
    """There is no display, or no OpenGL on it."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason} With no window, world.step(600) still simulates.")
        self.reason = reason


class Keys(NamedTuple):
    """The window's own keys, which the game does not see."""

    quit: str | None = "escape"
    restart: str | None = "r"
    rewind: str | None = "backspace"
    save: str | None = "f5"
    load: str | None = "f9"
    inspector: str | None = "f1"


def run(
    game: Game,
    *,
    title: str = "carom",
    quit_key: str | None = "escape",
    restart_key: str | None = "r",
    rewind_key: str | None = None,
    quicksave: PathLike | None = None,
    save_key: str | None = "f5",
    load_key: str | None = "f9",
    record: PathLike | None = None,
    inspector_key: str | None = "f1",
    watch: bool = False,
) -> None:
    """Play a world in a window, until the window is closed or a system calls `world.close()`.

    The world is the first of a stack of scenes, and play also ends when none of them is left.
    Given a function that makes the world, `restart_key` starts again from a new one.
    Holding `rewind_key` runs time backwards. Given a `quicksave` file, `save_key` and `load_key`
    write and read it. All three act on the play: the scene whose function is `@saveable`, or else
    the first. `record` is a file for the player's input, which `carom replay` plays back.
    `inspector_key` opens the inspector; pass None to ship a game without it.
    The window has the camera's size, or less if the screen is smaller.

    With `watch`, the game's code, levels, pictures and shaders are reloaded as they are saved, and
    its state is kept. An exception is then shown in the window, and the game waits for a save.
    """
    stop_if_reloading()
    if not isinstance(title, str):
        raise BadTypeError(f"title must be a string, not {title!r}.")
    keys = Keys(quit_key, restart_key, rewind_key, save_key, load_key, inspector_key)
    for key in keys:
        if key is not None:
            checked_name(key)
    begin = partial(Session, game, rewinds=bool(rewind_key), quicksave=quicksave, record=record)
    if checks.flag("watch", watch):
        from ..reload.reloader import Reloader  # a game that is not watched never loads it

        with Reloader() as reloader, begin() as session:
            _Reloading(session, keys, reloader).open(title)
    else:
        with begin() as session:
            play(session, title, keys)


def play(session: Session, title: str, keys: Keys, steps: int | None = None) -> None:
    """`run` for a session that is already made. It ends once the world has made `steps`."""
    _Playing(session, keys, steps).open(title)


def watch(player: Player, title: str) -> None:
    """Play a recording back in a window."""
    _Replaying(player).open(title)


def _open_window(own: Screen, title: str) -> Window:
    if not has_display():
        raise NoWindowError("There is no display to open a window on.")
    try:
        arcade = load_arcade(headless=False)
    except SetupError as error:
        raise NoWindowError(str(error)) from error
    try:
        screen = arcade.get_screens()[0]
        density = screen.get_scale()
        room = (screen.width / density, screen.height / density - _TITLE_AND_TASK_BARS)
        window: Window = arcade.Window(
            *own.opening_size(room),
            title,
            resizable=True,
            vsync=True,
            antialiasing=False,  # the shaders smooth their own edges
            update_rate=_SHORTEST_FRAME,
            draw_rate=_SHORTEST_FRAME,
        )
    except Exception as error:  # each platform raises kinds of its own
        raise NoWindowError(
            f"The window could not be opened ({error}). It needs a working display with OpenGL "
            "3.3; on Debian or Ubuntu: apt install libgl1 libglx-mesa0 libgl1-mesa-dri."
        ) from error
    return window


class _Windowed(Stage):
    """A stage in a window of its own, with keys of its own. A subclass says what a step is."""

    def __init__(self, scenes: Scenes, inspector_key: str | None = "f1") -> None:
        super().__init__(scenes, inspector_key=inspector_key)
        self._renderer()  # without one, no window is opened
        self._notice = Notice()
        self._actions: dict[str, Callable[[], object]] = {}  # by key or mouse button

    def open(self, title: str) -> None:
        self._window = window = _open_window(framing_of(self.world.camera).screen, title)
        import pyglet  # only now: opening the window has set it up

        try:
            self.enable()
            window.push_handlers(self)
            self.on_draw()  # shaders and fonts load now, and not in the game's time
            pyglet.app.run(None)
        finally:
            window.remove_handlers(self)
            self.disable()
            window.close()

    def on_update(self, elapsed: float) -> None:
        self.update(max(elapsed, 0))
        if self._is_over():
            self.on_close()

    def on_draw(self) -> None:
        visible = stack_of(self._scenes).visible()
        if visible and visible[0].background.a < 255:  # there is nothing to show through it
            self._window.clear(color=visible[0].background._replace(a=255))
        self.draw()
        self._notice.draw()

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        return self._press(self._devices.key_name(symbol))

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> bool:
        return self._press(self._devices.button_name(button))

    def on_close(self) -> bool:
        import pyglet

        pyglet.app.exit()
        return True  # `open` closes the window, once this frame is done with it

    def _press(self, name: str | None) -> bool:
        """Returns whether the key was the window's own, in which case the game does not see it."""
        action = self._actions.get(name or "")
        if action:
            action()
        return action is not None


class _Playing(_Windowed):
    def __init__(self, session: Session, keys: Keys, steps: int | None) -> None:
        super().__init__(session.scenes, keys.inspector)
        self._session, self._last_step = session, steps
        self._rewind_key, self._rewinding = keys.rewind, False
        for key, action, offered in [
            (keys.quit, self.on_close, True),
            (keys.restart, self._restart, session.can_restart),
            (keys.rewind, self._start_rewinding, True),
            (keys.save, self._save, session.quicksave),
            (keys.load, self._load, session.quicksave),
        ]:
            if key and offered:
                if key in self._actions or key == keys.inspector:
                    raise BadValueError(f"The key {key!r} has two jobs. Give one another key.")
                self._actions[key] = action

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        if self._devices.key_name(symbol) == self._rewind_key:
            self._rewinding = False

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if self._devices.button_name(button) == self._rewind_key:
            self._rewinding = False

    def on_deactivate(self) -> None:
        self._rewinding = False

    def _step(self) -> None:
        if not self._rewinding:
            self._session.step()
            return
        world, poses = self.world, self.world.service(PoseHistory)
        shown = poses.now()
        went_back = self._session.step_back()
        if world is self.world:
            poses.blend_from(shown)
        self._notice.show("Rewinding" if went_back else "No further back", 0.15)

    def _is_over(self) -> bool:
        last = self._last_step
        return not self._scenes or (last is not None and self.world.steps >= last)

    def _restart(self) -> None:
        self._session.restart()

    def _start_rewinding(self) -> None:
        self._rewinding = True

    def _save(self) -> None:
        if self._session.can_save():
            self._attempt(self._session.save, "Saved", "Could not save")
        else:
            self._notice.show("There is no game to save here")

    def _load(self) -> None:
        if self._session.has_saved():
            self._attempt(self._session.load, "Loaded", "Could not load")
        else:
            self._notice.show("Nothing has been saved yet")

    def _attempt(self, action: Callable[[], None], success: str, failure: str) -> None:
        """A full disk or a damaged file must not end the game."""
        try:
            action()
        except (CaromError, OSError) as error:
            print(f"carom: {error}", file=sys.stderr)
            self._notice.show(f"{failure}: the terminal says why", 4)
        else:
            self._notice.show(success)
        self._under_way = False  # the time that it took is not the game's


class _Reloading(_Playing):
    """Play that follows the game's files, and waits where other play would raise."""

    def __init__(self, session: Session, keys: Keys, reloader: Reloader) -> None:
        from .problem_screen import ProblemScreen

        super().__init__(session, keys, None)
        self._reloader, self._screen = reloader, ProblemScreen()
        self._restart_key = keys.restart.title() if keys.restart and session.can_restart else None
        self._since_poll = _POLL_INTERVAL
        self._recording_ended = False

    def on_update(self, elapsed: float) -> None:
        self._since_poll += elapsed
        if self._since_poll >= _POLL_INTERVAL:
            self._since_poll = 0
            if reload := self._reloader.poll(self._scenes, self._end_history):
                self._go_on(reload)
        if self._reloader.problem:
            self._speaker.update(self.world, [], silent=True)
            return
        with self._reloader.guard():
            super().on_update(elapsed)

    def on_draw(self) -> None:
        if self._reloader.problem:
            self._notice.show("", 0)
            self._window.clear()  # the game may fail before it has drawn anything
        with self._reloader.guard():
            super().on_draw()
        if problem := self._reloader.problem:
            again = f", or press {self._restart_key} to restart" if self._restart_key else ""
            hint = f"The game is waiting. Save a file to go on{again}."
            with self._reloader.guard():
                self._screen.draw(problem, hint, self._window.get_size())

    def _press(self, name: str | None) -> bool:
        with self._reloader.guard():
            return super()._press(name)
        return True

    def _restart(self) -> None:
        self._notice.show("", 0)
        self._reloader.restart(self._session.restart)

    def _end_history(self) -> None:
        self._recording_ended |= self._session.end_history()

    def _go_on(self, reload: Reload) -> None:
        if not self._scenes:  # a restart failed, and left no scene
            self._restart()
        queue_of(self.world.input).catch_up()  # what was pressed meanwhile is not for the game
        self._under_way = False  # nor is the time that it took
        again = (
            f"Press {self._restart_key} to restart" if self._restart_key else "Run the game again"
        )
        notes = [f"{note}." for note in reload.restart] + [f"{again} and see it."] * bool(
            reload.restart
        )
        notes += [f"The top level of {name} has changed. Run it again." for name in reload.relaunch]
        notes += ["The recording ends here."] * self._recording_ended
        self._recording_ended = False
        heading = textwrap.shorten(f"Reloaded {', '.join(path.name for path in reload.files)}", 60)
        if notes:
            print(f"carom: {heading}.", *notes, file=sys.stderr)
        self._notice.show("\n".join([heading, *notes[-6:]]), 8 if notes else 1.5)


class _Replaying(_Windowed):
    def __init__(self, player: Player) -> None:
        super().__init__(player.scenes)
        self._player = player
        self._actions["escape"] = self.on_close

    def _step(self) -> None:
        player = self._player
        player.step()
        differs = "" if player.differs_at is None else f", differs since {player.differs_at:,}"
        self._notice.show(f"Replay: step {player.steps:,}{differs}")

    def _is_over(self) -> bool:
        return self._player.finished
