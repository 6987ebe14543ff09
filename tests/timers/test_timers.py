"""Timers, lifetimes and tweens."""

import math
import pickle
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import pytest
from save_files import SaveFile

from carom import (
    CaromError,
    Component,
    Fill,
    Lifetime,
    Outline,
    RigidBody,
    Text,
    Timer,
    TimerFired,
    TimerSystem,
    Transform,
    Tween,
    TweenEnded,
    World,
)
from carom.engine.math.easing import CURVES


class Reload(Timer):
    pass


class Score(Component):
    points: int = 0


@dataclass
class Glow:
    power: float = 0


@pytest.fixture
def world():
    with World(TimerSystem()) as made:
        yield made


def heard(world, kind, steps):
    """Each event over the next steps, with the step that sent it."""
    log = []
    for _ in range(steps):
        world.step()
        log += [(world.steps, event) for event in world.events(kind)]
    return log


@pytest.mark.parametrize("hundredths", [0, 1, 10, 25, 70, 100, 333])
def test_a_timer_and_a_lifetime_end_on_the_first_step_that_reaches_them(world, hundredths):
    due = max(1, math.ceil(Fraction(hundredths, 100) * 60))
    timer, mortal = world.spawn(Timer(hundredths / 100)), world.spawn(Lifetime(hundredths / 100))
    assert heard(world, TimerFired, due - 1) == []
    assert world.alive(mortal)
    assert heard(world, TimerFired, 1) == [(due, TimerFired(timer))]
    assert not world.alive(mortal)
    assert heard(world, TimerFired, 30) == []
    assert world.get(timer, Timer).done
    assert world.get(timer, Timer).fraction == 1


@pytest.mark.parametrize(("seconds", "total"), [(0.1, 100), (0.025, 400), (0.004, 2500), (0, 600)])
@pytest.mark.slow
def test_a_repeating_timer_does_not_drift(world, seconds, total):
    world.spawn(Timer(seconds, repeat=True))
    assert sum(event.times for _, event in heard(world, TimerFired, 600)) == total


def test_subclasses_are_separate_timers_that_pause_and_restart(world):
    reload = Reload(0.5, paused=True)
    entity = world.spawn(Timer(0.25), reload)
    assert heard(world, TimerFired, 60) == [(15, TimerFired(entity, "Timer"))]
    reload.paused = False
    assert heard(world, TimerFired, 60) == [(90, TimerFired(entity, "Reload"))]
    reload.restart()
    world.step(15)
    assert reload.fraction == pytest.approx(0.5)
    assert not reload.done


def test_a_tween_waits_then_moves_from_the_value_it_finds_and_ends_exactly(world):
    place = Transform()
    entity = world.spawn(place, Tween(Transform, "position", (7.1, 0), 1, ease="linear", delay=0.5))
    world.step(30)
    place.position = (1.1, 4)
    world.step(30)
    assert place.position == pytest.approx((4.1, 2))
    assert heard(world, TweenEnded, 60) == [(90, TweenEnded(entity, "position"))]
    assert place.position == (7.1, 0)
    assert world.components(entity) == [place]


def test_yoyo_comes_back_and_an_endless_tween_goes_on(world):
    twice, endless = Transform(), Glow()
    world.spawn(twice, Tween(Transform, "x", 8, 1, ease="in", yoyo=True, times=2))
    world.spawn(endless, Tween(Glow, "power", 8, 1, ease="linear", times=math.inf))
    seen = []
    for _ in range(9):
        world.step(30)
        seen.append(twice.x)
    assert seen == pytest.approx([2, 8, 2, 0, 2, 8, 2, 0, 0], abs=1e-9)
    assert endless.power == pytest.approx(4)


def test_tweens_with_a_target_run_together_and_clear_themselves_away(world):
    label, score = Text("+1", "red"), Score()
    entity, doomed = world.spawn(label, score), world.spawn(Glow())
    world.spawn(Tween(Text, "color", "transparent", 1, ease="linear", target=entity))
    world.spawn(Tween(Score, "points", 10, 1, ease="linear", target=entity))
    world.spawn(Tween(Glow, "power", 1, 9, target=doomed))
    world.step(12)
    assert (label.color, score.points) == ((255, 0, 0, 204), 2)
    world.despawn(doomed)
    assert [event.entity for _, event in heard(world, TweenEnded, 60)] == [entity, entity]
    assert len(world) == 1


