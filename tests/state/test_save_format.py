"""A file of a released format opens whole for good, whatever becomes of the engine's insides."""

import math
import random

import numpy as np
import pytest
import version_1
from save_files import SaveFile
from version_1 import FILE, Director, Mood, Pet, Vigour

import carom as c
from carom.engine.state import upgrades


def as_it_is(file):
    pass


def with_a_field_that_came_later(file):
    del file.physics["cache"]["simulation"]["bodies"][2]["inverse_mass"]


def with_another_revision(file):
    file.physics["revision"] = 0


def with_another_solver(file):
    file.physics["cache"] = {"islands": ["list", 1, 2]}


@pytest.fixture(
    params=[
        *(
            (FILE, change)
            for change in (
                as_it_is,
                with_a_field_that_came_later,
                with_another_revision,
                with_another_solver,
            )
        ),
        (FILE.with_name("version_2.save"), as_it_is),
        (FILE.with_name("version_2.save"), with_another_solver),
    ],
    ids=lambda each: f"{each[0].stem} {each[1].__name__}",
)
def game(request, tmp_path):
    """The old file, as releases with other insides will find it."""
    source, change = request.param
    change(file := SaveFile(source))
    with version_1.build() as world:
        world.load(source if change is as_it_is else file.write(tmp_path / "save"))
        cast = world.system(Director).cast
        yield world, cast, lambda name, kind=c.Transform: world.get(cast[name], kind)


def near(value, within=0.03):
    return pytest.approx(value, abs=within)


@pytest.mark.slow
def test_it_holds_what_was_saved(game):
    world, cast, get = game
    assert (world.steps, world.alive(cast["doomed"])) == (90, False)
    assert world.spawn() == cast["dropped"] + 1
    dice = random.Random(7)
    assert world.random.random() == [dice.random(), dice.random()][1]
    assert world.system(c.PhysicsSystem).gravity == (0, -12)
    assert world.system(c.GridRaySystem).gravity == (0, -0.5)
    assert world.system(Director).heard == 2
    assert get("pet", Pet) == Pet(cast["hero"], Mood.CROSS, ["sit"])
    assert get("pet", Vigour) == Vigour(40, "high", cast["hero"])

    assert get("stack 2").position == near((5, 2.5))
    assert (get("stack 2", c.RigidBody).friction, get("stack 2", c.RigidBody).awake) == (0.7, False)
    assert get("falling", c.Velocity).linear == near((0, -18))
    assert get("ball", c.ConvexShape) == c.ConvexShape.circle(0.5)
    assert get("capsule", c.ConvexShape).area == near(0.5 + math.pi / 16, 1e-9)
    assert get("ell", c.CompoundShape).area == near(0.51, 1e-9)
    assert get("hill", c.Chain).points == ((20, 3), (22, 2), (24, 2), (26, 3))
    assert get("zone", c.CollisionFilter) == c.CollisionFilter(3, 5, 7)
    assert world.has(cast["zone"], c.Sensor)
    assert [cast["ground"], cast["stack 0"]] in world.system(c.SATCollisionSystem).pairs.tolist()
    assert (get("weld", c.WeldJoint).break_force, get("rod", c.DistanceJoint).length) == (1000, 2)
    assert get("rod", c.DistanceJoint).reaction_force == near((0, 12 * math.pi / 4), 0.1)
    assert get("hero", c.Character).ground == cast["ground"]

    grid = get("ground", c.TileGrid)
    assert (grid.tiles.shape, np.count_nonzero(grid.tiles), grid[58, 2]) == ((60, 14), 122, 2)
    assert (grid.solid_border, grid.types[3].one_way, grid.types[4].sensor) == (True, True, True)
    assert (grid.types[1].data, grid.types[2].shape.area) == ({"name": "earth"}, 0.5)
    assert grid.types[2].image.frames[1][0].image().tobytes() == version_1.BLUE.tobytes()
    level = world.system(Director).level
    assert level.object("door").properties == {"locked": True}
    assert np.count_nonzero(world.get(level.grid("a"), c.TileGrid).tiles) == 3

    assert get("hero", c.Sprite).image.image().tobytes() == version_1.BLUE.tobytes()
    assert (get("hero", c.Sprite).flip_x, get("hero", c.Animation).frame) == (True, 1)
    assert (get("sign", c.Text).text, get("sign", c.Text).color) == ("Café ☕", (255, 215, 0, 255))
    assert get("fence", c.Lines).points.tolist() == [[0, 0], [1, 2], [2, 0]]
    assert get("cloud", c.Fill).color == get("hill", c.Outline).color == (255, 255, 255, 255)


