"""Rigid-body physics."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ...components.mover import equip
from ...components.rigid_body import RigidBody
from ...components.shapes import Chain
from ...components.transform import Transform, Velocity
from ...engine import checks
from ...engine.dynamics import simulation, tiles
from ...engine.dynamics.bodies import DYNAMIC, REPLACED, Columns
from ...engine.dynamics.tuning import GRAVITY, tuning_for
from ...engine.ecs.system import System
from ...engine.errors import LimitError, SetupError
from ...engine.geometry.store import LOADING_KERNELS
from ...engine.jit import Buffer, Entry, Rows
from ...engine.limits import MAX_COORDINATE, MAX_SPEED
from ...engine.state.snapshot import Snapshot
from ...engine.vector import Vec2, VectorLike
from ..collision.colliders import DEFINING, Colliders
from ..collision.overlaps import OverlapTracker
from ..collision.sensors import report_sensors, sensor_kernels
from . import saving
from .contacts import Contact, contacts_of
from .events import ContactEvents
from .joints import JointSync
from .tile_bodies import TileBodies


def default_gravity(system: System) -> Vec2:
    """In the units of its world; in metres until it has one."""
    return Vec2(0.0, -GRAVITY * (system.world.units_per_metre if hasattr(system, "world") else 1))


class PhysicsSystem(System):
    """Moves every RigidBody, and emits ContactBegan and ContactEnded after each step.

    `gravity` is in units a second squared; the default is 10 m/s^2 down. More `substeps` make
    stacks and joints stiffer. With `sleep`, bodies at rest cost nothing until disturbed.
    """

    _trips_sensors = True
    _kept_services = (OverlapTracker,)

    def __init__(
        self, *, gravity: VectorLike | None = None, substeps: int = 4, sleep: bool = True
    ) -> None:
        self._gravity = None if gravity is None else checks.vector("gravity", gravity)
        self._substeps = checks.integer("substeps", substeps, 1, 1000)
        self._sleep = checks.flag("sleep", sleep)

    @property
    def gravity(self) -> Vec2:
        """Changing it wakes every body."""
        return default_gravity(self) if self._gravity is None else self._gravity

    @gravity.setter
    def gravity(self, value: VectorLike) -> None:
        before, self._gravity = self.gravity, checks.vector("gravity", value)
        if hasattr(self, "world") and self._gravity != before:
            self._take_incoming()
            self._simulation.tuning = self._simulation.tuning._replace(gravity=self._gravity)
            self._simulation.wake_all()

    def start(self) -> None:
        world, storage = self.world, self.world._storage
        tuning = tuning_for(world.dt, self._substeps, self.gravity, world.units_per_metre)
        self._simulation = simulation.Simulation(tuning, self._substeps, self._sleep)
        self._colliders = world._service(Colliders)
        self._events = ContactEvents(world._log)
        self._tile_bodies = TileBodies(storage, self._simulation)
        self._joints = JointSync(world, self._simulation)
        self._tables = [storage.table(kind) for kind in (Transform, Velocity, RigidBody)]
        self._columns_now = Columns(*(table.rows for table in self._tables))
        self._edits = storage.watch(Transform, Velocity, RigidBody, *DEFINING)
        self._redefined = storage.watch(*DEFINING)
        self._exists = Buffer(bool)  # by slot: whether the simulation has a body there
        self._ever = Buffer(bool)  # whether it has ever had one
        self._incoming: dict[str, Any] | None = None  # a restored state that is not in place yet

    def stop(self) -> None:
        for watch in (self._edits, self._redefined, *self._joints.watches.values()):
            self.world._storage.unwatch(watch)

    def contacts(self, entity: int) -> list[Contact]:
        """What the body was touching after the last step, with the impulses."""
        self.world._slot(entity)
        return contacts_of(self._touches(int(entity)), int(entity))

    def _touches(self, entity: int = 0) -> Rows:
        """Those of one entity, or of all."""
        self._take_incoming()
        return self._simulation.contacts.touches(self._simulation.bodies.rows, entity)

    def process(self, dt: float) -> None:
        self._take_incoming()
        self._joints.update()
        tiled = self._tile_bodies.table.count + len(self._tile_bodies.known)
        if tiled:
            self._tile_bodies.take_away()
        if self._edits.pending:
            self._adopt_edits()
        if tiled:
            self._bring_in_grids()
        transforms, velocities, _ = self._tables
        moved, runaway = self._simulation.step(self._columns(), self._colliders.store.shapes)
        if len(moved):
            transforms.mark(moved, by=self._edits)
            velocities.mark(moved, by=self._edits)
        reports = self._simulation.contacts.take_reports()
        if self._events.inherited:
            self._events.post_changes(reports)
        elif reports is not None:
            self._events.post(reports)
        if self._simulation.overloaded:
            self._simulation.overloaded = False
            self._joints.remove_broken()
        report_sensors(self.world)
        if runaway >= 0:
            raise LimitError(
                f"Entity {self.world._storage.entities[runaway]} was driven past the limits of "
                f"{MAX_SPEED:g} units a second and {MAX_COORDINATE:g} units from the origin, so it "
                "was stopped where it was. Check the forces applied to it."
            )

    def _columns(self) -> Columns:
        if self._columns_now.poses is not self._tables[0].rows:  # all tables grow together
            self._columns_now = Columns(*(table.rows for table in self._tables))
        return self._columns_now

    def _bring_in_grids(self) -> None:
        known = self._tile_bodies.known
        self._tile_bodies.bring_in(self._colliders.store.shapes)
        if self._tile_bodies.known is not known:  # a grid wipes what a body left in its slot
            self._ever.reserve(self.world._storage.capacity)[list(self._tile_bodies.known)] = False

    def _adopt_edits(self) -> None:
        storage, physics, store = self.world._storage, self._simulation, self._colliders.store
        exists, present = self._exists.reserve(storage.capacity), self._tables[2].present
        slots = self._edits.marks.nonzero()[0]
        slots = slots[present[slots] | exists[slots]]
        equip(self.world, RigidBody, slots)
        self._check_chains()
        self._colliders.scale(slots)
        self._edits.take()  # only now: after an error the same edits are still to do
        physics.bodies.reserve(storage.capacity)
        replaced = slots[self._redefined.marks[slots] | (present[slots] != exists[slots])]
        self._redefined.take()
        if len(replaced):
            self._replace(replaced)
        physics.apply_edits(self._columns(), store.shapes, slots, exists)

    def _check_chains(self) -> None:
        storage = self.world._storage
        chains = storage.select((Chain, RigidBody))
        for slot in chains[self._tables[2].rows["kind"][chains] == DYNAMIC] if len(chains) else ():
            raise SetupError(
                f"Entity {storage.entities[slot]} is a dynamic body with a Chain, which has no "
                'mass. Use RigidBody("static") or "kinematic", or a CompoundShape.'
            )

    def _replace(self, slots: Rows) -> None:
        """Renew the bodies whose shapes have come, gone or changed."""
        physics, colliders, exists = (
            self._simulation,
            self._colliders.store.colliders,
            self._exists.rows,
        )
        exists[slots] = self._tables[2].present[slots] & (colliders["part_count"][slots] > 0)
        self._ever.reserve(len(exists))[slots] = True
        rows = physics.bodies.rows
        for first, count in rows[["first_leaf", "leaf_count"]][slots].tolist():
            if count:
                physics.broad.remove(first, count)
        firsts = colliders["first_part"][slots]
        counts = colliders["part_count"][slots] * (exists[slots] & ~colliders["sensor"][slots])
        rows["edit"][slots], rows["first_leaf"][slots], rows["leaf_count"][slots] = (
            REPLACED,
            firsts,
            counts,
        )
        for first, count in zip(firsts.tolist(), counts.tolist(), strict=True):
            if count:
                physics.broad.add(first, count)
        members = self.world._storage.select((RigidBody,))
        physics.members = members[exists[members]]

    def _capture(self) -> dict[str, Any]:
        self._take_incoming()
        capacity = self.world._storage.capacity
        ever, exists = (
            self._ever.reserve(capacity)[:capacity],
            self._exists.reserve(capacity)[:capacity],
        )
        relevant = exists | self._tables[2].present
        return {
            "gravity": list(self.gravity),
            "simulation": self._simulation.capture(ever.nonzero()[0]),
            "edited": (self._edits.marks & relevant).nonzero()[0],
            "redefined": (self._redefined.marks & relevant).nonzero()[0],
            "joints": self._joints.pending(),
            "terrain": self._tile_bodies.capture(),
            "touching": [
                [*key, count] for key, count in sorted(self._events.touching_parts.items())
            ],
            "inherited": self._events.inherited,
        }

    def _to_file(self, state: dict[str, Any]) -> dict[str, Any]:
        return saving.to_file(state)

    def _from_file(self, saved: dict[str, Any], moment: Snapshot) -> dict[str, Any]:
        return saving.from_file(saved, moment, self._simulation.tuning)

    def _restore(self, state: dict[str, Any]) -> None:
        storage = self.world._storage
        storage.reserve(saving.slots_needed(state) - len(storage.slots))
        self._events.inherited = state["inherited"]
        self._gravity = Vec2(*state["gravity"])
        self._simulation.tuning = self._simulation.tuning._replace(gravity=self._gravity)
        self._edits.set(state["edited"])
        self._redefined.set(state["redefined"])
        self._joints.set_pending(state["joints"])
        self._tile_bodies.restore(state["terrain"])
        self._events.touching_parts = Counter(
            {(a, b, cell): count for a, b, cell, count in state["touching"]}
        )
        self._incoming = state["simulation"]

    def _take_incoming(self) -> None:
        """Put off until now, so that restoring step after step, as a rewind does, costs little."""
        if self._incoming is None:
            return
        state, capacity = self._incoming, self.world._storage.capacity
        slots, held = state["slots"], state["bodies"]
        store = self._colliders.scale_what_works(state["members"])
        colliders = store.colliders
        # A body whose shape has changed since is about to be replaced: any free numbers will do.
        firsts, counts = colliders["first_part"][slots], held["leaf_count"].copy()
        changed = self._redefined.marks[slots] | (colliders["part_count"][slots] != counts)
        if len(stale := (changed & (counts > 0)).nonzero()[0]):
            firsts[stale] = len(store.shapes.parts) + counts[stale].cumsum() - counts[stale]
            for watch in (self._redefined, self._edits):
                watch.marks[slots[stale]] = watch.pending = True
        self._simulation.restore(state, firsts, capacity)
        for flags, chosen in ((self._ever, slots), (self._exists, state["members"])):
            flags.reserve(capacity)[:] = False
            flags.rows[chosen] = True
        self._incoming = None

    def _kernels(self) -> Iterable[Entry[..., Any]]:
        yield from (*LOADING_KERNELS, *simulation.KERNELS)
        if self._tile_bodies.table.count:
            yield from tiles.KERNELS
        self._joints.find_tables()
        if self._joints.watches:
            yield from simulation.JOINT_KERNELS
        yield from sensor_kernels(self.world)
