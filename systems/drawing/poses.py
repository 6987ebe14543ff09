"""Where things are at a moment between two steps."""

import math
from typing import NamedTuple

import numpy as np

from ...components.transform import Transform
from ...engine.camera import Camera
from ...engine.ecs.storage import Storage
from ...engine.jit import Rows
from ...engine.jit.buffer import grown
from ...engine.vector import Vec2


class Moment(NamedTuple):
    """A copy of every Transform, by slot, and of the camera."""

    owners: Rows  # entity ids; 0 where there is no Transform
    poses: Rows
    center: Vec2
    zoom: float

    @classmethod
    def of(cls, storage: Storage, camera: Camera) -> "Moment":
        table = storage.table(Transform)
        poses = grown(table.rows, storage.capacity)
        return cls(storage.entities * table.present, poses, camera._shown_center, camera.zoom)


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
        zoom = end.zoom / (1 + (end.zoom / start.zoom - 1) * back)
        return end.center + (start.center - end.center) * back, zoom

    def carry(self, slots: Rows, points: Rows) -> Rows:
        """Where `points` are at this moment, if each is fixed to its entity as that stands now."""
        local = self._replace(blend=1).poses(slots).to_local(points)
        return self.poses(slots).to_world(local)

    def poses(self, slots: Rows) -> Poses:
        """The poses of the entities in `slots`: the identity for one with no Transform."""
        owners, end = self.end.owners[slots], self.end.poses.take(slots)
        position, angle, scale = end["position"], end["angle"], end["scale"]
        if self.blend < 1:
            # An entity that was not there at the start has nowhere to come from.
            was_there = self.start.owners.take(slots, mode="clip") == owners
            start = self.start.poses.take(slots, mode="clip")
            back = was_there * (1 - self.blend)
            position += (start["position"] - position) * back[:, None]
            turn = start["angle"] - angle
            angle += (turn - np.rint(turn / math.tau) * math.tau) * back  # the short way round
            # A change of sign flips at once; blended, it would pass through zero.
            scale += (np.copysign(start["scale"], scale) - scale) * back[:, None]
        if not owners.all():
            position[owners == 0], angle[owners == 0], scale[owners == 0] = 0, 0, 1
        return Poses(position, np.column_stack((np.cos(angle), np.sin(angle))), scale)
