"""Worlds on a stack: a menu, the play, and a pause over it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

from PIL import Image

from ..engine import checks
from ..engine.errors import BadTypeError, LimitError, SetupError
from ..systems.render.system import RenderSystem
from ..world import World
from .origins import FIRST, Origin, origin_of

Game = World | Callable[[], World]

MAX_SCENES = 100


class _Scene(NamedTuple):
    world: World
    owned: bool  # whether the stack made it, and so must close it
    origin: Origin | None  # None unless it can be saved


class Scenes:
    """A stack of worlds, of which only the top one steps and gets input. It needs no window.

    A scene is a World, or a function that makes one. A world that the stack made is closed as it
    leaves. A system reaches its stack as `world.scenes`, and what it asks for happens, in order,
    once the step is complete.
    """

    def __init__(self, first: Game) -> None:
        self._first = first
        self._stack: list[_Scene] = []
        self._requests: list[Callable[[], None]] = []
        self._changes = 0  # how often the stack has changed
        self._push(_checked(first))
        self._latest = self._stack[-1].world  # the top, or the last world that was

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.quit()

    def __len__(self) -> int:
        """0 once the game is over."""
        return len(self._stack) if is_open(self._latest) else 0

    def __iter__(self) -> Iterator[World]:
        """The worlds, from the bottom up."""
        return iter([scene.world for scene in self._stack[: len(self)]])

    @property
    def top(self) -> World:
        """The world that is being played."""
        if not self:
            raise SetupError("The game has quit, and no scene is left. Check len(scenes) first.")
        return self._latest

    def push(self, scene: Game) -> None:
        """Play `scene`. The one beneath waits, and shows through a translucent background."""
        _checked(scene)
        self._request(lambda: self._push(scene))

    def pop(self) -> None:
        """Leave the top scene for the one beneath. With none beneath, the game is over."""
        self._request(lambda: self._remove(-1) if self._stack else None)

    def replace(self, scene: Game) -> None:
        """Leave the top scene for `scene`."""
        _checked(scene)
        self._request(lambda: self._replace(scene, 1))

    def replace_all(self, scene: Game) -> None:
        """Leave every scene for `scene`, as from a game over to a new game or the menu."""
        _checked(scene)
        self._request(lambda: self._replace(scene, len(self._stack)))

    def quit(self) -> None:
        """Leave every scene, which ends the game."""
        self._request(self._clear)

    def step(self, count: int = 1) -> None:
        """Step whichever world is on top, `count` times or until the game is over."""
        for _ in range(checks.integer("count", count, 0)):
            if not self:
                break
            self._latest._scenes = self  # another stack may have had it since
            self._latest.step()
        if not self:
            self._clear()

    def image(self, size: tuple[int, int] | None = None) -> Image.Image:
        """A picture of what the player would see, scaled to fit `size`. It needs no display."""
        top = self.top.system(RenderSystem)
        return top._image(size, self._visible()[:-1])

    def _visible(self) -> list[RenderSystem]:
        """Back to front, from the highest that hides all beneath it."""
        renderers: list[RenderSystem] = []
        for world in reversed(list(self)):
            if renderer := renderer_of(world):
                renderers.insert(0, renderer)
            if _is_opaque(world):
                break
        return renderers

    def _play_depth(self) -> int | None:
        """Where the highest saveable scene is. A first scene counts only while it shows."""
        hidden = False
        for depth in reversed(range(len(self))):
            world, _, origin = self._stack[depth]
            if origin and not (hidden and origin == FIRST):
                return depth
            hidden |= _is_opaque(world)
        return None

    def _pop_to(self, count: int) -> None:
        if len(self._stack) > count:
            self._request(lambda: self._clear(count))

    def _put(self, depth: int, world: World, *, owned: bool, origin: Origin) -> None:
        """In place of the scenes from `depth` up."""

        def change() -> None:
            self._clear(depth)
            world._scenes = self
            self._stack.append(_Scene(world, owned, origin))

        self._request(change)

    def _request(self, change: Callable[[], None]) -> None:
        self._requests.append(change)
        self._latest.after_step(self._settle)

    def _settle(self) -> None:
        changes, self._requests = self._requests, []
        try:
            for change in changes:
                self._changes += 1
                change()
        finally:
            old = self._latest
            if self._stack and (new := self._stack[-1].world) is not old:
                new.camera.size = old.camera.size
                old.camera._shake.stop()  # or it would show, frozen, beneath the new one
                new.input._take_over(old.input)
                self._latest = new

    def _push(self, scene: Game, leaving: int = 0) -> None:
        if len(self._stack) - leaving >= MAX_SCENES:
            raise LimitError(
                f"A stack holds at most {MAX_SCENES} scenes. To move on for good, use replace."
            )
        world = made(scene)
        if any(world is each.world for each in self._stack):
            raise SetupError("This world is on the stack already. Pop back to it, or make another.")
        world._scenes = self
        origin = origin_of(world, first=scene == self._first)
        self._stack.append(_Scene(world, world is not scene, origin))

    def _replace(self, scene: Game, count: int) -> None:
        """The old ones stay if the new one cannot be made."""
        self._push(scene, leaving=count)
        for _ in range(min(count, len(self._stack) - 1)):
            self._remove(-2)

    def _remove(self, index: int) -> None:
        world, owned, _ = self._stack.pop(index)
        world._scenes = None
        if owned:
            world.close()

    def _clear(self, keep: int = 0) -> None:
        while len(self._stack) > keep:
            self._remove(-1)


def made(game: Game) -> World:
    world = game() if callable(game) else game
    if not isinstance(world, World):
        raise _no_game(world)
    if not is_open(world):
        raise SetupError("This world has been closed. Make another to run.")
    return world


def stack_of(game: Game | Scenes) -> Scenes:
    return game if isinstance(game, Scenes) else Scenes(game)


def is_open(world: World) -> bool:
    return world._registry.is_open


def renderer_of(world: World) -> RenderSystem | None:
    return next((each for each in world.systems if isinstance(each, RenderSystem)), None)


def _is_opaque(world: World) -> bool:
    renderer = renderer_of(world)
    return renderer is not None and renderer.background.a == 255


def _checked(game: Game) -> Game:
    if not (callable(game) or isinstance(game, World)):
        raise _no_game(game)
    return game


def _no_game(value: object) -> BadTypeError:
    return BadTypeError(
        f"A game or scene is a World, or a function that returns one, not {value!r:.80}."
    )
