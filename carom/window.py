"""`run`: a world in a window."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from .devices import Devices
from .engine.camera import MAX_SIZE
from .engine.errors import BadTypeError, SetupError
from .engine.graphics.context import has_display, load_arcade
from .engine.input import checked_name
from .pacing import Pacer
from .systems.render import RenderSystem
from .world import World

if TYPE_CHECKING:
    from arcade import Window

_SHORTEST_FRAME = 1 / 240  # seconds; matters only where vertical sync does not hold frames back
_TITLE_AND_TASK_BARS = 80  # pixels of the screen's height that a window cannot count on


class NoWindowError(SetupError):
    """There is no display, or no OpenGL on it."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason} With no window, world.step(600) still simulates.")
        self.reason = reason


def run(
    game: World | Callable[[], World],
    *,
    title: str = "carom",
    quit_key: str | None = "escape",
    restart_key: str | None = "r",
) -> None:
    """Play a world in a window, until the window is closed or a system calls `world.close()`.

    Given a function that makes the world, `restart_key` closes the world and makes another.
    The window has the camera's size, or less if the screen is smaller.
    """
    if not isinstance(title, str):
        raise BadTypeError(f"title must be a string, not {title!r}.")
    for key in (quit_key, restart_key):
        if key is not None:
            checked_name(key)
    session = _Session(game, quit_key, restart_key)
    try:
        session.play(_open_window(session.world.camera.size, title))
    finally:
        if session.world is not game:
            session.world.close()


def _open_window(size: tuple[int, int], title: str) -> Window:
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
        shrink = min(1, room[0] / size[0], room[1] / size[1])
        window: Window = arcade.Window(
            *(max(1, round(side * shrink)) for side in size),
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


class _Session:
    """The world being played, and the window's handlers that step, draw and replace it."""

    _under_way: bool

    def __init__(
        self, game: World | Callable[[], World], quit_key: str | None, restart_key: str | None
    ) -> None:
        self._game = game
        self._quit_key = quit_key
        self._restart_key = restart_key if callable(game) else None
        self._cursor_visible = True
        self._begin()

    def play(self, window: Window) -> None:
        import pyglet

        self._window = window
        self._devices = Devices(lambda: self.world.input)
        window.push_handlers(self._devices)
        window.push_handlers(self)
        try:
            self.on_resize(*window.get_size())
            self.on_draw()  # shaders and fonts load now, and not in the game's time
            pyglet.app.run(None)
        finally:
            window.remove_handlers(self)
            window.remove_handlers(self._devices)
            window.close()

    def on_update(self, elapsed: float) -> None:
        # The time before a world's first frame went on setting it up.
        steps = self._pacer.steps_for(elapsed) if self._under_way else 1
        self._under_way = True
        for _ in range(steps):
            if _is_open(self.world):
                self.world.step()
        if not _is_open(self.world):
            self.on_close()
        elif self._cursor_visible != bool(self.world.input.cursor_visible):
            self._cursor_visible = not self._cursor_visible
            self._window.set_mouse_visible(self._cursor_visible)

    def on_draw(self) -> None:
        renderers = [each for each in self.world.systems if isinstance(each, RenderSystem)]
        if renderers:
            renderers[0].draw(self._pacer.blend)
        else:
            self._window.clear()

    def on_resize(self, width: int, height: int) -> None:
        if width > 0 and height > 0:  # a minimised window may have no size
            self.world.camera.size = (min(width, MAX_SIZE), min(height, MAX_SIZE))

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        """Returns whether the key was the window's own, in which case the game does not see it."""
        name = self._devices.key_name(symbol)
        if name is None or name not in (self._quit_key, self._restart_key):
            return False
        if name == self._quit_key:
            self.on_close()
        else:
            self.world.close()
            self._begin()
            self.on_resize(*self._window.get_size())
            self._devices.tell_cursor()
        return True

    def on_close(self) -> bool:
        import pyglet

        pyglet.app.exit()
        return True  # `play` closes the window, once this frame is done with it

    def _begin(self) -> None:
        world = self._game() if callable(self._game) else self._game
        if not isinstance(world, World):
            raise BadTypeError(f"run needs a World, or a function that returns one, not {world!r}.")
        if not _is_open(world):
            raise SetupError("This world has been closed. Make another to run.")
        if not any(isinstance(system, RenderSystem) for system in world.systems):
            raise SetupError("This world has nothing to draw it. Pass RenderSystem() to World.")
        world.prepare()
        self.world = world
        self._pacer = Pacer(world.dt)
        self._under_way = False


def _is_open(world: World) -> bool:
    return world._registry.close.alive
