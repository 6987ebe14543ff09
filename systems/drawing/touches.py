"""The contacts of a world's bodies, for drawing."""

import numpy as np

from ...components.rigid_body import RigidBody
from ...components.transform import Transform
from ...engine.graphics.view import View
from ...engine.jit import Rows
from ...engine.world import World
from ..physics import PhysicsSystem
from .colliders import are_of_kind

BODIES_A_FRAME = 64  # whose contacts are read; each takes a search of all contacts


class Touches:
    """What was read of a body holds while it sleeps or the game is paused, so this catches up."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._marks: Rows = np.zeros((0, 5))  # by slot: the body as it was when last read
        self._rows: Rows = np.zeros((0, 5))  # a slot, a point and a normal

    def now(self, view: View) -> tuple[Rows, Rows, Rows]:
        """For each contact: the slot of one of its bodies, its point, and its normal into that."""
        world, storage = self._world, self._world._storage
        slots = storage.select((RigidBody, Transform))
        slots = slots[are_of_kind(storage, slots, "dynamic")]
        poses = storage.table(Transform).rows.take(slots)
        when = np.where(storage.table(RigidBody).rows["asleep"][slots], -1, world.steps)
        marks = np.column_stack((storage.entities[slots], when, poses["position"], poses["angle"]))
        if len(self._marks) < storage.capacity:
            self._marks = np.pad(self._marks, ((0, storage.capacity - len(self._marks)), (0, 0)))
        stale = (self._marks[slots] != marks).any(axis=1)
        kept = self._rows[np.isin(self._rows[:, 0], slots[~stale])]

        away = np.hypot(*(poses["position"] - view.center).T)
        due = stale.nonzero()[0][away[stale].argsort(kind="stable")[:BODIES_A_FRAME]]
        known = np.zeros_like(self._marks)
        known[slots[~stale]], known[slots[due]] = marks[~stale], marks[due]
        fresh = [
            (slot, *contact.point, *contact.normal)
            for system in world.systems
            if isinstance(system, PhysicsSystem)
            for slot in slots[due].tolist()
            for contact in system.contacts(int(storage.entities[slot]))
        ]
        rows = np.concatenate((kept, np.reshape(fresh, (-1, 5))))
        self._marks, self._rows = known, rows[np.lexsort((rows[:, 0], -rows[:, 4].round(2)))]

        # Both bodies report each point. The report whose normal points up is the one to draw.
        points = self._rows[:, 1] + 1j * self._rows[:, 2]
        once = self._rows[np.unique(points, return_index=True)[1]]
        return once[:, 0].astype(np.int64), once[:, 1:3], once[:, 3:]
