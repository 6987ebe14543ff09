"""The recent past of a world, for running time backwards."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np

from ..engine.state.snapshot import Snapshot, WorldState, setup_of, state_in
from ..engine.vector import Vec2
from ..engine.view.camera import framing_of
from ..systems.camera.controls import CameraControls
from ..world import World

MAX_MOMENTS = 3600  # a minute, at 60 steps a second
MAX_BYTES = 256 << 20
_OBJECT_BYTES = 500  # about what a small Python object takes, with its attributes
_FIXED_BYTES = 30_000  # mostly the state of `world.random`


class _Moment(NamedTuple):
    snapshot: Snapshot
    center: Vec2
    height: float  # of the view, in units, so that it survives a resize of the window
    size: int  # bytes, leaving out what it shares with the moment before
    place: int  # in the recording


class RewindBuffer:
    """A snapshot for each recent step. The oldest go when there are too many, or too large."""

    def __init__(self, world: World, place: int) -> None:
        self.world = world
        self._moments: deque[_Moment] = deque()
        self._bytes = 0
        self._arrays: dict[int, int] = {}  # those of the latest moment
        self.keep(place)

    def keep(self, place: int) -> None:
        """Add the present, which a recording reaches after `place` steps."""
        snapshot, camera = self.world.snapshot(), self.world.camera
        state = state_in(snapshot)
        if self._moments and state_in(self._moments[-1].snapshot).setup != state.setup:
            self._moments.clear()  # a system has come or gone, and no restore can undo that
            self._bytes = 0
        shared, self._arrays = self._arrays, _array_sizes(state)
        size = _FIXED_BYTES + _OBJECT_BYTES * sum(map(len, state.objects.values()))
        size += sum(count for key, count in self._arrays.items() if key not in shared)
        height = camera.size[1] / camera.zoom
        self._moments.append(_Moment(snapshot, camera.center, height, size, place))
        self._bytes += size
        while len(self._moments) > MAX_MOMENTS or (
            self._bytes > MAX_BYTES and len(self._moments) > 1
        ):
            self._bytes -= self._moments.popleft().size

    def back(self, *, to_latest: bool = False) -> int | None:
        """Undo one step, or all since the latest kept. Returns the place, or None if it cannot."""
        if state_in(self._moments[-1].snapshot).setup != setup_of(self.world):
            return None
        if not to_latest:
            if len(self._moments) == 1:
                return None
            self._bytes -= self._moments.pop().size
        self._arrays = {}
        moment, world = self._moments[-1], self.world
        world.restore(moment.snapshot)
        framing_of(world.camera).shake.stop()
        # A camera that the game steers goes back with it. One that the player steers stays put.
        if not any(isinstance(system, CameraControls) for system in world.systems):
            world.camera.center = moment.center
            world.camera.zoom_by(world.camera.size[1] / moment.height / world.camera.zoom)
        return moment.place


def _array_sizes(state: WorldState) -> dict[int, int]:
    """The bytes of each array and list in a snapshot, by id. It looks one level into objects."""
    objects = (each for copies in state.objects.values() for each in copies)
    waiting: list[Any] = [vars(state.structure), state.columns, state.services]
    waiting += [
        *(each.own for each in state.systems),
        *(getattr(each, "__dict__", None) for each in objects),
    ]
    sizes = {}
    while waiting:
        value = waiting.pop()
        if isinstance(value, np.ndarray):
            sizes[id(value)] = value.nbytes
        elif isinstance(value, list | deque):
            sizes[id(value)] = 8 * len(value)
        elif isinstance(value, dict):
            waiting += value.values()
        elif isinstance(value, tuple):
            waiting.extend(value)
    return sizes
