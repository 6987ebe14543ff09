"""The recent past of a world, for running time backwards."""

from collections import deque
from typing import NamedTuple

from ..engine.state.footprint import Footprint
from ..engine.state.snapshot import Snapshot, state_in
from ..engine.state.system_names import stepped_systems
from ..engine.vector import Vec2
from ..engine.view.camera import Camera, framing_of
from ..engine.view.viewport import cameras_of
from ..systems.camera.controls import CameraControls
from ..world import World

MAX_MOMENTS = 3600  # a minute, at 60 steps a second
MAX_BYTES = 256 << 20


class _Moment(NamedTuple):
    snapshot: Snapshot
    # Each camera's centre, and the height of its view in units, which survives a resize.
    views: list[tuple[Camera, Vec2, float]]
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
        snapshot, cameras = self.world.snapshot(), cameras_of(self.world.camera)
        if self._systems != (systems := [*stepped_systems(self.world)]):
            self._moments.clear()  # a system has come or gone, and no restore can undo that
            self._systems, self._bytes = systems, 0
        before, self._footprint = self._footprint, Footprint(state_in(snapshot), self._footprint)
        if self._moments:
            latest = self._moments[-1]
            before = before or Footprint(state_in(latest.snapshot), self._footprint)
            self._moments[-1] = latest._replace(size=before.apart_from(self._footprint))
            self._bytes += self._moments[-1].size - latest.size
        size = self._footprint.total
        views = [(camera, camera.center, camera.size[1] / camera.zoom) for camera in cameras]
        self._moments.append(_Moment(snapshot, views, size, place))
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
        for camera in cameras_of(world.camera):
            framing_of(camera).shake.stop()
        # A camera that the game steers goes back with it. One that the player steers stays put.
        (_, center, height), *views = moment.views
        if not any(isinstance(system, CameraControls) for system in world.systems):
            views.append((world.camera, center, height))
        for camera, center, height in views:
            camera.center = center
            camera.zoom_by(camera.size[1] / height / camera.zoom)
        return moment.place
