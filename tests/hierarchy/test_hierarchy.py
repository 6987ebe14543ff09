"""Poses are compared with complex arithmetic and with figures worked out by hand."""

import cmath
import math
import pickle
import random

import esper
import numpy as np
import pytest

from carom import (
    CaromError,
    Character,
    CharacterSystem,
    ChildOf,
    CollisionFilter,
    ConvexShape,
    Fill,
    MovementSystem,
    OverlapBegan,
    PhysicsSystem,
    Projectile,
    RenderSystem,
    RigidBody,
    SATCollisionSystem,
    Sensor,
    SetupError,
    Transform,
    Vec2,
    Velocity,
    WeldJoint,
    World,
)
from carom.engine.ecs.component import bytes_of
from carom.engine.math.rotations import rotated

BOX = ConvexShape.box(1, 1)


def pose(world, entity):
    transform = world.get(entity, Transform)
    return (*transform.position, transform.angle, *transform.scale)


def chain(world, length, *offset):
    entities = [world.spawn(Transform())]
    for _ in range(length):
        entities.append(world.spawn(ChildOf(entities[-1], *offset)))
    return entities


def test_columns_turn_with_the_same_bits_as_one_vector():
    angles = np.r_[
        np.random.default_rng(1).normal(0, 50, 500), np.arange(-8, 9) * math.pi / 2, 1e12
    ]
    turned = rotated(np.tile([3.0, -2.0], (len(angles), 1)), angles)
    assert turned.tolist() == [list(Vec2(3.0, -2.0).rotated(angle)) for angle in angles]


def test_a_child_is_in_place_as_soon_as_it_is_spawned(world):
    parent = world.spawn(Transform((10, 20), math.pi / 2, 2))
    child = world.spawn(ChildOf(parent, (3, 0), 0.5, (1, 4)))
    assert pose(world, child) == (10, 26, math.pi / 2 + 0.5, 2, 8)


def test_a_mirrored_parent_mirrors_the_whole_child(world):
    parent = world.spawn(Transform())
    child = world.spawn(ChildOf(parent, (3, 1), 0.5))
    x, y = world.get(child, Transform).to_world((2, 1))
    world.get(parent, Transform).scale = (-1, 1)
    world.step()
    assert world.get(child, Transform).to_world((2, 1)) == pytest.approx((-x, y))


@pytest.mark.parametrize("seed", range(4))
def test_random_forests_match_composing_one_at_a_time(world, seed):
    draw = random.Random(seed)

    def anywhere():
        scale = [draw.uniform(0.7, 1.3) * draw.choice((1, -1)) for _ in "xy"]
        return (draw.uniform(-3, 3), draw.uniform(-3, 3)), draw.uniform(-4, 4), scale

    entities = [world.spawn(Transform(*anywhere())) for _ in range(120)]
    draw.shuffle(entities)  # so that a child may be older than its parent
    expected = {root: pose(world, root) for root in entities[:4]}
    for at, entity in enumerate(entities[4:], 4):
        parent, ((dx, dy), turn, scale) = draw.choice(entities[max(0, at - 6) : at]), anywhere()
        world.add(entity, ChildOf(parent, (dx, dy), turn, scale))
        x, y, angle, across, up = expected[parent]
        place = complex(x, y) + cmath.rect(1, angle) * complex(dx * across, dy * up)
        angle += turn if across * up > 0 else -turn
        expected[entity] = (place.real, place.imag, angle, across * scale[0], up * scale[1])
        assert pose(world, entity) == pytest.approx(expected[entity])
    with world.batch(Transform, ChildOf) as (transform, _):
        transform.position, transform.angle = 0, 0
    world.step()
    for entity in entities:
        assert pose(world, entity) == pytest.approx(expected[entity])


@pytest.mark.slow
def test_a_chain_of_5000_curls_into_a_polygon_and_goes_with_its_root(world):
    root, *links = chain(world, 5000, (1, 0), math.tau / 5000)
    world.get(root, Transform).position = (7, 8)
    world.step()
    assert pose(world, links[-1]) == pytest.approx((7, 8, math.tau, 1, 1), abs=1e-6)
    world.despawn(root)
    assert len(world) == 0


@pytest.mark.slow
def test_20000_children_follow_and_go_with_their_parent(world):
    parent, other = world.spawn(Transform()), world.spawn(Transform())
    world.spawn_many(20_000, ChildOf(parent, (1, 2)))
    spared = world.spawn(ChildOf(other))
    world.get(parent, Transform).x = world.get(other, Transform).x = 5
    world.step()
    with world.batch(Transform, ChildOf) as (transform, _):
        assert (transform.position[:-1] == (6, 2)).all()
    world.despawn(parent)
    assert [entity for entity, _ in world.query(Transform)] == [other, spared]


