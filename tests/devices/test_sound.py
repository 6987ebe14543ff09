"""Sounds: what a world notes, and what a speaker makes of it on pyglet's silent driver."""

import math
import pickle
import wave

import pytest
from desktop import box_around, playing

from carom import CaromError, PlayedSound, Scenes, SetupError, World
from carom.devices.speaker import Speaker
from carom.engine.graphics.context import load_arcade

COIN, JUMP = ":resources:sounds/coin1.wav", ":resources:sounds/jump1.wav"


def noisy(world, dt):
    world.play_sound(COIN, 0.5, pan=-3, speed=2)
    world.loop_sound(JUMP)


@pytest.fixture
def speaker(monkeypatch):
    load_arcade(headless=True)
    import pyglet

    monkeypatch.setattr(pyglet.options, "audio", ("silent",))
    yield (made := Speaker())
    made.close()
    assert not sounding()


def sounding():
    """The volume, pan, speed and looping of whatever pyglet is playing."""
    from pyglet.media import Source

    players = (each for each in Source._players if each.playing)
    return [(each.volume, each.position[0], each.pitch, each.loop) for each in players]


def test_a_test_can_see_what_was_played():
    world = World(noisy)
    world.step(2)
    assert world.sounds == [PlayedSound(COIN, 0.5, -1, 2, step) for step in (0, 1)]
    assert world.sound_loops == [PlayedSound(JUMP, 1, 0, 1, 1)]
    world.step(1500)
    assert len(world.sounds) == 1000


def test_sound_is_no_part_of_the_state(tmp_path):
    def play(volume):
        world = World(lambda world, dt: volume and (noisy(world, dt), world.loop_sound(COIN)))
        world.step(5)
        return world

    loud, quiet = play(1), play(0)
    assert loud.sounds
    assert loud.state_hash() == quiet.state_hash()
    loud.save(tmp_path / "game")
    quiet.load(tmp_path / "game")
    assert quiet.sounds == quiet.sound_loops == []


def test_a_loop_comes_back_with_the_state_that_asks_for_it():
    world = World(noisy)
    world.step()
    other = pickle.loads(pickle.dumps(world))
    other.step()
    assert [each.file for each in other.sound_loops] == [JUMP]


@pytest.mark.parametrize(
    ("file", "options", "says"),
    [
        (":resources:sounds/coin11.wav", {}, "Did you mean 'coin1.wav'"),
        (":resources:sound/coin1.wav", {}, "Did you mean 'sounds'"),
        ("nul\0.wav", {}, "no sound file"),
        (3, {}, "path"),
        (COIN, {"volume": 50}, "volume"),
        (COIN, {"pan": math.nan}, "pan"),
        (COIN, {"speed": 0}, "speed"),
    ],
)
def test_a_mistake_is_explained_with_no_window(file, options, says):
    world = World(lambda world, dt: world.loop_sound(file, **options))
    for call in (world.step, lambda: world.play_sound(file, **options)):
        with pytest.raises(CaromError, match=says):
            call()
    assert world.sounds == world.sound_loops == []


def test_a_loop_from_outside_a_system_is_refused():
    with pytest.raises(SetupError, match="add_system"):
        World().loop_sound(COIN)


def test_a_sound_starts_once_and_the_loudest_of_a_step_wins(speaker):
    world = World()
    world.play_sound(JUMP)
    world.step(60)  # as a game might, to let things settle before its window opens
    for volume in (0.2, 0.7, 0.4):
        world.play_sound(COIN, volume, pan=0.5, speed=0.1)
    speaker.update(world, [world])
    speaker.update(world, [world])
    assert sounding() == [(0.7, 0.5, 0.1, False)]


def test_a_flood_keeps_the_newest_sounds_and_the_loudest_loops(speaker):
    world = World(lambda world, dt: [world.loop_sound(JUMP, n / 100) for n in range(100)])
    for step in range(40):
        world.play_sound(COIN, step / 100, speed=0.1)
        world.step()
        speaker.update(world, [world])
    for loop, first in [(False, 8), (True, 68)]:
        volumes = sorted(each[0] for each in sounding() if each[3] == loop)
        assert volumes == [n / 100 for n in range(first, first + 32)]


def test_a_loop_is_tuned_paused_and_stopped_without_starting_again(speaker):
    from pyglet.media import Source

    pans = [-1, 1]
    world = World(lambda world, dt: [world.loop_sound(JUMP, pan=pan) for pan in pans])
    world.step()
    speaker.update(world, [world])
    first = Source._players[0]
    assert sounding() == [(1, -1, 1, True), (1, 1, 1, True)]
    world.play_sound(COIN)
    speaker.update(world, [world], silent=True)
    assert sounding() == []
    pans[:] = [0.5]
    world.step()
    speaker.update(world, [world])
    assert (sounding(), Source._players) == ([(1, 0.5, 1, True)], [first])
    pans.clear()
    world.step()
    speaker.update(world, [world])
    assert sounding() == []


def test_a_scene_is_heard_as_it_leaves_and_a_loop_waits_beneath_a_pause(speaker):
    from pyglet.media import Source

    def pause(world, dt):
        world.play_sound(COIN, speed=0.1)
        world.scenes.pop()

    scenes = Scenes(lambda: World(lambda world, dt: world.loop_sound(JUMP)))

    def frame():
        top = scenes.top
        scenes.step()
        speaker.update(top, list(scenes))
        return sounding()

    assert frame() == [(1, 0, 1, True)]
    music = Source._players[0]
    scenes.push(lambda: World(pause))
    assert frame() == [(1, 0, 0.1, False)]
    assert (len(frame()), music.playing) == (2, True)
    last = scenes.top
    scenes.quit()
    speaker.update(last, list(scenes))
    assert not music.playing


def test_a_file_that_cannot_be_played_is_reported_once(speaker, tmp_path, capsys):
    (tmp_path / "noise.wav").write_text("not a sound")
    with wave.open(str(tmp_path / "empty.wav"), "wb") as empty:
        empty.setparams((1, 2, 44100, 0, "NONE", ""))
    world = World(lambda world, dt: [world.loop_sound(file) for file in tmp_path.iterdir()])
    for _ in range(3):
        world.step()
        speaker.update(world, [world])
    assert capsys.readouterr().err.count("noise.wav' cannot be played") == 1
    assert sounding() == []


@pytest.mark.slow
def test_a_window_plays_sounds_and_is_silent_while_rewinding(capfd):
    game = f"""
import os; os.environ["ARCADE_SOUND_BACKENDS"] = "silent"
from carom import *

class Meter(RenderSystem):
    def draw(self, *details):
        from pyglet.media import Source
        playing = sum(player.playing for player in Source._players)
        world.get(lamp, Fill).color = ["blue", "lime", "red"][min(playing, 2)]
        super().draw(*details)

def play(world, dt):
    world.loop_sound({JUMP!r})
    if world.input.held("ring"):
        world.play_sound({COIN!r})

world = World(play, Meter())
world.input.bind("ring", "space", "pad_a")
world.camera.size = (200, 200)
lamp = world.spawn(Transform(), ConvexShape.box(2, 2), Fill("white"))
run(world, rewind_key="backspace")
"""
    with playing("-c", game) as window:

        def shows(color):
            return lambda: any(box_around(window.where(color)))

        window.until(shows("lime"))
        window.hold("space", shows("red"))
        window.hold("BackSpace", shows("blue"))
        window.until(shows("lime"))
        assert window.quit() == 0
    assert "Traceback" not in capfd.readouterr().err
