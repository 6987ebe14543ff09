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
        if not owners.all():
            poses = np.where(owners == 0, _IDENTITY, poses)
        position, angle, scale = poses[:2], poses[2], poses[3:]
        if self.blend < 1 and self.start is not self.end and len(owners):
            start, back = self._start_of(slots, owners, poses), 1 - self.blend
            position = _towards(position, start[:2] - position, back)
            if (start[2] != angle).any():
                angle = _towards(angle, _short_way(start[2] - angle), back)
            if (start[3:] != scale).any():  # a mirror flips at once, and does not pass through zero
                scale = _towards(scale, np.copysign(start[3:], scale) - scale, back)
        rotation = np.empty((2, len(owners)), np.float32 if rough else np.float64)
        if (angle != 0).any():
            angle = _short_way(angle).astype(np.float32) if rough else angle
            np.cos(angle, out=rotation[0])
            np.sin(angle, out=rotation[1])
        else:
            rotation[0], rotation[1] = 1, 0
        return Poses(position.T, rotation.T, scale.T)

    def _start_of(self, slots: Rows | slice, owners: Rows, end: Rows) -> Rows:
        """An entity that was not there at the start has nowhere to come from, but its `end`."""
        earlier = self.start.owners
        if len(earlier) != len(self.end.owners):  # the world has grown since
            slots = np.arange(len(self.end.owners))[slots].clip(max=len(earlier) - 1)
        start, was_there = _pick(self.start.poses, slots), earlier[slots] == owners
        if was_there.all() and owners.all():
            return start
        return np.where(was_there & (owners != 0), start, end)


def _towards(end: Rows, change: Rows, part: float) -> Rows:
    """`end` plus a part of `change`, in whose memory it is worked out."""
    change *= part
    change += end
    return change


def _pick(poses: Rows, slots: Rows | slice) -> Rows:
    return poses[:, slots] if isinstance(slots, slice) else poses.take(slots, axis=1)


def _short_way(angles: Rows) -> Rows:
    """The same turns, from -pi to pi."""
    turned: Rows = angles - np.rint(angles * (1 / math.tau)) * math.tau
    return turned
