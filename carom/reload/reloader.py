"""What `watch=True` does, apart from showing it."""

import contextlib
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

from ..components.sprite import Sprite, refit
from ..components.tiles.grid import TileGrid
from ..engine.assets.picture import watch_pictures
from ..engine.assets.watching import Action, FileWatcher, watch_file
from ..engine.ecs.attributes import mark_changed
from ..engine.errors import CaromError, SetupError
from ..engine.gc_pause import without_collection
from ..levels.reload import LoadedLevels
from ..scenes.scenes import Scenes, stack_of
from ..scenes.stack import Scene
from ..world import World
from .functions import place_of
from .game_code import GameCode, forget_bytecode, is_the_games
from .module import Notes
from .problem import Problem
from .systems import SceneEdit, code_of
from .trial import trial_world


class Reload(NamedTuple):
    """One that went through."""

    files: list[Path]
    restart: list[str]  # edits that only a restart will show
    relaunch: list[str]  # files whose top level only a new process will run


class Reloader:
    """Poll it between steps, and step within `guard` while there is no `problem`.

    Make it before the game, so that it sees each file as the game reads it.
    """

    def __init__(self) -> None:
        self.problem: Problem | None = None
        """Why the game must wait."""
        self._watcher = FileWatcher()
        self._code = GameCode(self._reload_code)
        self._scenes: Scenes | None = None
        self._due: dict[Action, None] = {}  # one that fails is tried again at every save
        self._notes = Notes()
        self._trials: dict[World, World] = {}  # for each live world, one made by the old code
        self._code.watch()
        watch_pictures()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._watcher.close()
        self._close_trials()

    @contextlib.contextmanager
    def guard(self) -> Iterator[None]:
        """An exception becomes the `problem` and is printed, unless there is one already."""
        try:
            yield
        except Exception as error:
            if self.problem is None:
                self.problem = Problem.of(error)
                _print(error)
                for location in self.problem.trail:  # a module that failed to import is among them
                    watch_file(location.file)

    def poll(self, scenes: Scenes, before: Callable[[], object] = lambda: None) -> Reload | None:
        """Reload what has been saved, if anything, having called `before`. None if that fails."""
        self._scenes = scenes
        self._code.watch()
        with self.guard():
            for world in scenes:
                world.service(LoadedLevels).watch()
        if not (saved := self._watcher.poll()):
            return None
        for path, actions in saved.items():
            if path.suffix == ".py":
                forget_bytecode(path)
            self._due |= dict.fromkeys(actions)
        self.problem = None
        with self.guard():
            before()
        with without_collection():
            self._run_due()
        if self.problem:
            return None
        notes, self._notes = self._notes, Notes()
        return Reload(list(saved), _once(notes.restart), _once(notes.relaunch))

    def restart(self, restart: Callable[[], object]) -> None:
        """Call `restart`, unless the code is broken. The new game reads its other files anew."""
        self._due = {each: None for each in self._due if each == self._reload_code}
        self._close_trials()
        self.problem, self._scenes = None, None
        self._run_due()
        if self.problem is None:
            self._notes = Notes()
            with self.guard():
                restart()

    def _run_due(self) -> None:
        for action in list(self._due):
            with self.guard():
                self._notes.restart += action() or ()
                del self._due[action]
        with self.guard():
            for world in self._scenes or ():
                _redraw_pictures(world)

    def _reload_code(self) -> None:
        self._code.read()
        scenes = self._affected_scenes()
        for scene in scenes:
            if scene.world not in self._trials:
                with contextlib.suppress(Exception):  # it may be the fault that is being mended
                    self._trials[scene.world] = self._trial(scene)
        self._code.update(self._notes)
        self._code.watch()
        for scene in scenes:
            if scene.world not in self._trials:
                self._notes.restart.append("The scene may start differently now")
                continue
            with self._trial(scene) as new, self._trials.pop(scene.world) as old:
                self._notes.restart += SceneEdit(scene.world, old, new).apply()
        self._close_trials()

    def _affected_scenes(self) -> list[Scene]:
        """An edit of only the systems' own code, which is the usual kind, affects none."""
        if not self._scenes:
            return []
        scenes = [each for each in stack_of(self._scenes).scenes if callable(each.source)]
        edited = self._code.edited_functions()
        if edited is None or self._trials:
            return scenes
        running = [code_of(system) for world in self._scenes for system in world.systems]
        places = {place_of(code) for code in running if code}
        return [] if all(place_of(code) in places for code in edited) else scenes

    def _trial(self, scene: Scene) -> World:
        assert callable(scene.source)
        world = trial_world(scene.source, self._code.modules)
        if any(world is each for each in self._scenes or ()):
            raise SetupError("A scene's function gave a world that is in play. Make a new one.")
        return world

    def _close_trials(self) -> None:
        while self._trials:
            self._trials.popitem()[1].close()


def _redraw_pictures(world: World) -> None:
    """A repainted picture is the same object, so nothing else tells the painters."""
    for kind in world.component_types(Sprite):
        for _, sprite in world.query(kind):
            refit(sprite)
            mark_changed(sprite)
    for _, grid in world.query(TileGrid):
        if any(kind.image for kind in grid.types.values()):
            grid.types = dict(grid.types)


def _print(error: Exception) -> None:
    """From the game's first frame on: those before it are the same each time."""
    start = error.__traceback__
    while start and not is_the_games(
        start.tb_frame.f_globals.get("__name__", ""), start.tb_frame.f_code.co_filename
    ):
        start = start.tb_next
    is_of_a_file = isinstance(error, SyntaxError | CaromError)
    shown = start or (None if is_of_a_file else error.__traceback__)
    traceback.print_exception(type(error), error, shown, file=sys.stderr)


def _once(notes: list[str]) -> list[str]:
    return list(dict.fromkeys(notes))
