"""An entity that rides on another."""

import math
from typing import Protocol, TypeVar

from ..engine.built_in import built_in
from ..engine.ecs.component import Component, row_of
from ..engine.ecs.fields import Number, Reference, Vector, field
from ..engine.errors import BadValueError, SetupError
from ..engine.limits import MAX_ANGLE, MAX_COORDINATE, MAX_SCALE, MIN_SCALE
from ..engine.math.plane import clamp
from .transform import Scale, Transform

T = TypeVar("T")


class Parent(Reference):
    """Checks a new parent against the world that the component is in."""

    def __set__(self, handle: Component, value: int) -> None:
        if row := row_of(handle):
            storage = row[0].storage
            check_parent(storage, self.encode(value)[0], int(storage.entities[row[1]]))
        super().__set__(handle, value)


@built_in
class ChildOf(Component, requires=Transform, despawn_with="parent"):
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


def pose_on(link: ChildOf, frame: Transform) -> Transform:
    """What `TransformTree.compose` gives, for one child and without numpy's overhead."""
    across, up = frame.scale
    position = frame.to_world(link.position)
    angle = frame.angle + link.angle * math.copysign(1, across * up)
    factors = across * link.scale.x, up * link.scale.y
    return Transform(
        [clamp(part, -MAX_COORDINATE, MAX_COORDINATE) for part in position],
        clamp(angle, -MAX_ANGLE, MAX_ANGLE),
        [each and math.copysign(clamp(abs(each), MIN_SCALE, MAX_SCALE), each) for each in factors],
    )


def link_keeping(pose: Transform, parent: int, frame: Transform) -> ChildOf:
    """The offset from `frame` that gives `pose`."""
    across, up = frame.scale
    if min(abs(across), abs(up)) < MIN_SCALE:
        raise BadValueError(
            f"Entity {parent} has a scale of {frame.scale}, so no offset from it can keep a child "
            "where it is. Add a ChildOf instead."
        )
    angle = (pose.angle - frame.angle) * math.copysign(1, across * up)
    scale = pose.scale.x / across, pose.scale.y / up
    return ChildOf(parent, frame.to_local(pose.position), angle, scale)


class _Lookup(Protocol):
    """A world, or the storage that a handle knows it by."""

    def alive(self, entity: int, /) -> bool: ...

    def try_get(self, entity: int, cls: type[T], /) -> T | None: ...


def check_parent(world: _Lookup, parent: int, child: int) -> None:
    """Refuse a parent that cannot carry a child, or that descends from this one. 0 is a new one."""
    if not world.alive(parent):
        raise SetupError(f"Entity {parent} is not alive, so it cannot be a parent.")
    if world.try_get(parent, Transform) is None:
        raise SetupError(f"Entity {parent} has no Transform, so it cannot be a parent. Add one.")
    seen, ancestor = set(), parent
    while child and ancestor and ancestor not in seen:
        if ancestor == child:
            raise BadValueError(
                f"Entity {child} cannot be a child of {parent}, which is itself or descends from "
                "it. Remove a ChildOf between them first."
            )
        seen.add(ancestor)
        link = world.try_get(ancestor, ChildOf)
        ancestor = 0 if link is None else link.parent