@pytest.mark.parametrize("ease", CURVES)
def test_every_ease_is_continuous_and_keeps_to_what_a_field_can_hold(world, ease):
    values = [CURVES[ease](at / 1000) for at in range(1001)]
    assert (values[0], values[-1]) == pytest.approx((0, 1), abs=1e-12)
    assert max(abs(b - a) for a, b in pairwise(values)) < 0.02
    place, edge, fill = Transform(), Outline("red"), Fill("black")
    entity = world.spawn(place, edge, fill, Tween(Transform, "scale", 0, 1, ease=ease))
    world.spawn(Tween(Outline, "width", 0, 1, ease=ease, target=entity))
    world.spawn(Tween(Fill, "color", "white", 1, ease=ease, target=entity))
    world.step(60)
    assert place.scale == (0, 0)
    assert edge.width == 0
    assert fill.color == (255, 255, 255, 255)


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: Timer(math.nan), "Timer.seconds"),
        (lambda: Lifetime(-1), "Lifetime.seconds"),
        (lambda: Tween(Transform, "positon", (0, 0), 1), "'position'"),
        (lambda: Tween(Text, "colour", "red", 1), "'color'"),
        (lambda: Tween(Glow, "powr", 1, 1), "'power'"),
        (lambda: Tween(Transform, "position", 3, 1), "pair"),
        (lambda: Tween(Transform, "x", 3, 1, start=(0, 0)), "is a pair"),
        (lambda: Tween(Transform(), "x", 3, 1), "type of component"),
        (lambda: Tween(Transform, "x", math.nan, 1), "nan"),
        (lambda: Tween(Transform, "x", 3, 1, ease="bounce"), "'out_bounce'"),
        (lambda: Tween(Transform, "x", 3, 0, times=math.inf), "endless"),
        (lambda: Tween(Fill, "color", "oragne", 1), "'orange'"),
        (lambda: Tween(RigidBody, "kind", "static", 1), "in between"),
    ],
)
def test_bad_values_are_refused_at_the_call(make, says):
    with pytest.raises(CaromError, match=says):
        make()


class Lamp:
    def __init__(self):
        self.power = 0


@pytest.mark.parametrize(
    ("tween", "says"),
    [
        (Tween(Lamp, "powr", 1, 1), "'power'"),
        (Tween(Lamp, "powr", 1, 1, start=0), "'power'"),
        (Tween(Transform, "x", 1, 1), "has no Transform"),
    ],
)
def test_a_tween_with_nothing_to_change_says_so_once(world, tween, says):
    lamp = world.spawn(Lamp(), tween)
    with pytest.raises(CaromError, match=f"entity {lamp}.*{says}"):
        world.step()
    world.step()
    assert not world.has(lamp, Tween)


def test_start_shows_before_the_first_step_and_throughout_the_delay(world):
    star = world.spawn(Transform(), Tween(Transform, "x", 1, 1, start=5, delay=1, ease="linear"))
    world.spawn(Tween(Transform, "x", 9, 1, start=1, delay=2, target=star))
    pose = world.get(star, Transform)
    world.snapshot()  # which, like drawing, sees the world settled
    assert pose.x == 5
    world.step(59)
    assert pose.x == 5
    world.step(31)
    assert pose.x == pytest.approx(3)


@dataclass(frozen=True)
class Fixed:
    size: float = 0


@pytest.mark.parametrize("start", [None, 0.5])
def test_a_tween_of_a_field_that_cannot_be_written_fails_once(world, start):
    entity = world.spawn(Fixed(), Tween(Fixed, "size", 1, 1, start=start))
    with pytest.raises(CaromError, match=r"Fixed\.size cannot be written"):
        world.step()
    world.step()
    assert world.components(entity) == [Fixed()]


def populate(world):
    world.spawn(Timer(0.3, repeat=True), Reload(0.7))
    world.spawn(Transform(), Lifetime(0.9))
    world.spawn(Transform(), Tween(Transform, "position", (3, 1), 0.4, ease="out_back", yoyo=True))
    pulse = Tween(Text, "color", "red", 0.25, delay=0.2, times=math.inf, target=5)
    world.spawn(pulse)
    world.spawn(Text("Go"))
    world.step(10)


def future(world):
    return [
        (heard(world, object, 1), [place.position for _, place in world.query(Transform)])
        for _ in range(60)
    ]


@pytest.mark.parametrize("steps", [0, 8, 38])  # the last two end with an event waiting
@pytest.mark.slow
def test_they_carry_on_from_a_snapshot_a_save_and_a_pickle(world, tmp_path, steps):
    populate(world)
    world.step(steps)
    assert bool(world.events(object)) == bool(steps)
    moment, others = world.snapshot(), [World(TimerSystem()), pickle.loads(pickle.dumps(world))]
    world.save(tmp_path / "game")
    others[0].load(tmp_path / "game")
    expected = future(world), world.state_hash()
    world.restore(moment)
    for each in (world, *others):
        assert (future(each), each.state_hash()) == expected


@pytest.mark.parametrize(
    "damage",
    [
        {"ease": "wobble"},
        {"to": ["tuple", ["float", "nan"]]},
        {"start": ["tuple", 1, 2]},
        {"seconds": -1},
    ],
)
def test_a_tween_in_a_file_is_checked(world, tmp_path, damage):
    world.spawn(Transform(), Tween(Transform, "x", 1, 1))
    world.save(tmp_path / "game")
    file = SaveFile(tmp_path / "game")
    (fields,) = (each[2] for each in file.document["objects"] if each[:2] == ["new", "carom.Tween"])
    fields.update(damage)
    with pytest.raises(CaromError, match=r"Cannot load.*(Tween|ease)"):
        world.load(file.write(tmp_path / "game"))
