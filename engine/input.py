"""Keys and mouse, as a world's systems see them."""

import string
from collections import deque
from typing import Any, Literal, NamedTuple

from . import checks
from .camera import Camera
from .errors import BadTypeError, BadValueError, suggest
from .vector import Vec2, VectorLike

MOUSE_BUTTONS = ("mouse_left", "mouse_middle", "mouse_right")
KEYS = (
    *string.ascii_lowercase,
    *string.digits,
    *(f"f{number}" for number in range(1, 13)),
    *(f"num_{digit}" for digit in string.digits),
    *("left", "right", "up", "down", "home", "end", "page_up", "page_down"),
    *("space", "enter", "escape", "tab", "backspace", "delete", "insert"),
    *("shift", "ctrl", "alt"),
    *("minus", "equal", "comma", "period", "slash", "backslash"),
    *("semicolon", "apostrophe", "grave", "bracket_left", "bracket_right"),
)
_NAMES = dict.fromkeys(KEYS + MOUSE_BUTTONS)
# Spellings too far from the right one for `suggest` to find it.
_MEANT = {" ": "space", "return": "enter", "control": "ctrl", "click": "mouse_left"}
_MEANT |= {button[6:] + "_mouse": button for button in MOUSE_BUTTONS}


class StepInput(NamedTuple):
    """All that one step can know about the player. Plain values, so that it can be recorded."""

    down: frozenset[str] = frozenset()
    pressed: frozenset[str] = frozenset()
    released: frozenset[str] = frozenset()
    mouse: Vec2 = Vec2()
    mouse_screen: Vec2 = Vec2()
    scroll: float = 0.0


class Input:
    """The keys and mouse buttons by name, such as "a", "space", "left" and "mouse_left".

    What it reports changes only as a step begins. The window feeds it through `press`, `release`,
    `move_mouse` and `turn_wheel`, and a test can do the same.
    """

    __slots__ = ("_camera", "_dictated", "_now", "_pointer", "_view", "_waiting", "cursor_visible")

    def __init__(self, camera: Camera) -> None:
        self.cursor_visible = True
        self._camera = camera
        self._now = StepInput()
        self._dictated: StepInput | None = None
        self._view: object = None  # what `_now` was made from, if nothing has happened since
        self._pointer: Vec2 | None = None  # taken to be mid-view until the mouse first moves
        self._waiting: deque[tuple[Literal["press", "release", "move", "wheel"], Any]] = deque()

    def held(self, name: str) -> bool:
        """Whether it is down. A tap shorter than a step counts for that step."""
        return checked_name(name) in self._now.down or name in self._now.pressed

    def pressed(self, name: str) -> bool:
        """Whether it has just gone down. Exactly one step sees each press."""
        return checked_name(name) in self._now.pressed

    def released(self, name: str) -> bool:
        """Whether it has just come up. If it was also `pressed`, the press came first."""
        return checked_name(name) in self._now.released

    def axis(self, negative: str, positive: str) -> int:
        """-1, 0 or 1 from a pair of held keys, as in `axis("left", "right")`."""
        return self.held(positive) - self.held(negative)

    @property
    def mouse(self) -> Vec2:
        """The point of the world that was under the cursor as the step began."""
        return self._now.mouse

    @property
    def mouse_screen(self) -> Vec2:
        """The cursor in pixels from the window's lower left corner."""
        return self._now.mouse_screen

    @property
    def scroll(self) -> float:
        """Notches that the wheel has turned since the last step, positive away from the player."""
        return self._now.scroll

    def press(self, name: str) -> None:
        """Push a key or button down, from the next step until `release`."""
        self._waiting.append(("press", checked_name(name)))

    def release(self, name: str) -> None:
        self._waiting.append(("release", checked_name(name)))

    def tap(self, name: str) -> None:
        """Press and release at once."""
        self.press(name)
        self.release(name)

    def move_mouse(self, pixel: VectorLike) -> None:
        """Put the cursor on a pixel. `camera.to_screen` gives the one for a point of the world."""
        pixel = checks.vector("pixel", pixel)
        if self._waiting and self._waiting[-1][0] == "move":
            self._waiting.pop()
        self._waiting.append(("move", pixel))

    def turn_wheel(self, notches: float) -> None:
        self._waiting.append(("wheel", checks.number("notches", notches, -1e6, 1e6)))

    def _take_over(self, other: "Input") -> None:
        """Become the input that the player feeds. What is held stays so, with no new press."""
        for name in sorted(self._now.down - other._now.down):
            self.release(name)
        self._now = self._now._replace(down=self._now.down | other._now.down)
        self._waiting += other._waiting
        other._waiting.clear()
        self._pointer, self._view = other._pointer, None

    def _dictate(self, recorded: StepInput) -> None:
        """Give the next step exactly this, whatever the player does."""
        self._dictated = recorded

    def _begin_step(self) -> None:
        """Hand what happened since the last step to this one.

        Whatever would hide an earlier event waits for the next step: a second press of one key,
        or a move away from where a button went down or up. So a slow frame loses no click.
        """
        if self._dictated is not None:
            self._now, self._dictated, self._view = self._dictated, None, None
            self._waiting.clear()
            return
        pixel, now = self._pointer or self._camera._middle, self._now
        if not (self._waiting or now.pressed or now.released or now.scroll):
            view = (pixel, self._camera.center, self._camera.zoom, self._camera.size)
            if view == self._view:
                return
            self._view = view
        else:
            self._view = None
        down, scroll = set(self._now.down), 0.0
        pressed: set[str] = set()
        released: set[str] = set()
        while self._waiting:
            action, value = self._waiting[0]
            if action == "press" and value not in down:
                if value in released:
                    break
                down.add(value)
                pressed.add(value)
            elif action == "release" and value in down:
                down.remove(value)
                released.add(value)
            elif action == "move":
                if not (pressed | released).isdisjoint(MOUSE_BUTTONS):
                    break
                self._pointer = value
            elif action == "wheel":
                scroll += value
            self._waiting.popleft()
        pixel = self._pointer or self._camera._middle
        self._now = StepInput(
            frozenset(down),
            frozenset(pressed),
            frozenset(released),
            self._camera.to_world(pixel),
            pixel,
            scroll,
        )


def checked_name(name: str) -> str:
    if not isinstance(name, str):
        raise BadTypeError(f"Keys go by name, such as 'space' or 'mouse_left', not {name!r}.")
    if name not in _NAMES:
        meant = _MEANT.get(name.lower(), name.lower())
        raise BadValueError(f"No key or button is named {name!r}. {suggest(meant, _NAMES)}")
    return name