def test_poses_that_add_up_past_the_limits_are_held_there(world):
    large, small = chain(world, 200, (1, 0), 0, 1e6), chain(world, 200, (0, 0), 0, -1e-6)
    world.step()
    assert pose(world, large[-1]) == (1 + 199e6, 0, 0, 1e6, 1e6)
    assert pose(world, small[-1])[3:] == (1e-6, 1e-6)


@pytest.mark.parametrize("how", ["at once", "deferred", "deferred twice"])
def test_plain_esper_takes_the_children_too(world, how):
    root, middle, leaf = chain(world, 2)
    esper.create_entity(ChildOf(leaf), Transform())
    if how == "deferred twice":
        world.despawn(dead := world.spawn())
        esper.delete_entity(dead)
    esper.delete_entity(middle, immediate=how == "at once")
    world.step()
    assert list(esper.get_entities()) == [root]
    assert len(world) == 1


def test_the_joints_of_a_despawned_descendant_go_too(world):
    root, _, leaf = chain(world, 2)
    other = world.spawn(Transform())
    world.spawn(WeldJoint(leaf, other, (0, 0)))
    world.despawn(root)
    assert len(world) == 1


def test_a_cycle_is_refused_and_nothing_changes(world):
    root, middle, leaf = chain(world, 2, (1, 0))
    before = world.state_hash()
    for attempt in (
        lambda: world.add(root, ChildOf(leaf)),
        lambda: world.add(root, ChildOf(root)),
        lambda: world.attach(middle, leaf),
        lambda: setattr(world.get(middle, ChildOf), "parent", leaf),
    ):
        with pytest.raises(CaromError, match="descends from"):
            attempt()
    assert world.state_hash() == before


@pytest.mark.parametrize(("parent", "message"), [(3, "cycle"), (2, "cycle"), (99, "not alive")])
def test_a_bad_parent_from_a_batch_is_reported_until_it_is_mended(world, parent, message):
    root, middle, leaf = chain(world, 2, (1, 0))
    with world.batch(ChildOf) as (link,):
        link.parent[0] = parent
    for _ in range(2):
        with pytest.raises(SetupError, match=message):
            world.step()
    world.get(middle, ChildOf).parent = root
    world.get(root, Transform).x = 5
    world.step()
    assert world.get(leaf, Transform).x == 7


def test_mistakes_at_spawn_name_the_fix(world):
    with pytest.raises(CaromError, match="never spawned"):
        world.spawn(ChildOf(7))
    with pytest.raises(SetupError, match="no Transform"):
        world.spawn(ChildOf(world.spawn()))
    with pytest.raises(SetupError, match=r"world\.attach"):
        world.spawn(Transform((1, 0)), ChildOf(world.spawn(Transform())))
    assert len(world) == 2


def test_attaching_and_letting_go_leave_an_entity_where_it_is():
    world = World(MovementSystem())
    target = world.spawn(Transform((4, 1), 0.7, (-2, 3)))
    arrow = world.spawn(Transform((1, 2), 0.2), Velocity((9, 0)))
    world.attach(arrow, target)
    world.get(target, Transform).x += 1
    world.step(3)
    assert pose(world, arrow) == pytest.approx((2, 2, 0.2, 1, 1))
    assert world.children(target) == [arrow]
    world.remove(arrow, ChildOf)
    world.despawn(target)
    world.step()
    assert pose(world, arrow) == pytest.approx((2, 2, 0.2, 1, 1))


def test_a_childs_velocity_is_in_its_parents_frame():
    world = World(MovementSystem())
    parent = world.spawn(Transform(angle=math.pi / 2), Velocity((1, 0)))
    child = world.spawn(ChildOf(parent), Velocity((2, 0), 1))
    world.step(60)
    assert pose(world, child) == pytest.approx((1, 2, math.pi / 2 + 1, 1, 1))


@pytest.mark.parametrize("physics", [False, True])
def test_a_childs_sensor_reports_in_the_step_that_its_parent_brings_it_there(physics):
    systems = (
        [PhysicsSystem(gravity=(0, 0))] if physics else [MovementSystem(), SATCollisionSystem()]
    )
    world = World(*systems)
    body = [RigidBody()] if physics else []
    parent = world.spawn(Transform(), BOX, Velocity((60, 0)), *body)
    child = world.spawn(ChildOf(parent, (0, 5)), BOX, Sensor())
    wall = world.spawn(Transform((3.5, 5)), BOX, RigidBody("static"))
    world.step(2)
    assert world.events(OverlapBegan) == []
    world.step()
    assert [(each.a, each.b) for each in world.events(OverlapBegan)] == [(child, wall)]


