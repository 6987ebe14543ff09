"""From pyglet's controller events to the names that `Input` goes by."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from ..engine.input.controls import DIRECTIONS, PADS, SIDES
from ..engine.input.state import Input
from ..engine.vector import Vec2

DEAD_ZONE = 0.2  # of a stick's travel; a worn one rests about this far from the middle
_TRIGGER_DEAD_ZONE = 0.05
_LINUX_NEEDS = ("/dev/input", "/proc/bus/input/devices")
_PARTS = {name: name for name in ("a", "b", "x", "y", "start", "back")} | {
    f"{side}{part}": f"{side}_{part}" for side in SIDES for part in ("shoulder", "trigger", "stick")
}


class Controllers:
    """Handlers for every controller, which feed whichever Input `target()` gives.

    A new controller takes the lowest free number, so unplugging one does not renumber the others.
    """

    def __init__(self, target: Callable[[], Input]) -> None:
        self._target = target
        self._manager: Any = None
        self._pads: dict[Any, str] = {}  # by controller
        self._spare: list[Any] = []  # plugged in, and waiting for a number
        self._amounts: dict[str, float] = {}  # by name; only what is not at rest

    def open(self) -> None:
        if (manager := _manager()) is not None:
            self.listen_to(manager)

    def listen_to(self, manager: Any) -> None:
        self._manager = manager
        manager.push_handlers(on_connect=self.on_connect, on_disconnect=self.on_disconnect)
        for controller in manager.get_controllers():
            self.on_connect(controller)

    def close(self) -> None:
        if self._manager is not None:
            self._manager.remove_handlers(
                on_connect=self.on_connect, on_disconnect=self.on_disconnect
            )
        self._manager, self._spare = None, []
        for controller in list(self._pads):
            self.on_disconnect(controller)

    def on_connect(self, controller: Any) -> None:
        from pyglet.input import DeviceException

        if controller in self._pads or controller in self._spare:
            return
        free = [pad for pad in PADS if pad not in self._pads.values()]
        if not free:
            self._spare.append(controller)
            return
        with suppress(DeviceException, OSError):  # not ours to read, or unplugged again already
            controller.open()
            controller.push_handlers(self)
            self._pads[controller] = free[0]

    def on_disconnect(self, controller: Any) -> None:
        if controller in self._spare:
            self._spare.remove(controller)
        if controller not in self._pads:
            return
        for name in list(self._amounts):
            pad, _, part = name.partition("_")
            if pad == self._pads[controller]:
                self._set(controller, part, 0)
        del self._pads[controller]
        controller.remove_handlers(self)
        with suppress(OSError):
            controller.close()
        if self._spare:
            self.on_connect(self._spare.pop(0))

    def on_button_press(self, controller: Any, button: str) -> None:
        if button in _PARTS:
            self._set(controller, _PARTS[button], 1)

    def on_button_release(self, controller: Any, button: str) -> None:
        if button in _PARTS:
            self._set(controller, _PARTS[button], 0)

    def on_trigger_motion(self, controller: Any, trigger: str, value: float) -> None:
        self._set(controller, _PARTS[trigger], _past(_TRIGGER_DEAD_ZONE, value))

    def on_dpad_motion(self, controller: Any, vector: Sequence[float]) -> None:
        self._point(controller, "", Vec2(*vector))

    def on_stick_motion(self, controller: Any, stick: str, vector: Sequence[float]) -> None:
        """The dead zone is round, so that it does not pull a stick towards the axes."""
        lean = Vec2(*vector)
        lean = lean.normalized() * _past(DEAD_ZONE, lean.length)
        self._point(controller, f"{_PARTS[stick]}_", lean)

    def _point(self, controller: Any, prefix: str, lean: Vec2) -> None:
        for direction, amount in zip(DIRECTIONS, (-lean.x, lean.x, -lean.y, lean.y), strict=True):
            self._set(controller, prefix + direction, _past(0, amount))

    def _set(self, controller: Any, part: str, amount: float) -> None:
        name, amount = f"{self._pads[controller]}_{part}", round(amount, 3)  # keeps replays short
        if amount != self._amounts.pop(name, 0):
            self._target().tilt(name, amount)
        if amount:
            self._amounts[name] = amount


@cache  # pyglet has no way to close one
def _manager() -> Any:
    """None where there can be no controllers."""
    import arcade

    # Asked first, because a manager that fails here also prints an error as it is collected.
    if sys.platform == "linux" and not all(os.access(path, os.R_OK) for path in _LINUX_NEEDS):
        return None
    with suppress(OSError):
        if hasattr(arcade, "ControllerManager"):  # headless arcade has none
            return arcade.ControllerManager()
    return None


def _past(dead_zone: float, amount: float) -> float:
    """0 at the edge of the dead zone, rising to 1."""
    return min((amount - dead_zone) / (1 - dead_zone), 1) if amount > dead_zone else 0
