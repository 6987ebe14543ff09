"""Worlds on a stack."""

import pickle

import pytest
from pytest import approx  # noqa: PT013

from carom import (
    CaromError,
    ConvexShape,
    Fill,
    RenderSystem,
    Scenes,
    System,
    Transform,
    World,
    tape,
)
from carom.replay import Player
from carom.session import Session


def on(key, action):
    def system(world, dt):
        if world.input.pressed(key):
            action(world.scenes)

    return system


def walk(world, dt):
    world.get(1, Transform).x += world.input.held("right")


def menu():
    return World(on("enter", lambda scenes: scenes.replace(play)), RenderSystem("blue"))


def play():
    world = World(walk, on("p", lambda scenes: scenes.push(pause)), RenderSystem("black"))
    world.spawn(Transform(), ConvexShape.box(2, 2), Fill("red"))
    return world


def pause():
    return World(on("p", Scenes.pop), on("q", Scenes.quit), RenderSystem((255, 255, 255, 51)))


def tap(game, key):
    """`game` is a Scenes or a Session."""
    getattr(game, "scenes", game).top.input.tap(key)
    game.step()


def test_only_the_top_steps_and_a_key_changes_the_scene_once():
    with Scenes(menu) as scenes:
        tap(scenes, "enter")
        game = scenes.top
        game.input.press("p")  # and never lets go
        scenes.step(10)
        assert [world.steps for world in scenes] == [1, 9]
        scenes.top.input.release("p")
        scenes.step()
        tap(scenes, "p")
        scenes.step(5)
        assert (list(scenes), game.steps) == ([game], 6)


def test_a_held_key_carries_over_and_one_let_go_meanwhile_does_not_stick():
    with Scenes(play) as scenes:
        game = scenes.top
        game.input.move_mouse((7, 9))
        game.input.press("right")
        game.input.press("up")
        tap(scenes, "p")
        keys = scenes.top.input
        keys.release("right")
        scenes.step()
        assert (keys.held("up"), keys.pressed("up"), keys.mouse_screen) == (True, False, (7, 9))
        tap(scenes, "p")
        scenes.step()
        assert (game.input.released("right"), game.input.held("up")) == (True, True)
        assert game.get(1, Transform).x == 1


def test_requests_wait_for_the_end_of_the_step_and_keep_their_order():
    seen = []

    def ask(world, dt):
        world.scenes.pop()
        world.scenes.push(play)
        world.scenes.push(pause)

    with Scenes(lambda: World(ask, lambda world, dt: seen.append(len(world.scenes)))) as scenes:
        scenes.step()
        assert (seen, [len(world) for world in scenes]) == ([1], [1, 0])


@pytest.mark.parametrize("leave", [Scenes.quit, lambda scenes: scenes.top.close()])
def test_the_stack_closes_the_worlds_that_it_made_and_no_other(leave):
    stopped = []

    class Watch(System):
        def process(self, dt):
            if self.world.steps == 2:
                leave(self.world.scenes)

        def stop(self):
            stopped.append(len(self.world))

    def with_entities(count):
        world = World(Watch())
        world.spawn_many(count, Transform())
        return world

    scenes = Scenes(given := with_entities(1))
    scenes.push(lambda: with_entities(2))
    scenes.push(lambda: with_entities(3))
    scenes.step(100)
    assert (len(scenes), stopped, len(given)) == (0, [3, 2], 1)
    with pytest.raises(CaromError, match="no scene is left"):
        _ = scenes.top


def test_mistakes_change_nothing():
    with Scenes(play) as scenes:
        game = scenes.top
        for scene, words in [(3, "not 3"), (lambda: None, "not None"), (game, "already")]:
            for change in (scenes.push, scenes.replace):
                with pytest.raises(CaromError, match=words):
                    change(scene)
        assert list(scenes) == [game]
        for _ in range(99):
            scenes.push(World)
        with pytest.raises(CaromError, match="at most 100"):
            scenes.push(World)
    with pytest.raises(CaromError, match=r"Scenes\(world\)"):
        _ = World().scenes


def test_a_world_on_a_stack_pickles_without_it():
    with Scenes(lambda: World(walk)) as scenes:
        assert pickle.loads(pickle.dumps(scenes.top)).state_hash() == scenes.top.state_hash()


def test_what_is_beneath_shows_through_a_translucent_background_only():
    def corner_and_middle():
        picture = scenes.image()
        return *picture.getpixel((0, 0)), *picture.getpixel((100, 50))

    with Scenes(play) as scenes:
        scenes.top.camera.size = (200, 100)
        scenes.push(pause)
        assert corner_and_middle() == approx((51, 51, 51, 255, 51, 51), abs=1)
        scenes.push(menu)
        assert corner_and_middle() == (0, 0, 255) * 2


def test_a_recording_follows_the_scenes_through_rewinds_and_loads(tmp_path):
    def run_right(steps):
        session.world.input.press("right")
        for _ in range(steps):
            session.step()
        session.world.input.release("right")

    path = tmp_path / "replay"
    with Session(menu, rewinds=True, quicksave=tmp_path / "quick", record=path) as session:
        session.step()
        tap(session, "enter")
        run_right(3)
        session.save()
        run_right(2)
        session.load()  # x is 3
        run_right(1)
        tap(session, "p")
        session.save()  # the pause's, which must not replace the play's
        tap(session, "p")
        run_right(4)
        assert sum(session.step_back() for _ in range(9)) == 4
        assert session.world.get(1, Transform).x == 4
        session.load()
        run_right(2)
        game = session.world.state_hash()
    player = Player(menu, tape.read(path))
    while not player.finished:
        player.step()
    assert (player.steps, player.differs_at, player.world.state_hash()) == (7, None, game)
    assert player.world.get(1, Transform).x == 5


def test_a_recording_that_ends_by_quitting_replays(tmp_path):
    with Session(play, rewinds=True, record=tmp_path / "replay") as session:
        tap(session, "p")
        tap(session, "q")
    player = Player(play, tape.read(tmp_path / "replay"))
    player.step()
    player.step()
    assert (player.finished, player.differs_at, len(player.scenes)) == (True, None, 0)
