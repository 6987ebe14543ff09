"""Where things are at a moment between two steps."""

import math
from typing import NamedTuple

import numpy as np

from ...components.transform import Transform
from ...engine.camera import Camera
from ...engine.ecs.storage import Storage
from ...engine.jit import Rows
from ...engine.vector import Vec2

_IDENTITY = np.array([[0.0], [0.0], [0.0], [1.0], [1.0]])


class Moment(NamedTuple):
    """A copy of every Transform, by slot, and of the camera."""

    owners: Rows  # entity ids; 0 where there is no Transform
    poses: Rows  # five long rows, which numpy is fastest with: x, y, angle and the two scales
    center: Vec2
    zoom: float
    cuts: int

    @classmethod
    def of(cls, storage: Storage, camera: Camera) -> "Moment":
        table = storage.table(Transform)
        poses = table.rows.view(np.float64).reshape(-1, 5).T.copy()
        return cls(
            storage.entities * table.present, poses, camera._shown_center, camera.zoom, camera._cuts
        )

    def forget(self, slots: Rows) -> None:
        """Leave these entities nowhere to be blended from."""
        self.owners[slots[slots < len(self.owners)]] = 0


class Poses(NamedTuple):
    position: Rows
    rotation: Rows  # (cos, sin)
    scale: Rows

    def to_world(self, points: Rows) -> Rows:
        """Each of `points` through the pose in the same row."""
        x, y = (points * self.scale).T
        cos, sin = self.rotation.T
        world: Rows = self.position + np.column_stack((cos * x - sin * y, sin * x + cos * y))
        return world

    def to_local(self, points: Rows) -> Rows:
        (x, y), (cos, sin) = (points - self.position).T, self.rotation.T
        local: Rows = np.column_stack((cos * x + sin * y, cos * y - sin * x)) / self.scale
        return local


class Between(NamedTuple):
    """The moment `blend` of the way from `start` to `end`."""

    start: Moment
    end: Moment
    blend: float
    time: float  # the world's, in seconds

    def camera(self) -> tuple[Vec2, float]:
        """The centre and zoom. Blending units a pixel keeps the point being zoomed about still."""
        start, end, back = self.start, self.end, 1 - self.blend
        if start.cuts != end.cuts:
            return end.center, end.zoom
        zoom = end.zoom / (1 + (end.zoom / start.zoom - 1) * back)
        return end.center + (start.center - end.center) * back, zoom

    def carry(self, slots: Rows, points: Rows) -> Rows:
        """Where `points` are at this moment, if each is fixed to its entity as that stands now."""
        local = self._replace(blend=1).poses(slots).to_local(points)
        return self.poses(slots).to_world(local)

    def poses(self, slots: Rows | slice, *, rough: bool = False) -> Poses:
        """The poses of the entities in `slots`: the identity for one with no Transform.

        With `rough` the rotations are float32, which is all that GL keeps, and many times faster.
        """
        owners, poses = self.end.owners[slots], _pick(self.end.poses, slots)
        if self.blend < 1 and self.start is not self.end and len(owners):
            poses = self._blended(slots, owners, poses)
        if not owners.all():
            poses = np.where(owners == 0, _IDENTITY, poses)
        rotation = np.empty((2, len(owners)), np.float32 if rough else np.float64)
        if poses[2].any():
            angle = _short_way(poses[2]).astype(np.float32) if rough else poses[2]
            np.cos(angle, out=rotation[0])
            np.sin(angle, out=rotation[1])
        else:
            rotation[0], rotation[1] = 1, 0
        return Poses(poses[:2].T, rotation.T, poses[3:].T)

    def _blended(self, slots: Rows | slice, owners: Rows, end: Rows) -> Rows:
        earlier, start = self.start.owners, self.start.poses
        if len(earlier) != len(self.end.owners):  # the world has grown since
            slots = np.arange(len(self.end.owners))[slots].clip(max=len(earlier) - 1)
        start = _pick(start, slots)
        change: Rows = start - end
        if change[2].any():
            change[2] = _short_way(change[2])
        if change[3:].any():  # a change of sign flips at once; blended, it would pass through zero
            change[3:] = np.copysign(start[3:], end[3:]) - end[3:]
        # An entity that was not there at the start has nowhere to come from.
        was_there = earlier[slots] == owners
        change *= 1 - self.blend if was_there.all() else was_there * (1 - self.blend)
        change += end
        return change


def _pick(poses: Rows, slots: Rows | slice) -> Rows:
    return poses[:, slots] if isinstance(slots, slice) else poses.take(slots, axis=1)


def _short_way(angles: Rows) -> Rows:
    """The same turns, from -pi to pi."""
    turned: Rows = angles - np.rint(angles * (1 / math.tau)) * math.tau
    return turned
