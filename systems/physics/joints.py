"""Ties joint components to the bodies of PhysicsSystem, and takes them away again."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...components.joints import Joint, check_joint
from ...components.rigid_body import RigidBody
from ...components.transform import Transform
from ...engine.built_in import built_in
from ...engine.dynamics.islands import Link
from ...engine.dynamics.joints.kinds import DISTANCE
from ...engine.dynamics.simulation import Simulation
from ...engine.ecs.entities import storage_of
from ...engine.ecs.table import NO_SLOTS, DirtySlots, Table
from ...engine.errors import CaromError, SetupError
from ...engine.jit import Rows, dtype_of
from ...engine.vector import Vec2

if TYPE_CHECKING:
    from ...world import World

_GIVEN = ("a", "b", "anchor", "anchor_a", "anchor_b", "axis")  # a change to one binds it afresh


@built_in
@dataclass(frozen=True, slots=True)
class JointBroke:
    """A joint's reaction `force` went past its `break_force`, and it has been despawned."""

    joint: int
    """The entity that the joint was."""
    a: int
    """The joint's first body."""
    b: int
    """Its second body, or 0 if it had none."""
    force: Vec2


class JointSync:
    """The solver works on the components' own rows. This keeps the part that no game sets."""

    def __init__(self, world: World, simulation: Simulation) -> None:
        self._world, self._storage, self._simulation = world, storage_of(world), simulation
        self.trackers: dict[Table, DirtySlots] = {}
        self._types: tuple[type, ...] = ()
        self._linked_at = -1  # the capacity of the tables whose rows the simulation has

    def find_tables(self) -> None:
        """Track any new type of joint. They go by name, as a load brings them in any order."""
        storage = self._storage
        if self._types is not (types := storage.subtypes(Joint)):
            tables = [storage.tables[cls] for cls in sorted(types, key=lambda cls: cls.__name__)]
            known = self.trackers
            self.trackers = {each: known.get(each) or storage.track(each.cls) for each in tables}
            self._types = types

    def update(self) -> None:
        """Take in the edits to joints. Call it before the bodies' own, as it adds to them."""
        self.find_tables()
        for table, tracker in self.trackers.items():
            if tracker.pending:
                self._linked_at = -1
                for slot in (tracker.marks & table.present).nonzero()[0].tolist():
                    self._adopt(table, slot)
                tracker.clear()
        if self._linked_at != self._storage.capacity:
            self._relink()
            self._linked_at = self._storage.capacity

    def pending(self) -> dict[str, Rows]:
        """By kind, the slots with edits that `update` has yet to take in."""
        self.find_tables()
        edited = {
            table.cls.__name__: (tracker.marks & table.present).nonzero()[0]
            for table, tracker in self.trackers.items()
        }
        return {name: slots for name, slots in edited.items() if len(slots)}

    def set_pending(self, pending: dict[str, Rows]) -> None:
        self.find_tables()
        for table, tracker in self.trackers.items():
            tracker.set(pending.get(table.cls.__name__, NO_SLOTS))
        self._simulation.joints, self._linked_at = [], -1

    def remove_broken(self) -> None:
        world = self._world
        for table in self.trackers:
            slots = self._storage.select((table.cls,))
            forces = table.rows["reaction_force"][slots]
            broken = np.sqrt((forces * forces).sum(axis=1)) > table.rows["break_force"][slots]
            for slot in slots[broken].tolist():
                if (joint := table.objects[slot]) is None:  # it has gone with an earlier one
                    continue
                entity, b = int(self._storage.entities[slot]), int(table.rows["b"][slot])
                world.emit(JointBroke(entity, joint.a, b, joint.reaction_force))
                if entity in table.schema.owners_of(joint):  # a body that holds its own joint stays
                    world.remove(entity, table.cls)
                else:
                    world.despawn(entity)

    def _adopt(self, table: Table, slot: int) -> None:
        row, entity = table.rows[slot], int(self._storage.entities[slot])
        binding = row["binding"]
        try:
            check_joint(table.objects[slot])
            if binding["entity"] != entity or any(
                row[name].tolist() != binding[name].tolist() for name in _GIVEN
            ):
                self._bind(table.objects[slot], row, entity)
        except CaromError as error:
            raise SetupError(f"The joint on entity {entity} cannot work. {error}") from None
        for end in "ab":  # a joint from a checkpoint is bound, but its bodies have other slots
            binding[f"slot_{end}"] = body = self._storage.slots.get(int(row[end]), -1)
            if body >= 0:
                self._storage.tables[RigidBody].mark(body)

    def _bind(self, joint: Joint, row: Rows, entity: int) -> None:
        (slot_a, on_a), (slot_b, on_b) = (self._end(int(row[end])) for end in "ab")
        anchor_a, anchor_b = (Vec2(*row[name].tolist()) for name in joint.__anchors__)
        if joint.__solver__ == DISTANCE and not row["length"]:
            row["length"] = (anchor_b - anchor_a).length
        row["impulses"], row["reaction_force"], row["reaction_torque"] = 0, 0, 0
        row["binding"] = (
            joint.__solver__,
            entity,
            *(row[name] for name in _GIVEN),
            slot_a,
            slot_b,
            on_a.to_local(anchor_a),
            on_b.to_local(anchor_b),
            Vec2(*row["axis"].tolist()).normalized().rotated(-on_a.angle),
            on_b.angle - on_a.angle,
        )

    def _end(self, entity: int) -> tuple[int, Transform]:
        if entity == 0:
            return -1, Transform()
        self._world.get(entity, RigidBody)
        return self._storage.slots[entity], self._world.get(entity, Transform)

    def _relink(self) -> None:
        if not self.trackers and not len(self._simulation.links):
            return
        groups = [
            (table, self._storage.select((table.cls,))) for table in self.trackers if table.count
        ]
        links = [np.zeros(0, dtype_of(Link)), *(_links_of(table, slots) for table, slots in groups)]
        disturbed = self._simulation.set_joints(
            [(table.rows, slots) for table, slots in groups], np.concatenate(links)
        )
        if len(disturbed):
            self._storage.tables[RigidBody].mark(disturbed)


def _links_of(table: Table, slots: Rows) -> Rows:
    links, binding = np.zeros(len(slots), dtype_of(Link)), table.rows["binding"]
    links["slot_a"], links["slot_b"] = binding["slot_a"][slots], binding["slot_b"][slots]
    links["joint"] = binding["entity"][slots]
    links["collide"] = table.rows["collide_connected"][slots]
    return links
