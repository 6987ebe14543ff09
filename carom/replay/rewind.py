"""The recent past of a world, for running time backwards."""

from collections import deque
from typing import NamedTuple

from ..engine.state.footprint import Footprint
from ..engine.state.snapshot import Snapshot, state_in
from ..engine.state.system_names import stepped_systems
from ..engine.vector import Vec2
from ..engine.view.camera import framing_of
from ..systems.camera.controls import CameraControls
from ..world import World

MAX_MOMENTS = 3600  # a minute, at 60 steps a second
MAX_BYTES = 256 << 20


class _Moment(NamedTuple):
    snapshot: Snapshot
    center: Vec2
    height: float  # of the view, in units, so that it survives a resize of the window
    size: int  # bytes, leaving out what it shares with the moment after
    place: int  # in the recording


class RewindBuffer:
    """A snapshot for each recent step. The oldest go when there are too many, or too large."""

    def __init__(self, world: World, place: int) -> None:
        self.world = world
        self._moments: deque[_Moment] = deque()
        self._bytes = 0
        self._systems: list[str] = []
        self._footprint: Footprint | None = None  # of the latest moment, unless it has gone back
        self.keep(place)

    def keep(self, place: int) -> None:
        """Add the present, which a recording reaches after `place` steps."""
        snapshot, camera = self.world.snapshot(), self.world.camera
        if self._systems != (systems := [*stepped_systems(self.world)]):
            self._moments.clear()  # a system has come or gone, and no restore can undo that
            self._systems, self._bytes = systems, 0
        before, self._footprint = self._footprint, Footprint(state_in(snapshot), self._footprint)
        if self._moments:
            latest = self._moments[-1]
            before = before or Footprint(state_in(latest.snapshot), self._footprint)
            self._moments[-1] = latest._replace(size=before.apart_from(self._footprint))
            self._bytes += self._moments[-1].size - latest.size
        size, height = self._footprint.total, camera.size[1] / camera.zoom
        self._moments.append(_Moment(snapshot, camera.center, height, size, place))
        self._bytes += size
        while len(self._moments) > MAX_MOMENTS or (
            self._bytes > MAX_BYTES and len(self._moments) > 1
        ):
            self._bytes -= self._moments.popleft().size

    def back(self, *, to_latest: bool = False) -> int | None:
        """Undo one step, or all since the latest kept. Returns the place, or None if it cannot."""
        if self._systems != [*stepped_systems(self.world)]:
            return None
        if not to_latest:
            if len(self._moments) == 1:
                return None
            self._bytes -= self._moments.pop().size
            self._footprint = None
        moment, world = self._moments[-1], self.world
        world.restore(moment.snapshot)
        framing_of(world.camera).shake.stop()
        # A camera that the game steers goes back with it. One that the player steers stays put.
        if not any(isinstance(system, CameraControls) for system in world.systems):
            world.camera.center = moment.center
            world.camera.zoom_by(world.camera.size[1] / moment.height / world.camera.zoom)
        return moment.place
