"""Keys, mouse and controllers, as a world's systems see them."""

from collections import deque
from typing import Any, Literal, NamedTuple

from .. import checks
from ..vector import Vec2, VectorLike
from ..view.camera import Camera
from .actions import Actions
from .controls import CONTROLS, KEYS, MOUSE_BUTTONS, unknown_name

# How far a stick or trigger goes to count as down, and comes back to count as up. The gap keeps a
# trembling thumb from pressing again and again.
PRESS_POINT, RELEASE_POINT = 0.5, 0.4

_Happening = tuple[Literal["tilt", "move", "wheel"], Any]


class StepInput(NamedTuple):
    """All that one step can know about the player. Plain values, so that it can be recorded."""

    down: frozenset[str] = frozenset()
    pressed: frozenset[str] = frozenset()
    released: frozenset[str] = frozenset()
    mouse: Vec2 = Vec2()
    mouse_screen: Vec2 = Vec2()
    scroll: float = 0.0
    tilts: tuple[tuple[str, float], ...] = ()  # the strengths between 0 and 1, sorted by name
    mouse_delta: Vec2 = Vec2()


class Input:
    """Keys, buttons and sticks by name, such as "a", "space", "mouse_left" and "pad_start".

    An action, made by `bind`, can be used wherever such a name can. What this reports changes only
    as a step begins. The window feeds it through `press`, `release`, `tilt`, `move_mouse` and
    `turn_wheel`, and a test can do the same.
    """

    __slots__ = (
        *("_actions", "_camera", "_dictated", "_down", "_now", "_pointer", "_tilts", "_view"),
        *("_waiting", "cursor_visible"),
    )

    def __init__(self, camera: Camera) -> None:
        self.cursor_visible: bool = True
        """Whether the window shows the mouse cursor."""
        self._camera = camera
        self._actions = Actions()
        self._down: set[str] = set()  # as fed, with no actions worked out
        self._tilts: dict[str, float] = {}  # likewise
        self._now = StepInput()
        self._dictated: StepInput | None = None
        self._view: object = None  # what `_now` was made from, if nothing has happened since
        self._pointer: Vec2 | None = None  # taken to be mid-view until the mouse first moves
        self._waiting: deque[_Happening] = deque()

    def bind(self, action: str, *controls: str) -> None:
        """Make `action` a name for any of `controls`, in place of those it had.

            world.input.bind("jump", "space", "w", "pad_a")

        Bindings are the player's settings: no snapshot or saved game holds them. The next
        scenes have them too, unless they bind the same action themselves.
        """
        self._actions.bind(action, controls)
        self._view = None

    @property
    def bindings(self) -> dict[str, tuple[str, ...]]:
        """A copy of each action's controls."""
        return dict(self._actions.bound)

    def held(self, name: str) -> bool:
        """Whether it is down. A tap shorter than a step counts for that step."""
        return self._actions.checked(name) in self._now.down or name in self._now.pressed

    def pressed(self, name: str) -> bool:
        """Whether it has just gone down. Exactly one step sees each press."""
        return self._actions.checked(name) in self._now.pressed

    def released(self, name: str) -> bool:
        """Whether it has just come up. If it was also `pressed`, the press came first."""
        return self._actions.checked(name) in self._now.released

    def any_pressed(self) -> str | None:
        """The name of a key, button or stick that has just gone down, ready for `bind`."""
        return min(self._now.pressed & CONTROLS, default=None)

    def strength(self, name: str) -> float:
        """How far a stick or trigger is pushed, from 0 to 1. A held key gives 1."""
        held = float(self.held(name))
        return next((amount for each, amount in self._now.tilts if each == name), held)

    def axis(self, negative: str, positive: str) -> float:
        """From -1 to 1, as in `axis("left", "right")`. Keys give just -1, 0 or 1."""
        return self.strength(positive) - self.strength(negative)

    def vector(self, left: str, right: str, down: str, up: str) -> Vec2:
        """Two axes as a direction no longer than 1, so that a diagonal is no faster."""
        way = Vec2(self.axis(left, right), self.axis(down, up))
        return way / max(way.length, 1)

    @property
    def mouse(self) -> Vec2:
        """The point of the world that was under the cursor as the step began."""
        return self._now.mouse

    @property
    def mouse_screen(self) -> Vec2:
        """The cursor in pixels from the window's lower left corner."""
        return self._now.mouse_screen

    @property
    def mouse_delta(self) -> Vec2:
        """Pixels that the cursor has moved since the last step. A moving camera does not count."""
        return self._now.mouse_delta

    @property
    def scroll(self) -> float:
        """Notches that the wheel has turned since the last step, positive away from the player."""
        return self._now.scroll

    def press(self, name: str) -> None:
        """Push a key, button or action down, from the next step until `release`."""
        self.tilt(name, 1)

    def release(self, name: str) -> None:
        """Let a key, button or action up, from the next step on."""
        self.tilt(name, 0)

    def tilt(self, name: str, amount: float) -> None:
        """Push a stick, trigger or action part of the way, from 0 to 1. From 0.5 it is held."""
        push = self._actions.checked(name), checks.number("amount", amount, 0, 1)
        self._waiting.append(("tilt", push))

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
        """Add to the next step's `scroll`. Positive is away from the player."""
        self._waiting.append(("wheel", checks.number("notches", notches, -1e6, 1e6)))

    def _take_over(self, other: "Input") -> None:
        """Become the input that the player feeds. What is held stays so, with no new press."""
        self._actions.inherit(other._actions)
        self._down, self._tilts = set(other._down), dict(other._tilts)
        self._waiting += other._waiting
        other._waiting.clear()
        self._pointer, self._view = other._pointer, None

    def _catch_up(self) -> None:
        """Note what is held by now. No step will see the presses on the way there."""
        while self._waiting:
            self._take_waiting()
        self._view = None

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
        camera, now = self._camera, self._now
        if not (self._waiting or now.pressed or now.released or now.scroll):
            view = (self._pointer, camera._center, camera._zoom, camera._size)
            if view == self._view:
                return
            self._view = view
        else:
            self._view = None
        was_at = self._pointer or camera._middle
        pressed, released, scroll = self._take_waiting()
        down, pressed, released = self._actions.resolve(self._down, pressed, released)
        released |= now.down - down  # let go in another scene, or bound to another key
        pixel = self._pointer or self._camera._middle
        self._now = StepInput(
            frozenset(down),
            frozenset(pressed),
            frozenset(released),
            self._camera.to_world(pixel),
            pixel,
            scroll,
            self._actions.strengths(self._down, self._tilts),
            pixel - was_at,
        )

    def _take_waiting(self) -> tuple[set[str], set[str], float]:
        """What went down, what came up, and how far the wheel turned."""
        pressed: set[str] = set()
        released: set[str] = set()
        scroll = 0.0
        while self._waiting:
            happening, value = self._waiting[0]
            if happening == "tilt":
                name, amount = value
                if amount >= PRESS_POINT and name not in self._down:
                    if name in released:
                        break
                    self._down.add(name)
                    pressed.add(name)
                elif amount < RELEASE_POINT and name in self._down:
                    self._down.remove(name)
                    released.add(name)
                self._tilts.pop(name, None)
                if 0 < amount < 1:
                    self._tilts[name] = amount
            elif happening == "move":
                if not (pressed | released).isdisjoint(MOUSE_BUTTONS):
                    break
                self._pointer = value
            else:
                scroll += value
            self._waiting.popleft()
        return pressed, released, scroll


def checked_name(name: str) -> str:
    """The name of a key or a mouse button."""
    if not isinstance(name, str) or name not in KEYS + MOUSE_BUTTONS:
        raise unknown_name(name, KEYS + MOUSE_BUTTONS)
    return name
