"""An entity that rides on another."""

import math
from typing import Self

from ..engine.ecs.component import Component
from ..engine.ecs.fields import Number, Reference, Vector, field
from ..engine.ecs.storage import Storage
from ..engine.errors import BadValueError, SetupError
from ..engine.limits import MAX_ANGLE, MAX_COORDINATE, MAX_SCALE, MIN_SCALE
from ..engine.math.plane import clamp
from .transform import Scale, Transform


class Parent(Reference):
    """Checks a new parent against the world that the component is in."""

    def __set__(self, handle: Component, value: int) -> None:
        if handle._table is not None:
            storage, slot = handle._table.storage, handle._start // handle._table.row_size
            check_parent(storage, self.encode(value)[0], int(storage.entities[slot]))
        super().__set__(handle, value)


class ChildOf(Component):
    """Keeps the entity at this position, angle and scale in the frame of `parent`.

    The world works out the entity's Transform from these, so move a child by changing them.
    Despawning the parent despawns the child.
    """

    parent: Parent = field(low=1)
    position: Vector = field(default=(0, 0), low=-MAX_COORDINATE, high=MAX_COORDINATE)
    """In the parent's frame, so its scale and angle apply."""
    angle: Number = field(default=0, low=-MAX_ANGLE, high=MAX_ANGLE)
    """Radians anticlockwise from the parent's x axis."""
    scale: Scale = field(default=(1, 1))
    """Multiplies the parent's."""

    _needs = ((Transform,),)
    _companion = Transform
    _owners = ("parent",)

    def _pose_on(self, frame: Transform) -> Transform:
        """What `TransformTree.compose` gives, for one child and without numpy's overhead."""
        across, up = frame.scale
        position = frame.to_world(self.position)
        angle = frame.angle + self.angle * math.copysign(1, across * up)
        factors = across * self.scale.x, up * self.scale.y
        return Transform(
            [clamp(part, -MAX_COORDINATE, MAX_COORDINATE) for part in position],
            clamp(angle, -MAX_ANGLE, MAX_ANGLE),
            [math.copysign(clamp(abs(each), MIN_SCALE, MAX_SCALE), each) for each in factors],
        )

    @classmethod
    def _keeping(cls, pose: Transform, parent: int, frame: Transform) -> Self:
        """The offset from `frame` that gives `pose`."""
        across, up = frame.scale
        angle = (pose.angle - frame.angle) * math.copysign(1, across * up)
        scale = pose.scale.x / across, pose.scale.y / up
        return cls(parent, frame.to_local(pose.position), angle, scale)


def check_parent(storage: Storage, parent: int, child: int | None = None) -> None:
    """Refuse a parent that cannot carry a child, or that descends from this one."""
    if parent not in storage.slots:
        raise SetupError(f"Entity {parent} is not alive, so it cannot be a parent.")
    if not storage.table(Transform).present[storage.slots[parent]]:
        raise SetupError(f"Entity {parent} has no Transform, so it cannot be a parent. Add one.")
    links, seen, ancestor = storage.table(ChildOf).objects, set(), parent
    while child is not None and ancestor in storage.slots and ancestor not in seen:
        if ancestor == child:
            raise BadValueError(
                f"Entity {child} cannot be a child of {parent}, which is itself or descends from "
                "it. Remove a ChildOf between them first."
            )
        seen.add(ancestor)
        link = links[storage.slots[ancestor]]
        ancestor = 0 if link is None else link.parent
