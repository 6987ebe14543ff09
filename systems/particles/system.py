"""Sparks, smoke and rain."""

from typing import Any

import numpy as np

from ...components.particle_emitter import ParticleEmitter
from ...components.transform import Transform
from ...engine import checks
from ...engine.ecs.system import System
from ...engine.errors import BadTypeError, SetupError
from ...engine.jit import Rows
from ...engine.jit.buffer import byte_rows
from ...engine.math.particles import MAX_PARTICLES, PARTICLE, advance, born
from ...engine.state.columns import require, within
from ...engine.state.system_state import conformed
from ...engine.vector import VectorLike

_SLACK = 1e-6  # of a particle or a step, so that sixty sixtieths make a whole

# What is remembered of each emitter, in order of id.
_SOURCE = np.dtype(
    [("entity", np.int64), ("owed", float), ("position", float, 2), ("jumped", bool)]
)


class ParticleSystem(System):
    """Runs every ParticleEmitter. Particles are not entities, and touch nothing.

    Past `limit` particles the oldest go. Their randomness comes from `seed` alone, so an effect
    does not disturb `world.random`.
    """

    def __init__(self, *, limit: int = 100_000, seed: int = 0) -> None:
        self._limit = checks.integer("limit", limit, 1, MAX_PARTICLES)
        self._seed = checks.integer("seed", seed)

    def start(self) -> None:
        self._particles: Rows = np.zeros(0, PARTICLE)  # oldest first
        self._sources: Rows = np.zeros(0, _SOURCE)
        self._births = 0

    @property
    def positions(self) -> Rows:
        """Where the live particles are, n x 2, oldest first."""
        self._check_in_world()
        return self._particles["position"].copy()

    def burst(
        self, emitter: ParticleEmitter, count: int, position: VectorLike, angle: float = 0
    ) -> None:
        """Give off `count` particles at once, as `emitter` would there. It needs no entity."""
        self._check_in_world()
        if not isinstance(emitter, ParticleEmitter):
            raise BadTypeError(f"burst takes a ParticleEmitter first, not {emitter!r:.80}.")
        count = min(checks.integer("count", count, 0, MAX_PARTICLES), self._limit)
        settings, poses = (
            np.frombuffer(each._bytes(), each._dtype).repeat(count)
            for each in (emitter, Transform(position, angle))
        )
        self._keep(self._bear(settings, poses))

    def clear(self) -> None:
        """Remove every particle."""
        self._particles = np.zeros(0, PARTICLE)

    def process(self, dt: float) -> None:
        self.world._storage.check(ParticleEmitter)
        if len(self._particles):
            advance(self._particles, dt)
        if len(self._sources) or self.world._storage.table(ParticleEmitter).count:
            self._emit(dt)
        alive = self._particles["age"] < self._particles["lifetime"] - _SLACK * dt
        if not alive.all():
            self._particles = self._particles.compress(alive)

    def _emit(self, dt: float) -> None:
        """Each is born at its own moment and place within the step, so a trail has no clumps."""
        storage = self.world._storage
        chosen = storage.selection((ParticleEmitter,))
        settings = storage.table(ParticleEmitter).rows.take(chosen.slots)
        poses = storage.table(Transform).rows.take(chosen.slots)
        sources = self._recall(chosen.entities, poses["position"])
        travel = poses["position"] - sources["position"]
        travel[sources["jumped"]], sources["jumped"] = 0, False
        due = settings["rate"] * dt
        counts = np.floor(sources["owed"] + due + _SLACK).astype(np.int64)
        sources["owed"] += due - counts
        sources["position"], self._sources = poses["position"], sources
        counts *= due > 0
        if (total := counts.sum()) > self._limit:
            counts = np.diff(np.floor(counts.cumsum() * (self._limit / total)), prepend=0)
            counts = counts.astype(np.int64)
        if total:
            source = np.arange(len(counts)).repeat(counts)
            later = counts.cumsum()[source] - 1 - np.arange(len(source))  # births after this one
            ago = ((later + sources["owed"][source]) / due[source]).clip(0, 1)  # in steps
            fresh = self._bear(settings.take(source), poses.take(source))
            fresh["position"] -= travel[source] * ago[:, None]
            advance(fresh, ago * dt)
            self._keep(fresh)

    def _teleported(self, slots: Rows) -> None:
        jumpers = self.world._storage.entities[slots]
        self._sources["jumped"] |= np.isin(self._sources["entity"], jumpers)

    def _recall(self, entities: Rows, positions: Rows) -> Rows:
        if entities.tobytes() == self._sources["entity"].tobytes():
            return self._sources
        sources = np.zeros(len(entities), _SOURCE)
        sources["entity"], sources["position"] = entities, positions
        _, now, then = np.intersect1d(entities, self._sources["entity"], return_indices=True)
        sources[now] = self._sources[then]
        return sources

    def _bear(self, settings: Rows, poses: Rows) -> Rows:
        self._births += len(settings)
        return born(settings, poses, self._seed, self._births - len(settings))

    def _keep(self, fresh: Rows) -> None:
        joined = np.concatenate((byte_rows(self._particles), byte_rows(fresh)))
        self._particles = joined[-self._limit :].view(PARTICLE)

    def _check_in_world(self) -> None:
        if not hasattr(self, "world"):
            raise SetupError("This ParticleSystem is in no world. Pass it to World or add_system.")

    def _capture(self) -> dict[str, Any]:
        return {
            "particles": self._particles.copy(),
            "sources": self._sources.copy(),
            "births": self._births,
            "seed": self._seed,
            "limit": self._limit,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self._particles, self._sources = state["particles"].copy(), state["sources"].copy()
        self._births, self._seed, self._limit = state["births"], state["seed"], state["limit"]

    def _from_file(self, saved: dict[str, Any], moment: object) -> dict[str, Any]:
        state: dict[str, Any] = conformed(saved, self._capture(), "the particles")
        particles = state["particles"]
        within(state["limit"], max(1, len(particles)), MAX_PARTICLES + 1, "the limit on particles")
        within(particles["age"], 0, particles["lifetime"], "a particle's age")
        require(particles["drag"] >= 0, "a particle's drag")
        within(state["sources"]["owed"], -2 * _SLACK, 1, "an emitter's count")
        return state