def test_a_characters_child_sensor_does_not_lag_either():
    world = World(CharacterSystem())
    world.spawn(Transform((0, -1)), ConvexShape.box(40, 1), RigidBody("static"))
    hero = world.spawn(Transform(), BOX, character := Character())
    sword = world.spawn(ChildOf(hero, (0, 5)), BOX, Sensor())
    world.spawn(Transform((3, 5)), BOX, RigidBody("static"))
    character.run = 6
    for _ in range(60):
        world.step()
        if world.get(hero, Transform).x > 1.999:
            break
    assert [each.a for each in world.events(OverlapBegan)] == [sword]


@pytest.mark.slow
def test_queries_and_pictures_see_a_child_without_a_step():
    world = World(render := RenderSystem("black"))
    world.camera.size, world.camera.zoom = (100, 100), 10
    parent = world.spawn(Transform())
    child = world.spawn(ChildOf(parent, (1, 0)), BOX, Fill("red"))
    world.get(parent, Transform).x = 2
    assert world.at_point((3, 0)) == [child]
    world.get(parent, Transform).x = -4
    assert render.image().getbbox() == (15, 45, 25, 55)


def test_a_kinematic_child_carries_what_rests_on_it():
    world = World(MovementSystem(), PhysicsSystem())
    wheel = world.spawn(Transform((0, -1000)), Velocity((1, 0), -0.001))
    world.spawn(ChildOf(wheel, (0, 1000)), ConvexShape.box(8, 1), RigidBody("kinematic"))
    crate = world.spawn(Transform((0, 1)), BOX, RigidBody())
    world.step(90)
    assert world.get(crate, Velocity).linear.x == pytest.approx(2, abs=0.02)


def test_a_parent_with_children_still_falls_asleep():
    world = World(PhysicsSystem())
    world.spawn(Transform((0, -1)), ConvexShape.box(8, 1), RigidBody("static"))
    parent = world.spawn(Transform(), BOX, RigidBody(), CollisionFilter(group=-1))
    world.spawn(ChildOf(parent, (0, 0.5)), BOX, RigidBody("kinematic"), CollisionFilter(group=-1))
    world.step(90)
    assert not world.get(parent, RigidBody).awake


@pytest.mark.parametrize(
    ("mover", "message"),
    [
        (RigidBody(), "WeldJoint"),
        (RigidBody("kinematic"), "push along"),
        (Projectile(), "ChildOf and a Projectile"),
        (Character(), "ChildOf and a Character"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*no PhysicsSystem")
def test_a_child_that_something_else_would_move_is_an_error(world, mover, message):
    child = world.spawn(ChildOf(world.spawn(Transform(), BOX, RigidBody())), BOX, mover)
    with pytest.raises(SetupError, match=message):
        world.step()
    world.remove(child, type(mover))
    world.step()


@pytest.mark.slow
def test_a_family_survives_snapshots_saves_and_pickling(tmp_path):
    def empty():
        return World(MovementSystem(), PhysicsSystem())

    world = empty()
    root = world.spawn(Transform(), Velocity((1, 0), 0.3))
    arm = world.spawn(ChildOf(root, (2, 0)), Velocity(angular=-0.3))
    world.spawn(ChildOf(arm, (0, 1)), ConvexShape.box(6, 1), RigidBody("kinematic"))
    world.spawn(Transform((2, 2.1)), BOX, RigidBody())
    world.step(20)
    world.get(root, Transform).x += 0.1  # which the children have not seen yet
    snapshot, twin, loaded = world.snapshot(), pickle.loads(pickle.dumps(world)), empty()
    world.save(tmp_path / "family")
    loaded.load(tmp_path / "family")
    world.step(20)
    expected = world.state_hash()
    world.despawn(root)
    world.restore(snapshot)
    for each in (world, twin, loaded):
        each.step(20)
        assert each.state_hash() == expected
        each.despawn(root)
        assert len(each) == 1


def test_a_child_is_placed_to_the_same_bits_alone_and_in_a_crowd():
    def placed(angle, count):
        world = World()
        parent = world.spawn(Transform())
        child, *_ = world.spawn_many(count, ChildOf(parent, (1.5, -0.3)))
        world.get(parent, Transform).angle = angle
        world.step()
        return bytes_of(world.get(child, Transform))

    for angle in [*np.arange(-5, 6) * (math.pi / 2), *np.linspace(-9, 9, 12)]:
        assert placed(angle, 1) == placed(angle, 50)
