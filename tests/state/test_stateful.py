"""Anything, in any order, against a plain model of the entities."""

import copy
import io
import math
from dataclasses import dataclass

import esper
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from interruption import interrupted

from carom import (
    Component,
    CompoundShape,
    ConvexShape,
    Disabled,
    GridRaySystem,
    Local,
    PhysicsSystem,
    Projectile,
    RenderSystem,
    RevoluteJoint,
    RigidBody,
    SATCollisionSystem,
    Sensor,
    TileGrid,
    TimerSystem,
    Transform,
    Velocity,
    World,
    saveable,
)


class Health(Component):
    points: int = 0


@saveable
@dataclass
class Note:
    points: int


@saveable
@dataclass
class Keepsake:
    handle: Transform


ELL = CompoundShape([ConvexShape.box(2, 0.5), ConvexShape.box(0.5, 2)])
SHAPES = st.sampled_from([ConvexShape.box(1, 1), ConvexShape.circle(0.6), ELL])
PLACES = st.tuples(st.floats(1, 5), st.floats(1, 4))
KINDS = st.sampled_from([Health, Note])
PICK = st.integers(0, 999)
POINTS = st.integers(-99, 99)


class Machine(RuleBasedStateMachine):
    """The model holds each entity's points by kind, and the two bodies of each joint."""

    def __init__(self):
        super().__init__()
        self.world = World(PhysicsSystem(), SATCollisionSystem(), GridRaySystem())
        self.grid = TileGrid.from_rows(["......"] * 5 + ["######"], solid_border=True)
        self.world.spawn(Transform(), self.grid)
        self.world.prepare(RevoluteJoint)
        self.model, self.joints, self.last_id = {}, {}, 1
        self.moments = []
        self.local = {}  # each one's x, which no restore touches
        self.world.add(1, Keepsake(self.world.get(1, Transform)))

    def teardown(self):
        self.world.close()

    def born(self, entity, **points):
        self.last_id += 1
        assert entity == self.last_id
        self.model[entity] = points

    def pick(self, number, *kinds):
        chosen = [each for each in self.model if self.world.has(each, *kinds)]
        return chosen[number % len(chosen)] if chosen else None

    @rule(
        at=PLACES,
        shape=SHAPES,
        kind=st.sampled_from(["dynamic", "static", "kinematic"]),
        raw=st.booleans(),
    )
    def spawn_body(self, at, shape, kind, raw):
        self.world.activate()
        create = esper.create_entity if raw else self.world.spawn
        self.born(create(Transform(at), shape, RigidBody(kind), Health(1)), Health=1)

    @rule(at=PLACES, count=st.sampled_from([0, 2, 70]))
    def spawn_projectiles(self, at, count):
        shot = (Transform(at), Velocity((9, -30)), Projectile(breaks_tiles=True), Note(2))
        for entity in self.world.spawn_many(count, *shot).tolist():
            self.born(entity, Note=2)

    @rule(first=PICK, second=PICK, at=PLACES)
    def join(self, first, second, at):
        a, b = self.pick(first, RigidBody), self.pick(second, RigidBody)
        if a != b:
            self.born(self.world.spawn(RevoluteJoint(a, b, at)))
            self.joints[self.last_id] = (a, b)

    @precondition(lambda self: self.model)
    @rule(number=PICK, way=st.sampled_from(["world", "esper", "deferred"]), bodies=st.booleans())
    def despawn(self, number, way, bodies):
        entity = (bodies and self.pick(number, RigidBody)) or self.pick(number)
        if way != "world":
            esper.delete_entity(entity, immediate=way == "esper")
        if way != "esper":
            self.world.despawn(entity)
        for gone in {entity, *(joint for joint, ends in self.joints.items() if entity in ends)}:
            del self.model[gone]
            self.joints.pop(gone, None)

    @precondition(lambda self: self.model)
    @rule(
        number=PICK,
        kind=KINDS,
        points=POINTS,
        way=st.sampled_from(["add", "esper", "edit", "remove"]),
    )
    def change_points(self, number, kind, points, way):
        entity = self.pick(number)
        held = self.model[entity]
        if way == "remove" and held.pop(kind.__name__, None) is not None:
            self.world.remove(entity, kind)
            return
        if way == "edit" and kind.__name__ in held:
            self.world.get(entity, kind).points = points
        else:
            (esper.add_component if way == "esper" else self.world.add)(entity, kind(points))
        held[kind.__name__] = points

    @rule(number=PICK, at=PLACES, shape=SHAPES, way=st.integers(0, 5))
    def change_body(self, number, at, shape, way):
        world, entity = self.world, self.pick(number, RigidBody)
        if entity is None:
            return
        if way == 0:
            world.get(entity, Transform).position = at
        elif way == 1:
            world.get(entity, Transform).scale = (at[0] / 3, -at[1] / 3)
        elif way == 2:
            world.remove(entity, ConvexShape if world.has(entity, ConvexShape) else CompoundShape)
            world.add(entity, shape)
        elif way == 3:
            world.get(entity, RigidBody).kind = "dynamic" if at[0] > 3 else "static"
        else:
            tag = Disabled if way == 4 else Sensor
            world.remove(entity, tag) if world.has(entity, tag) else world.add(entity, tag())

    @rule(points=POINTS)
    def batch(self, points):
        with self.world.batch(Health) as (health,):
            health.points += points
        for held in self.model.values():
            if "Health" in held:
                held["Health"] += points

    @rule(x=st.integers(0, 5), y=st.integers(0, 2), tile=st.integers(0, 1))
    def edit_tile(self, x, y, tile):
        self.grid[x, y] = tile

    @rule(at=PLACES)
    def ask(self, at):
        assert set(self.world.at_point(at)) <= {1, *self.model}

    @rule(count=st.sampled_from([1, 3, 45]))
    def step(self, count):
        self.world.step(count)

    @rule(count=st.sampled_from([1, 20]))
    def remember(self, count):
        snapshot = self.world.snapshot()
        self.world.step(count)
        model = copy.deepcopy((self.model, self.joints, self.last_id))
        self.moments.append((snapshot, model, count, self.motion()))

    @precondition(lambda self: self.moments)
    @rule(number=PICK, verify=st.booleans())
    def restore(self, number, verify):
        snapshot, model, count, motion = self.moments[number % len(self.moments)]
        self.world.restore(snapshot)
        self.model, self.joints, self.last_id = copy.deepcopy(model)
        if verify:
            self.world.step(count)
            assert self.motion() == motion

    @rule(number=PICK)
    def hold(self, number):
        if holder := self.pick(number, Transform):
            self.world.add(holder, Keepsake(self.world.get(1, Transform)))

    @rule(count=st.sampled_from([-1, 1, 70]), at=PLACES, shape=SHAPES)
    def change_local(self, count, at, shape):
        before = self.world.state_hash()
        if count > 0:
            made = self.world.spawn_many(count, Local(), Transform(at), shape)
            self.local |= dict.fromkeys(made.tolist(), at[0])
        elif self.local:
            self.world.despawn(self.local.popitem()[0])
        assert self.world.state_hash() == before

    @rule(
        kind=st.sampled_from([RenderSystem, TimerSystem, SATCollisionSystem]), first=st.booleans()
    )
    def toggle_system(self, kind, first):
        world = self.world
        if any(type(each) is kind for each in world.systems):
            world.remove_system(kind)
        else:
            world.add_system(kind(), before=world.systems[0] if first else None)

    @rule(call=st.integers(0, 400))
    def interrupt(self, call):
        interrupted(lambda: self.world.step(2), call)

    @rule()
    def save_and_load(self):
        before = self.world.state_hash()
        self.world.save(file := io.BytesIO())
        self.world.step()
        self.world.load(io.BytesIO(file.getvalue()))
        assert self.world.state_hash() == before

    def motion(self):
        return [
            (entity, *where.position, where.angle)
            for entity, where in self.world.query(Transform, without=Local)
        ]

    @invariant()
    def agrees_with_the_model(self):
        world = self.world
        assert len(world) == len(self.model) + len(self.local) + 1
        assert {entity: at.x for entity, at, _ in world.query(Transform, Local)} == self.local
        assert all(each.handle is world.get(1, Transform) for _, each in world.query(Keepsake))
        for kind in (Health, Note):
            name = kind.__name__
            expected = [
                (entity, held[name]) for entity, held in sorted(self.model.items()) if name in held
            ]
            assert [(entity, each.points) for entity, each in self.world.query(kind)] == expected
            assert (
                sorted((entity, each.points) for entity, each in esper.get_component(kind))
                == expected
            )
        assert all(math.isfinite(sum(row)) for row in self.motion())


pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Nothing in this world claims")]
TestMachine = Machine.TestCase
TestMachine.settings = settings(
    max_examples=60,
    stateful_step_count=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
