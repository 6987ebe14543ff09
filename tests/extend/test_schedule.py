"""Ordering, replacing and pausing systems; per-frame systems; the time scale."""

import copy

import pytest

from carom import (
    BadValueError,
    ConvexShape,
    MovementSystem,
    NotFoundError,
    OverlapBegan,
    PhysicsSystem,
    RigidBody,
    SATCollisionSystem,
    Sensor,
    Stage,
    System,
    Transform,
    Velocity,
    World,
)
from carom.engine.ecs.membership import log_of


class Listener(System):
    saved = ("heard",)

    def start(self):
        self.heard, self.running = [], True

    def stop(self):
        self.running = False

    def process(self, dt):
        self.heard += self.world.events(int)


def count(world, dt):
    world.emit(world.steps)


def test_a_system_goes_before_or_after_another():
    a, b, c = Listener(), Listener(), Listener()
    world = World(movement := MovementSystem(), count)
    world.add_system(a, before=MovementSystem)
    world.add_system(b, after=movement)
    world.add_system(c, after=count)
    assert world.systems == (a, movement, b, count, c)


@pytest.mark.parametrize(
    ("place", "error"),
    [
        ({"before": PhysicsSystem}, NotFoundError),
        ({"before": count, "after": count}, BadValueError),
        ({"after": count, "per_frame": True}, BadValueError),
    ],
)
def test_a_bad_place_changes_nothing(place, error):
    world, listener = World(count), Listener()
    with pytest.raises(error):
        world.add_system(listener, **place)
    assert (world.systems, vars(listener)) == ((count,), {})


def test_a_replacement_takes_the_place_and_the_unread_events():
    world = World(old := Listener(), count)
    world.step(2)
    world.replace_system(Listener, new := Listener())
    world.step(2)
    assert (old.heard, old.running, new.heard, world.systems) == ([0], False, [1, 2], (new, count))


def test_a_replacement_that_cannot_start_changes_nothing():
    class Broken(Listener):
        def start(self):
            raise OSError("no")

    world = World(old := Listener())
    with pytest.raises(OSError, match="no"):
        world.replace_system(old, Broken())
    assert (world.systems, old.running) == ((old,), True)


def test_a_system_stays_paused_while_any_reason_holds():
    world = World(movement := MovementSystem(), count)
    world.spawn(pose := Transform(), Velocity((60, 0)))
    world.pause_systems(MovementSystem, count, reason="dialogue")
    world.pause_systems(movement, reason="fade")
    world.step()
    world.resume_systems("dialogue")
    world.step()
    assert (pose.x, world.paused_systems, world.events(int)) == (0, (movement,), [1])
    world.resume_systems("fade")
    world.step()
    assert (pose.x, world.steps) == (1, 3)


@pytest.mark.parametrize("way", ["straight", "restore", "load", "copy"])
def test_a_pause_is_state_and_keeps_the_unread_events_and_no_more(way, tmp_path):
    world = World(Listener(), count)
    world.step(2)
    world.pause_systems(Listener)
    world.step(500)
    assert len(log_of(world).postings) <= 2
    moment, digest = world.snapshot(), world.state_hash()
    world.save(tmp_path / "file")
    if way == "restore":
        world.resume_systems()
        assert world.state_hash() != digest
        world.step()
        world.restore(moment)
    elif way == "load":
        (world := World(Listener(), count)).load(tmp_path / "file")
    elif way == "copy":
        world = copy.deepcopy(world)
    assert world.state_hash() == digest
    world.step()
    world.resume_systems()
    world.step(2)
    assert world.system(Listener).heard == [0, 1, 502, 503]


def test_sensors_are_still_reported_while_the_system_that_did_so_is_paused():
    world = World(PhysicsSystem(), SATCollisionSystem())
    world.pause_systems(SATCollisionSystem)
    world.spawn(Transform(), ConvexShape.circle(1), Sensor())
    world.spawn(Transform(), ConvexShape.circle(1), RigidBody())
    world.step()
    assert [(each.a, each.b) for each in world.events(OverlapBegan)] == [(1, 2)]


def test_a_per_frame_system_sees_each_event_once_and_is_no_part_of_the_state():
    world, plain, frames = World(count), World(count), []
    world.add_system(lambda world, dt: frames.append((dt, world.events(int))), per_frame=True)
    for steps in (2, 0, 1):
        world.step(steps)
        world.run_frame(0.25)
    assert frames == [(0.25, [0, 1]), (0.25, []), (0.25, [2])]
    plain.step(3)
    assert world.state_hash() == plain.state_hash()
    world.restore(plain.snapshot())
    world.step(5000)
    assert len(log_of(world).postings) <= 1001


@pytest.mark.parametrize(("scale", "steps"), [(1, 64), (0.25, 16), (3, 192), (0, 0)])
def test_the_time_scale_changes_how_many_steps_a_second_has_and_not_their_length(scale, steps):
    lengths, frames = set(), []
    world = World(lambda world, dt: lengths.add(dt), dt=1 / 64)
    world.add_system(lambda world, dt: frames.append(dt), per_frame=True)
    stage = Stage(world)
    stage.update(0)  # the first frame makes one step
    world.time_scale = scale
    for _ in range(32):
        stage.update(1 / 32)
    assert (world.steps - 1, lengths, sum(frames)) == (steps, {1 / 64}, 1)


def test_a_hit_stop_holds_the_step_that_asked_for_it():
    def freeze(world, dt):
        world.time_scale = world.steps != 2

    stage = Stage(world := World(freeze))
    for _ in range(3):
        stage.update(0.1)
    assert world.steps == 3


@pytest.mark.parametrize("bad", [-1, float("nan"), 101])
def test_a_bad_time_scale_is_refused(world, bad):
    with pytest.raises(BadValueError, match="time_scale must be a number from 0 to 100"):
        world.time_scale = bad
    assert world.time_scale == 1
