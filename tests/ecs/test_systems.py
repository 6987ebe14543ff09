"""The schedule, events and MovementSystem."""

from dataclasses import dataclass

import pytest

from carom import (
    BadTypeError,
    MovementSystem,
    NotFoundError,
    SetupError,
    System,
    Transform,
    Velocity,
    World,
)
from carom.extend import Mover


@dataclass
class Ping:
    number: int = 0


class LoudPing(Ping):
    pass


class Listener(System):
    def start(self):
        self.heard, self.stopped = [], False

    def process(self, dt):
        self.heard += [ping.number for ping in self.world.events(Ping)]

    def stop(self):
        self.stopped = True


def pinger(world, dt):
    world.emit(Ping(world.steps))


def test_systems_run_in_order_with_the_fixed_step():
    calls = []
    world = World(*(lambda w, dt, n=n: calls.append((n, w.time, dt)) for n in "ab"), dt=0.25)
    world.step(2)
    assert calls == [("a", 0, 0.25), ("b", 0, 0.25), ("a", 0.25, 0.25), ("b", 0.25, 0.25)]
    assert (world.steps, world.time) == (2, 0.5)


def test_every_system_hears_each_event_once_whatever_the_order():
    before, after = Listener(), Listener()
    world = World(before, pinger, after)
    world.step(4)
    assert (before.heard, after.heard) == ([0, 1, 2], [0, 1, 2, 3])
    assert world.events(Ping) == world.events(Ping) == [Ping(3)]


def test_an_event_sent_between_steps_belongs_to_the_next():
    world = World(listener := Listener())
    world.emit(LoudPing(7))
    assert world.events(Ping) == []
    world.step()
    assert world.events(Ping) == [LoudPing(7)]
    world.step()
    assert (world.events(Ping), listener.heard) == ([], [7])


def test_old_events_are_let_go():
    world = World(Listener(), pinger)
    world.step(100)
    assert len(world._log.postings) <= 2


def test_an_error_reaches_the_game_and_later_systems_miss_no_event():
    failures = [ZeroDivisionError("mine")]

    def fail_once(world, dt):
        if failures:
            raise failures.pop()

    world = World(pinger, fail_once, listener := Listener())
    with pytest.raises(ZeroDivisionError, match="mine"):
        world.step()
    world.step(2)
    assert listener.heard == [0, 0, 1]


def test_a_system_removed_mid_step_stops_at_once_and_one_added_starts_next_step():
    old, new = Listener(), Listener()

    def swap(world, dt):
        world.remove_system(swap)
        world.remove_system(Listener)
        world.add_system(new)

    world = World(pinger, swap, old)
    world.step()
    assert (old.heard, old.stopped, new.heard) == ([], True, [])
    world.step()
    assert world.system(Listener) is new
    assert new.heard == [0, 1]
    with pytest.raises(NotFoundError):
        world.remove_system(old)


def test_equal_systems_are_two_but_a_bound_method_is_one():
    @dataclass
    class Idle(System):
        def process(self, dt): ...
        def helper(self, world, dt): ...

    first, second = Idle(), Idle()
    world = World(first, second, first.helper)
    world.remove_system(first)
    world.remove_system(first.helper)
    assert [id(system) for system in world.systems] == [id(second)]


def test_a_system_may_set_its_own_world_but_serves_only_one(world):
    listener = Listener()
    listener.world = world
    world.add_system(listener)
    with pytest.raises(SetupError, match="already"):
        World(listener)


def test_systems_of_a_world_that_failed_to_build_can_be_used_again():
    listener = Listener()
    with pytest.raises(BadTypeError):
        World(listener, Listener)
    assert World(listener).system(Listener) is listener


def waits(world, dt):
    yield


@pytest.mark.parametrize(
    ("system", "message"),
    [(Listener, "is a class"), (5, "not a system"), (lambda dt: 0, "world, dt"), (waits, "yield")],
)
def test_what_cannot_be_a_system_is_refused_at_once(system, message):
    with pytest.raises(BadTypeError, match=message):
        World(system)


def test_a_world_cannot_step_itself():
    with pytest.raises(SetupError, match="its own world"):
        World(lambda world, dt: world.step()).step()


def test_closing_from_a_system_ends_the_stepping():
    world = World(pinger, lambda world, dt: world.close(), listener := Listener())
    world.step(5)
    assert (world.steps, listener.heard, listener.stopped) == (1, [], True)


def test_closing_stops_every_system_even_if_one_fails():
    class Stubborn(Listener):
        def stop(self):
            raise OSError

    world = World(listener := Listener(), Stubborn())
    with pytest.raises(OSError, match=r"^$"):
        world.close()
    assert listener.stopped


class Walker(Mover):
    pass


class Flyer(Mover):
    pass


def test_movement_moves_whatever_no_other_system_is_in_charge_of():
    world = World(MovementSystem())
    free, taken = Transform((1, 1)), Transform()
    world.spawn(free, Velocity((3, -2), angular=0.5))
    world.spawn(taken, Velocity((1, 1)), Walker())
    world.step(120)
    assert (*free.position, free.angle) == pytest.approx((7, -3, 1))
    assert taken == Transform()


def test_a_mover_is_given_a_velocity_and_one_that_cannot_work_is_named(world):
    entity = world.spawn(Walker())
    with pytest.raises(SetupError, match="Entity 1 has a Walker but no Transform"):
        world.step()
    world.add(entity, Transform())
    world.step()
    assert world.get(entity, Velocity) == Velocity()
    world.add(entity, Flyer())
    with pytest.raises(SetupError, match="Entity 1 has both a Walker and a Flyer"):
        world.step()
