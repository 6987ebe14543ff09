"""Edited functions, constants and classes reach a running world, and its state stays."""

import os
import sys

import numpy as np
import pytest

from carom import Component, Transform, Vec2, World

WALK = """
SPEED = 1

def walk(world, dt):
    for _, transform in world.query(Transform):
        transform.x += SPEED

def build():
    world = World(walk)
    world.spawn(Transform())
    return world
"""


def x_after_a_step(game):
    game.step()
    assert game.problem is None
    return game.world.get(1, Transform).x


@pytest.mark.slow
def test_an_edited_system_goes_on_from_the_same_state(game):
    world = game.start(WALK)
    handle = world.get(1, Transform)
    game.step(5)
    assert game.edit("+= SPEED", "-= 2 * SPEED") == []
    assert (x_after_a_step(game), handle.x, game.world) == (3, 3, world)
    assert game.edit("SPEED = 1", "SPEED = 10") == []
    assert x_after_a_step(game) == -17


@pytest.mark.slow
def test_a_save_with_the_same_time_and_size_is_seen_and_leaves_no_stale_bytecode(game, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    game.start(WALK)
    path = game.folder / "game.py"
    before = path.stat()
    assert os.path.exists(game.module.__cached__)
    game.replace("SPEED = 1", "SPEED = 7")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert game.reload()
    assert x_after_a_step(game) == 7
    assert not os.path.exists(game.module.__cached__)


@pytest.mark.slow
def test_a_save_by_rename_or_in_pieces_counts_once_it_is_whole(game):
    game.start(WALK)
    path = game.folder / "game.py"
    text = path.read_text().replace("SPEED = 1", "SPEED = 4")
    path.rename(game.folder / "game.py~")
    assert [game.poll(), game.poll()] == [None, None]
    for length in (0, 0, 70, 90, len(text)):
        path.write_text(text[:length])
        assert (game.poll(), game.problem) == (None, None)
    assert game.poll().files == [path]
    assert x_after_a_step(game) == 4


@pytest.mark.slow
def test_half_a_file_that_parses_loses_nothing(game):
    game.start("count = []\n" + WALK)
    game.module.count.append(1)
    path = game.folder / "game.py"
    text = path.read_text()
    for saved in (text[: text.index("count")], text.replace("+= SPEED", "+= 3")):
        path.write_text(saved)
        assert game.reload()
    assert (x_after_a_step(game), game.module.count) == (3, [1])


@pytest.mark.parametrize(
    "uses",
    [
        "from tuning import PACE as SPEED",
        "from tuning import *\nSPEED = PACE",
        "import tuning\nSPEED = tuning.PACE",
        "from derived import DOUBLE\nSPEED = DOUBLE / 2",
        "from derived import pace\nSPEED = pace()",
        "from tuning import PACE\ndef given(pace=PACE): return pace\nSPEED = given()",
        "from tuning import PACE\nclass Tuning:\n    pace = PACE\nSPEED = Tuning.pace",
        "from tuning import PACE\nALL = []\nALL.append(PACE)\nSPEED = sum(ALL)",
    ],
)
@pytest.mark.slow
def test_a_constant_reaches_whatever_was_made_from_it(game, uses):
    derived = """
    import functools
    from tuning import PACE
    DOUBLE = 2 * PACE
    @functools.cache
    def pace(): return PACE
    """
    game.write(tuning="PACE = 1", derived=derived)
    game.start(WALK.replace("SPEED = 1", uses))
    game.edit("1", "6", file="tuning.py")
    assert x_after_a_step(game) == 6


@pytest.mark.slow
def test_variables_and_top_level_effects_are_left_alone(game, capsys):
    game.start("""
    START = 0
    score, seen = START, []
    log = []
    print("imported")
    def tally(world, dt):
        global score, seen
        score += 1
        log.append(score)
    def build():
        global score
        score = 0
        log.clear()
        print("built")
        return World(tally)
    """)
    game.step(2)
    capsys.readouterr()
    game.edit("START = 0", "START = 50", "score += 1", "score += 10")
    game.step()
    assert (game.module.log, capsys.readouterr().out) == ([1, 2, 12], "")


@pytest.mark.slow
def test_two_files_saved_together_and_a_new_module_are_taken_in(game):
    game.write(tuning="PACE = 1")
    game.start("import tuning\n" + WALK)
    game.write(tuning="from extra import BOOST\nDASH = BOOST + 1", extra="BOOST = 4")
    game.edit("SPEED = 1", "from tuning import DASH as SPEED")
    assert x_after_a_step(game) == 5
    game.edit("4", "9", file="extra.py")
    assert x_after_a_step(game) == 15


@pytest.mark.slow
def test_lambdas_closures_defaults_and_decorated_functions_are_patched(game):
    game.start("""
    import functools
    calls = []
    def logged(function):
        @functools.wraps(function)
        def wrapper(world, dt):
            function(world, dt)
        return wrapper
    @logged
    def decorated(world, dt, word="a"):
        calls.append(word + "1")
    def build():
        word = "b"
        def closure(world, dt):
            calls.append(word + "1")
        both = lambda w, dt: calls.append("c1"), lambda w, dt: calls.append("d1")
        return World(decorated, closure, *both)
    """)
    assert game.edit('1"', '2"', '"a"', '"A"', '"b"', '"B"', "calls = []", "\n\ncalls = []") == []
    game.step()
    assert game.module.calls == ["A2", "B2", "c2", "d2"]


@pytest.mark.slow
def test_a_closure_that_captures_more_asks_for_a_restart(game):
    game.start("""
    def build():
        pace = 3
        def walk(world, dt):
            world.get(1, Transform).x += 1
        world = World(walk)
        world.spawn(Transform())
        return world
    """)
    assert game.edit("+= 1", "+= pace") == ["build.walk captures other variables now"]
    game.restart()
    assert x_after_a_step(game) == 3


@pytest.mark.slow
def test_a_system_keeps_its_attributes_and_gains_methods_and_attributes(game):
    world = game.start("""
    class Base(System):
        def process(self, dt):
            self.score += 100
    class Scoring(Base):
        def start(self):
            self.score = 0
        def process(self, dt):
            self.score += 1
    def build():
        return World(Scoring())
    """)
    scoring = world.system(game.module.Scoring)
    game.step(3)
    notes = game.edit(
        *("self.score = 0", "self.score, self.bonus = 0, 20"),
        "self.score += 1\n",
        "super().process(dt)\n        self.more()\n"
        "    def more(self):\n        self.score += self.bonus\n",
    )
    game.step()
    assert (notes, scoring.score, world.system(game.module.Scoring)) == ([], 123, scoring)


@pytest.mark.slow
def test_a_component_gains_and_loses_fields_under_its_handles(game):
    world = game.start("""
    class Trinket(Component):
        old: bool = True
        points: int = 1
    class Garnet(Trinket):
        carats: float = 2
    def build():
        return World()
    """)
    gem, ruby = game.module.Trinket, game.module.Garnet
    crowd = world.spawn_many(100, gem(points=3))
    held, loose, red = world.get(crowd[70], gem), gem(points=8), ruby(points=5, carats=9)
    world.spawn(red)
    held.points = 7
    assert game.edit("old: bool = True", "home: Vec2 = Vec2(1, 2)\n    glow: float = 0.5") == []
    assert (game.module.Trinket, world.get(crowd[70], gem) is held) == (gem, True)
    assert (held, loose) == (gem(points=7), gem(points=8))
    assert (red.home, red.points, red.carats) == (Vec2(1, 2), 5, 9)
    with pytest.raises(AttributeError):
        _ = held.old
    before = world.snapshot()
    with world.batch(gem) as (gems,):
        assert np.bincount(gems.points).tolist() == [0, 0, 0, 99, 0, 0, 0, 1]
        gems.glow += 1
    assert held.glow == 1.5
    world.restore(before)
    assert held.glow == 0.5
    world.save(game.folder / "save")
    with World() as other:
        other.load(game.folder / "save")
        assert other.get(crowd[70], gem) == held
    assert game.edit("points: int = 1", "points: int = field(1, high=5)") == [
        "Trinket.points no longer takes its old values"
    ]
    assert (held.points, red.points) == (1, 5)


@pytest.mark.parametrize("options", ["", "frozen=True"])
@pytest.mark.slow
def test_a_dataclass_gains_fields(game, options):
    world = game.start(f"""
    from dataclasses import field
    @dataclass({options})
    class Bag:
        coins: int = 0
    def build():
        return World()
    """)
    first, second = (game.module.Bag(coins) for coins in (1, 2))
    entity = world.spawn(first)
    more = "coins: int = 0\n    keys: int = 3\n    items: list = field(default_factory=list)"
    assert game.edit("coins: int = 0", more) == []
    assert world.get(entity, game.module.Bag) is first
    assert first == game.module.Bag(1, 3, [])
    assert first.items is not second.items


@pytest.mark.parametrize("head", ["@dataclass(slots=True)\nclass Bag:", "class Bag(NamedTuple):"])
@pytest.mark.slow
def test_a_class_with_no_room_for_a_field_is_replaced_on_its_entities(game, head):
    source = (
        f"from typing import NamedTuple\n{head}\n    coins: int = 0\ndef build(): return World()"
    )
    entity = game.start(source).spawn(game.module.Bag(4))
    assert game.edit("= 0", "= 0\n    keys: int = 3") == ["The layout of Bag has changed"]
    assert game.world.get(entity, game.module.Bag) == game.module.Bag(4, 3)


@pytest.mark.parametrize("base", ["Enum", "IntEnum", "Flag"])
@pytest.mark.slow
def test_an_enum_keeps_its_members_and_gains_more(game, base):
    game.start(f"""
    import enum
    class Mood(enum.{base}):
        CALM = 1
        ANGRY = 2
    def build():
        return World()
    """)
    angry = game.module.Mood.ANGRY
    game.edit("ANGRY = 2", "ANGRY = 2\n    SLY = 4\n    def loud(self): return self is Mood.ANGRY")
    mood = game.module.Mood
    assert angry is mood.ANGRY is mood(2) is mood["ANGRY"]
    assert [(each.value, each.loud(), type(each)) for each in mood] == [
        (1, False, mood),
        (2, True, mood),
        (4, False, mood),
    ]


@pytest.mark.slow
def test_a_service_that_is_defined_again_is_still_one_service(game):
    world = game.start("""
    from carom.extend import Service
    class Mark(Component): pass
    class Count(Service, serves=Mark, observes=Mark):
        total = 0
        step = 1
        def on_add(self, entity, mark):
            Count.total += self.step
    def build():
        return World()
    """)
    game.edit("step = 1", "step = 5")
    world.spawn(game.module.Mark())
    world.service(game.module.Count)
    assert game.module.Count.total == 5


@pytest.mark.slow
def test_a_class_keeps_what_play_has_done_to_its_attributes(game):
    game.start("""
    class Enemy:
        made = 0
        pace = 1
    def build():
        return World()
    """)
    game.module.Enemy.made = 7
    game.edit("pace = 1", "pace = 2")
    assert (game.module.Enemy.made, game.module.Enemy.pace) == (7, 2)


@pytest.mark.slow
def test_a_world_made_at_the_top_level_is_never_made_again(game):
    world = game.start(
        WALK + "world = build()\nworld.add_system(lambda w, dt: w.spawn(Timer(1)))", scene="world"
    )
    assert game.edit("+= SPEED", "+= 2", "w.spawn(Timer(1))", "None") == []
    assert (x_after_a_step(game), len(world)) == (2, 1)
    assert game.edit("world = build()", "world = build()\nworld.spawn(Transform())") == ["game.py"]
    assert (game.module.world, len(world)) == (world, 1)


@pytest.mark.slow
def test_an_edited_dataclass_is_rewound_hashed_and_saved_with_its_new_field(game):
    world = game.start("@dataclass\nclass Purse:\n    coins: int = 0\ndef build(): return World()")
    entity = world.spawn(purse := game.module.Purse(4))
    world.snapshot()
    game.edit("@dataclass", "@saveable\n@dataclass", "= 0", "= 0\n    keys: int = 3")
    before, digest = world.snapshot(), world.state_hash()
    world.save("save")
    purse.keys = 9
    assert world.state_hash() != digest
    world.restore(before)
    assert purse.keys == 3
    world.despawn(entity)
    world.load("save")
    assert world.get(entity, game.module.Purse) == game.module.Purse(4, 3)


@pytest.mark.slow
def test_a_reloaded_class_leaves_no_namesake_for_a_save_to_find(game):
    game.start("class Relic(Component):\n    age: int = 1\ndef build(): return World()")
    game.edit("= 1", "= 1\n    worth: int = 2")
    assert [each for each in Component.__subclasses__() if each.__name__ == "Relic"] == [
        game.module.Relic
    ]


@pytest.mark.slow
def test_a_call_of_run_opens_no_window_in_a_reload(game):
    game.start(WALK)
    assert game.edit("SPEED = 1", "SPEED = 2", "return world\n", "return world\nrun(build)\n1 / 0")
    assert game.edit("SPEED = 2", "SPEED = 3") == []
    assert x_after_a_step(game) == 3
