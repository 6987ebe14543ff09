"""From what the player does, as it happens, to what each step sees."""

from collections import deque
from typing import Any, Literal, NamedTuple, TypeAlias

from ..vector import Vec2
from ..view.camera import Camera, sole_view
from ..view.viewport import camera_under
from .actions import Actions
from .controls import MOUSE_BUTTONS

# How far a stick or trigger goes to count as down, and comes back to count as up. The gap keeps a
# trembling thumb from pressing again and again.
PRESS_POINT, RELEASE_POINT = 0.5, 0.4

InputEvent: TypeAlias = tuple[Literal["tilt", "move", "wheel"], Any]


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


class InputQueue:
    def __init__(self, camera: Camera) -> None:
        self.camera = camera  # that the mouse points through
        self.actions = Actions()
        self.waiting: deque[InputEvent] = deque()
        self.down: set[str] = set()  # as fed, with no actions worked out
        self.tilts: dict[str, float] = {}  # likewise
        self.pointer: Vec2 | None = None  # taken to be mid-view until the mouse first moves
        self.now = StepInput()
        self._override: StepInput | None = None
        self._view: object = None  # what `now` was made from, if nothing has happened since

    @property
    def _cursor(self) -> Vec2:
        return self.pointer or Vec2(*self.camera.size) / 2

    def bind(self, action: str, controls: tuple[str, ...]) -> None:
        self.actions.bind(action, controls)
        self._view = None

    def take_over(self, other: "InputQueue") -> None:
        """Become the input that the player feeds. What is held stays so, with no new press."""
        self.actions.inherit(other.actions)
        self.down, self.tilts = set(other.down), dict(other.tilts)
        self.waiting += other.waiting
        other.waiting.clear()
        self.pointer, self._view = other.pointer, None

    def catch_up(self) -> None:
        """Note what is held by now. No step will see the presses on the way there."""
        while self.waiting:
            self._take_waiting()
        self._view = None

    def override_next(self, recorded: StepInput) -> None:
        """Give the next step exactly this, whatever the player does."""
        self._override = recorded

    def begin_step(self) -> None:
        """Hand what happened since the last step to this one.

        Whatever would hide an earlier event waits for the next step: a second press of one key,
        or a move away from where a button went down or up. So a slow frame loses no click.
        """
        if self._override is not None:
            self.now, self._override, self._view = self._override, None, None
            self.waiting.clear()
            return
        now, sole = self.now, sole_view(self.camera)
        if sole and not (self.waiting or now.pressed or now.released or now.scroll):
            view = (self.pointer, sole)
            if view == self._view:
                return
            self._view = view
        else:
            self._view = None
        was_at = self._cursor
        pressed, released, scroll = self._take_waiting()
        down, pressed, released = self.actions.resolve(self.down, pressed, released)
        released |= now.down - down  # let go in another scene, or bound to another key
        camera, pixel = camera_under(self.camera, self._cursor)
        self.now = StepInput(
            frozenset(down),
            frozenset(pressed),
            frozenset(released),
            camera.to_world(pixel),
            self._cursor,
            scroll,
            self.actions.strengths(self.down, self.tilts),
            self._cursor - was_at,
        )

    def _take_waiting(self) -> tuple[set[str], set[str], float]:
        """What went down, what came up, and how far the wheel turned."""
        pressed: set[str] = set()
        released: set[str] = set()
        scroll = 0.0
        while self.waiting:
            event, value = self.waiting[0]
            if event == "tilt":
                name, amount = value
                if amount >= PRESS_POINT and name not in self.down:
                    if name in released:
                        break
                    self.down.add(name)
                    pressed.add(name)
                elif amount < RELEASE_POINT and name in self.down:
                    self.down.remove(name)
                    released.add(name)
                self.tilts.pop(name, None)
                if 0 < amount < 1:
                    self.tilts[name] = amount
            elif event == "move":
                if not (pressed | released).isdisjoint(MOUSE_BUTTONS):
                    break
                self.pointer = value
            else:
                scroll += value
            self.waiting.popleft()
        return pressed, released, scroll