@pytest.mark.slow
def test_it_plays_on(game):
    world, cast, get = game
    events, peak = [], 0
    for _ in range(90):
        world.step()
        events += world.events(object)
        peak = max(peak, get("hero").y)
    assert (world.system(Director).heard, peak) == (5, near(0.5 + 2.25, 0.1))
    assert c.TimerFired(cast["hero"]) in events
    assert c.AnimationEnded(cast["hero"]) in events
    assert not world.alive(cast["pet"])
    assert get("hat").position == near(get("hero").position + (0, 1))
    assert (get("sign").position, get("cloud").position) == (near((6, 6)), near((6, 20)))
    assert get("cloud").angle == near(1)
    assert get("shot").position == near((49, 9 - 0.25 * 3**2))
    assert get("falling").y == near(100 - 6 * 3**2, 0.2)
    assert get("ghost").position == (5, 5)
    assert get("undermined").position == near((48.5, -0.75))
    assert (get("stack 2").position, get("stack 2", c.RigidBody).awake) == (near((5, 2.5)), False)
    assert (get("bob").position - (6, 8)).length == near(2)
    assert (get("slider").position, get("welded").position) == (near((12, 7)), near((20, 8)))
    assert (get("hung").position, get("wheel", c.Velocity).angular) == (near((24, 8)), near(2))
    # What was touching does not begin to again, and what has gone is reported once.
    began = {each.b for each in events if isinstance(each, c.ContactBegan)}
    ended = [each for each in events if isinstance(each, c.ContactEnded)]
    assert began.isdisjoint(cast[name] for name in ("stack 0", "stack 1", "stack 2", "ball"))
    assert cast["undermined"] in began
    assert ended.count(c.ContactEnded(cast["ground"], cast["doomed"], (14, 1))) == 1


@pytest.mark.slow
def test_it_can_be_saved_again_before_a_step(game, tmp_path):
    world, other = game[0], version_1.build()
    world.save(tmp_path / "again")
    other.load(tmp_path / "again")
    for each in (world, other):
        each.step(20)
    assert other.state_hash() == world.state_hash()


@pytest.mark.slow
def test_every_built_in_goes_on_to_the_bit_and_draws_alike(tmp_path):
    world, other = version_1.played(), version_1.build()
    world.save(tmp_path / "save")
    other.load(tmp_path / "save")
    assert other.state_hash() == world.state_hash()
    for each in (world, other):
        each.step(120)
        each.camera = c.Camera((30, 5), zoom=6)
    assert other.state_hash() == world.state_hash()
    pictures = [each.system(c.RenderSystem).image((400, 200)) for each in (world, other)]
    assert len(pictures[0].getcolors(1 << 20)) > 5
    assert pictures[0].tobytes() == pictures[1].tobytes()


def test_a_later_format_upgrades_older_files_and_only_those(tmp_path, monkeypatch):
    def count_steps_twice(document, blocks):
        document["steps"] *= 2

    monkeypatch.setattr(upgrades, "UPGRADES", [*upgrades.UPGRADES, count_steps_twice])
    world = version_1.build()
    world.load(FILE)
    world.save(tmp_path / "later")
    world.load(tmp_path / "later")
    assert world.steps == 180
    monkeypatch.undo()
    with pytest.raises(c.CaromError, match="Upgrade carom"):
        world.load(tmp_path / "later")


def test_a_checkpoint_of_format_2_always_loads():
    with version_1.build() as world:
        world.spawn_many(100)
        hero, pet, hat = world.load(FILE.with_name("version_2_checkpoint.save")).values()
        assert world.get(pet, Vigour) == Vigour(40, "high", hero)
        assert (hero, world.children(hero)) == (101, [hat])
