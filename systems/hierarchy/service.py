"""Keeps each child's Transform on its parent's. The world does it between systems."""

import numpy as np

from ...components.child_of import ChildOf
from ...components.filters import CollisionFilter, Sensor
from ...components.mover import movers
from ...components.rigid_body import RigidBody
from ...components.shapes import SHAPES
from ...components.transform import Transform, Velocity
from ...engine.dynamics.bodies import DYNAMIC, KINEMATIC
from ...engine.ecs.core import World
from ...engine.ecs.storage import NO_SLOTS, Storage
from ...engine.errors import SetupError
from ...engine.jit import Rows
from ...engine.limits import MAX_SPEED
from ...engine.math.plane import ZERO, left_of
from ...engine.math.transform_tree import TransformTree
from ...engine.vector import Vec2


def with_descendants(storage: Storage, slots: Rows) -> Rows:
    """`slots` and those of their children, to any depth."""
    if not len(slots) or not len(children := storage.select((ChildOf, Transform))):
        return slots
    above, chosen = np.arange(storage.capacity), np.zeros(storage.capacity, bool)
    above[children], chosen[slots] = _parent_slots(storage, children), True
    for _ in range(len(children).bit_length()):  # each pass looks twice as far up
        reached = above[children]
        chosen[children] |= chosen[reached]
        if np.array_equal(higher := above[reached], reached):
            break
        above[children] = higher
    return np.flatnonzero(chosen)


def _parent_slots(storage: Storage, children: Rows) -> Rows:
    """A parent that is dead, or has no Transform, gets the slot of some other entity."""
    placed, parents = storage.selection((Transform,)), storage.table(ChildOf).rows["parent"]
    slots: Rows = placed.slots.take(placed.entities.searchsorted(parents[children]), mode="clip")
    return slots


class Hierarchy:
    """All that it holds is derived from the components, so a snapshot needs nothing of it."""

    def __init__(self, world: World) -> None:
        self._storage = storage = world._storage
        self._links, self._transforms = storage.table(ChildOf), storage.table(Transform)
        self._bodies, self._velocities = storage.table(RigidBody), storage.table(Velocity)
        self._changes = storage.watch(ChildOf, Transform, RigidBody, Velocity, *SHAPES)
        self._relinked = storage.watch(ChildOf)
        self._listed = (-1, -1)  # the versions of the links and transforms in `_slots`
        self._checked = -1  # the storage's version at the last `check`
        self._slots = NO_SLOTS  # of the children
        self._parents = NO_SLOTS  # the id of each one's parent
        self._roots = NO_SLOTS  # the slot of each one's topmost ancestor
        self._involved = NO_SLOTS  # the children and their roots
        self._forest = TransformTree(NO_SLOTS)
        self._fault: str | None = None

    def update(self) -> None:
        """Place the children, if anything that they depend on has changed. It never raises."""
        if not self._changes.pending:
            return
        self._list_links()
        changed = self._changes.marks
        if self._fault is None and changed[self._involved].any():
            self._place()
            self._pass_on_velocity()
        self._changes.take()

    def check(self) -> None:
        """Report a child that cannot work."""
        storage = self._storage
        if self._checked != storage.version:
            storage.check(ChildOf, [kind for kind in movers(storage) if kind is not RigidBody])
            self._checked = storage.version
        if fault := self._fault or self._body_fault():
            raise SetupError(fault)

    def _list_links(self) -> None:
        versions = self._links.version, self._transforms.version
        relinked = len(self._relinked.take()) > 0
        if versions == self._listed and not relinked:
            return
        slots = self._storage.select((ChildOf, Transform))
        parents = self._links.rows["parent"][slots]
        if versions == self._listed and np.array_equal(parents, self._parents):
            return
        self._listed, self._slots, self._parents = versions, slots, parents
        self._changes.marks[slots] = True
        self._fault = self._plant()

    def _plant(self) -> str | None:
        """Work out the trees, or say why there are none."""
        storage, slots, parents = self._storage, self._slots, self._parents
        carriers = _parent_slots(storage, slots)
        for row in np.flatnonzero(storage.entities[carriers] != parents)[:1]:
            return (
                f"Entity {storage.entities[slots[row]]} is a child of {parents[row]}, which is not "
                "alive or has no Transform. Give it another parent, or remove the ChildOf."
            )
        nodes = np.full(storage.capacity, -1)
        nodes[slots] = np.arange(len(slots))
        self._forest = TransformTree(nodes[carriers])
        for row in self._forest.rootless[:1]:
            return (
                f"The parents of entity {storage.entities[slots[row]]} go round in a cycle. "
                "Remove one ChildOf in it."
            )
        self._roots = carriers[self._forest.tops]
        self._involved = np.concatenate((slots, self._roots))
        return None

    def _place(self) -> None:
        rows = self._transforms.rows
        before = rows.take(self._slots)
        after = before.copy()
        after["position"], after["angle"], after["scale"] = self._forest.compose(
            rows.take(self._roots), self._links.rows.take(self._slots)
        )
        # The rest keep their caches, and stay asleep. numpy is slow to compare records.
        differences = (after.view(float) != before.view(float)).reshape(len(after), -1)
        moved = differences.any(axis=1).nonzero()[0]
        if len(moved):
            rows.put(self._slots[moved], after.take(moved))
            self._transforms.mark(self._slots[moved])

    def _pass_on_velocity(self) -> None:
        """A kinematic child moves with its root during a physics step, so it carries and shoves."""
        for row in self._rows_of(KINEMATIC, self._slots).tolist():
            slot, root = self._slots[row], self._roots[row]
            if (velocity := self._velocities.objects[slot]) is None:
                continue
            linear, angular = ZERO, 0.0
            if (motion := self._velocities.objects[root]) is not None:
                arm = self._center(slot) - self._center(root)
                linear, angular = motion.linear + left_of(arm) * motion.angular, motion.angular
            velocity.linear, velocity.angular = np.clip(linear, -MAX_SPEED, MAX_SPEED), angular

    def _center(self, slot: int) -> Vec2:
        """The point that the entity's Velocity is of."""
        transform: Transform = self._transforms.objects[slot]
        for kind in SHAPES if self._bodies.present[slot] else ():
            if (shape := self._storage.table(kind).objects[slot]) is not None:
                return transform.to_world(shape.centroid)
        return transform.position

    def _rows_of(self, kind: int, slots: Rows) -> Rows:
        """The places in `slots` of bodies of that kind. None matters unless a child is a body."""
        if not len(self._storage.select((ChildOf, RigidBody))):
            return NO_SLOTS
        return np.flatnonzero(
            self._bodies.present[slots] & (self._bodies.rows["kind"][slots] == kind)
        )

    def _body_fault(self) -> str | None:
        storage = self._storage
        if not len(storage.select((ChildOf, RigidBody))):
            return None
        for slot in self._slots[self._rows_of(DYNAMIC, self._slots)][:1]:
            return (
                f"Entity {storage.entities[slot]} has a ChildOf and a dynamic RigidBody, and only "
                'one can move it. Remove the RigidBody, make it "kinematic", or use a WeldJoint.'
            )
        riders = self._slots[self._rows_of(DYNAMIC, self._roots)]
        excused = storage.table(Sensor).present | storage.table(CollisionFilter).present
        for slot in riders[self._bodies.present[riders] & ~excused[riders]][:1]:
            return (
                f"Entity {storage.entities[slot]} is a solid child of a dynamic body, which it "
                "would push along for ever. Remove its RigidBody, keep the two apart with a "
                "CollisionFilter, or use a CompoundShape or a WeldJoint."
            )
        return None
