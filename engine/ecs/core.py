"""A world: entities, the systems that run over them, events and the fixed step."""

import contextlib
import random
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any, Self, TypeVar

import esper

from .. import checks
from ..assets.sound import PlayedSound, SoundFile, SoundLog
from ..errors import BadTypeError, NotFoundError, SetupError
from ..input.state import Input
from ..jit import Entry, prepare
from ..state import saves, snapshot
from ..state.snapshot import Snapshot
from ..view.camera import Camera
from ..view.debug_draw import DebugDraw
from .entities import Entities
from .events import EventLog
from .registry import Registry
from .system import AnySystem, System, Turn

T = TypeVar("T")


class World(Entities):
    """Entities and the systems that run over them, in the order given, `dt` seconds a step.

    With `units_per_metre=64` a game thinks in pixels, and every tolerance and default follows.
    """

    def __init__(
        self, *systems: AnySystem, dt: float = 1 / 60, units_per_metre: float = 1, seed: int = 0
    ) -> None:
        self._dt = checks.number("dt", dt, 1e-6, 10)
        super().__init__(checks.number("units_per_metre", units_per_metre, 1e-3, 1e4))
        self.input: Input = Input(Camera(zoom=40 / self.units_per_metre))
        """The keys, mouse and controllers, as they were when the step began."""
        self.random: random.Random = random.Random(checks.integer("seed", seed))
        """Seeded with `seed`, and part of the state, so that a restore or a replay repeats it."""
        self.debug: DebugDraw = DebugDraw(self._dt)
        """Lines, shapes and text to draw over the picture."""
        self._deferred: list[Callable[[], object]] = []
        self._steps = 0
        self._turns: list[Turn] = []
        self._turn: Turn | None = None
        self._log = EventLog()
        self._sounds = SoundLog()
        self._last_step_events = (0, 0)
        self._services: dict[Any, Any] = {}
        self._prepared = False
        self._reviewed = 0  # the storage's version at the last `_review`
        try:
            for system in systems:
                self.add_system(system)
        except BaseException:
            self.close()  # so that the other systems can be used again
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    @property
    def camera(self) -> Camera:
        """What the window shows, and what the mouse points through."""
        return self.input._camera

    @camera.setter
    def camera(self, camera: Camera) -> None:
        if not isinstance(camera, Camera):
            raise BadTypeError(f"world.camera must be a Camera, not {camera!r}.")
        self.input._camera = camera

    @property
    def dt(self) -> float:
        """The length of a step in seconds."""
        return self._dt

    @property
    def units_per_metre(self) -> float:
        """How many of the game's units of length make a metre."""
        return self._storage.units_per_metre

    @property
    def steps(self) -> int:
        """How many steps have been completed."""
        return self._steps

    @property
    def time(self) -> float:
        """Simulated seconds so far."""
        return self._steps * self._dt

    @property
    def systems(self) -> tuple[AnySystem, ...]:
        """The systems, in the order in which they run."""
        return tuple(turn.system for turn in self._turns)

    def add_system(self, system: AnySystem) -> None:
        """Run `system` after the others, from the next step on."""
        self._registry.sync()
        turn = Turn(system, self._last_step_events[1])
        if isinstance(system, System):
            owner = getattr(system, "world", None)
            if isinstance(owner, World) and owner._runs(system):
                raise SetupError(
                    f"This {type(system).__name__} has been added to a world already. Make another."
                )
            system.world = self
            try:
                before = set(vars(system))
                system.start()
                if type(system).start.__module__.startswith("carom.systems."):
                    vars(system)["_from_start"] = ("_from_start", *(vars(system).keys() - before))
            except BaseException:
                del system.world
                raise
        self._turns = [*self._turns, turn]  # a new list, as a step may be going through the old
        self._prepared = False

    def remove_system(self, system: AnySystem | type) -> None:
        """Remove a system, given itself or its type."""
        removed = self.system(system) if isinstance(system, type) else system
        if not self._runs(removed):
            raise NotFoundError(f"{system!r} is not one of this world's systems.")
        self._turns = [turn for turn in self._turns if not turn.runs(removed)]
        if isinstance(removed, System):
            try:
                removed.stop()
            finally:
                del removed.world

    def system(self, kind: type[T]) -> T:
        """The first system of type `kind`."""
        if not isinstance(kind, type):
            raise BadTypeError(f"Expected a type of system, such as PhysicsSystem, not {kind!r}.")
        for turn in self._turns:
            if isinstance(turn.system, kind):
                return turn.system
        raise NotFoundError(f"This world has no {kind.__name__}. Pass one to World or add_system.")

    def emit(self, event: object) -> None:
        """Send any object as an event. Sent between steps, it counts as part of the next."""
        if isinstance(event, type):
            raise BadTypeError(f"{event.__name__} is a class. Emit one: {event.__name__}().")
        self._log.post(type(event), [event])

    def events(self, kind: type[T]) -> list[T]:
        """In a system, the events of `kind` since its last turn. Elsewhere, the last step's."""
        if not isinstance(kind, type):
            raise BadTypeError(f"Expected a type of event, such as ContactBegan, not {kind!r}.")
        turn = self._turn
        return self._log.read(kind, *((turn.start, turn.end) if turn else self._last_step_events))

    def play_sound(
        self, file: SoundFile, volume: float = 1, *, pan: float = 0, speed: float = 1
    ) -> None:
        """Play a file or a ":resources:" name once. With no window it is only noted in `sounds`.

        `volume` is from 0 to 1, and `pan` from -1 (left) to 1. A `speed` of 2 is an octave higher.
        """
        self._sounds.play(self._sounds.checked(file, volume, pan, speed, self._steps))

    def loop_sound(
        self, file: SoundFile, volume: float = 1, *, pan: float = 0, speed: float = 1
    ) -> None:
        """Play a sound over and over, for as long as a system calls this in every step."""
        if self._registry not in Registry.stepping:
            raise SetupError(
                "A loop lasts while a system asks for it in every step. For music, write "
                "world.add_system(lambda world, dt: world.loop_sound(...))."
            )
        self._sounds.loop(self._sounds.checked(file, volume, pan, speed, self._steps))

    @property
    def sounds(self) -> list[PlayedSound]:
        """The last 1,000 calls of `play_sound`, oldest first. For tests: they are not state."""
        return list(self._sounds.recent)

    @property
    def sound_loops(self) -> list[PlayedSound]:
        """The last step's calls of `loop_sound`. For tests: they are not state."""
        return list(self._sounds.loops)

    def prepare(self, *kinds: type) -> None:
        """Compile or load the kernels of the systems, and of queries if there are shapes to find.

        Otherwise the first step does that for the systems, and the first query for queries.
        Name any joint types that will only be spawned later, so that play never waits for them.
        """
        if kinds:
            self._select(kinds, ())  # checks them, and makes the tables that systems look for
        self._prepare_systems(self._kernels_for_play())

    def step(self, count: int = 1) -> None:
        """Run every system once, `count` times over. The world survives an error in a system."""
        registry, stepping = self._registry, Registry.stepping
        if registry in stepping:
            raise SetupError("A system called step() on its own world. Step it from outside.")
        if type(count) is not int or count < 0:
            count = checks.integer("count", count, 0)
        for _ in range(count):
            if not self._prepared:
                self._prepare_systems()
            stepping.append(registry)
            try:
                self._run_systems()
            finally:
                self._turn = None
                self._last_step_events = (self._last_step_events[1], self._log.count)
                stepping.pop()
                if stepping:
                    Registry.hand_back()
            self._steps += 1
            while self._deferred:
                self._deferred.pop(0)()
            if not registry.is_open:
                return
            if self._storage.version != self._reviewed:
                self._reviewed = self._storage.version
                self._review()

    def after_step(self, action: Callable[[], object]) -> None:
        """Call `action` once this step is complete, or now if none is under way.

        This is how a system takes a snapshot, saves or loads.
        """
        if not callable(action):
            raise BadTypeError(f"after_step takes a function to call, not {action!r:.80}.")
        if self._registry in Registry.stepping:
            self._deferred.append(action)
        else:
            action()

    def snapshot(self) -> Snapshot:
        """The whole state of the world, from which `restore` carries on with the same bits."""
        self._check_between_steps()
        return snapshot.take(self)

    def restore(self, state: Snapshot) -> None:
        """Go back, or on, to a snapshot of this world or of one with the same systems.

        Components of the entities that survive stay the same objects.
        """
        self._check_between_steps()
        snapshot.put_back(self, state)
        self.debug._age()  # or the marks of one step would stay up throughout a rewind

    def state_hash(self) -> str:
        """64 hex digits for all that a snapshot holds. Equal states give equal hashes anywhere."""
        return saves.hash_of(self, self.snapshot())

    def save(self, path: saves.PathLike) -> None:
        """Write the world's state to a file of plain data. If that fails, the old file stays whole.

        The game's own classes must be `@saveable`, unless they derive from Component.
        """
        saves.save(self, self.snapshot(), path)

    def load(self, path: saves.PathLike) -> None:
        """Restore what a world with the same systems saved. If that fails, nothing changes."""
        self._check_between_steps()
        self.restore(saves.read(self, path))

    def __reduce__(self) -> tuple[Any, ...]:
        state = (self.systems, self.snapshot(), self.input)
        return _empty_world, (type(self), self.dt, self.units_per_metre), state

    def __setstate__(self, state: tuple[tuple[AnySystem, ...], Snapshot, Input]) -> None:
        systems, moment, self.input = state
        for system in systems:
            attributes = dict(vars(system)) if isinstance(system, System) else None
            self.add_system(system)
            if attributes:  # `start` has just reset them
                vars(system).update(attributes)
        self.restore(moment)

    def _check_between_steps(self) -> None:
        if self._registry in Registry.stepping:
            raise SetupError(
                "A world has no one state in the middle of a step. From a system, write "
                "world.after_step(lambda: ...) around this call."
            )

    def close(self) -> None:
        """Stop the systems and free the esper world behind this one. Closing twice is harmless."""

        def remove(system: AnySystem) -> None:
            if self._runs(system):  # another system's `stop` may have removed it
                self.remove_system(system)

        with contextlib.ExitStack() as cleanup:  # last first, and all of them even if one raises
            cleanup.callback(self._registry.shut)
            for system in self.systems:
                cleanup.callback(remove, system)

    def _kernels_for_play(self) -> Iterable[Entry[..., Any]]:
        """What a game may call at any moment, beyond what its systems need."""
        return ()

    def _settle(self, *, check: bool = False) -> None:
        """Bring up to date what follows from other components. With `check`, report mistakes."""

    def _review(self) -> None:
        """Runs after a step, if components have come or gone."""

    def _prepare_systems(self, others: Iterable[Entry[..., Any]] = ()) -> None:
        self._registry.sync()
        systems = [system for system in self.systems if isinstance(system, System)]
        prepare([*(kernel for system in systems for kernel in system._kernels()), *others])
        self._prepared = True

    def _runs(self, system: object) -> bool:
        return any(turn.runs(system) for turn in self._turns)

    def _run_systems(self) -> None:
        registry, log, turns = self._registry, self._log, self._turns
        registry.flush()
        self.input._begin_step()
        self._sounds.loops.clear()
        self.debug._age()
        if guest := self.debug._guest:
            guest.step_began()
        if log.postings:
            log.forget_before(min([self._last_step_events[0], *(turn.end for turn in turns)]))
        for turn in turns:
            if turns is self._turns or turn in self._turns:
                self._settle(check=True)
                self._turn = turn
                began = perf_counter() if guest else 0
                turn.take(self, log.count)
                if guest:
                    guest.turn_took(turn, perf_counter() - began)
                if not registry.is_open:
                    return
                registry.flush()
        self._turn = None
        esper.process(self._dt)  # whatever was added with esper.add_processor
        if registry.is_open:
            registry.flush()
            self._settle(check=True)

    def _service(self, kind: Callable[[Any], T]) -> T:
        """The one `kind(world)` that this world's systems share, made when first asked for."""
        if kind not in self._services:
            self._services[kind] = kind(self)
        service: T = self._services[kind]
        return service


def _empty_world(kind: type[World], dt: float, units_per_metre: float) -> World:
    world = kind.__new__(kind)
    World.__init__(world, dt=dt, units_per_metre=units_per_metre)
    return world
