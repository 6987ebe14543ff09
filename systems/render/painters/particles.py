"""Draws the particles of ParticleSystem."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ....engine.ecs.entities import storage_of
from ....engine.graphics.quads import FLOAT, RGBA, VEC2, Quads
from ....engine.graphics.view import View
from ....engine.jit import Rows
from ...particles.system import ParticleSystem, particles_of
from .interpolation import Interpolation
from .painter import NO_LAYERS, Painter

if TYPE_CHECKING:
    from arcade import ArcadeContext

    from ....world import World

INSTANCE = np.dtype(
    [
        ("center", VEC2),
        ("radius", FLOAT),
        ("progress", FLOAT),
        ("softness", FLOAT),
        ("glow", FLOAT),
        ("color", RGBA),
        ("end_color", RGBA),
    ]
)
_FURTHEST = 1e15  # pixels; the square of a distance must fit a float32


class ParticlePainter(Painter):
    """An item is one particle. Within a layer the newest is on top."""

    def __init__(self, world: World, context: ArcadeContext) -> None:
        super().__init__(storage_of(world), context)
        self._world = world
        self._quads = Quads(context, "particle", INSTANCE)

    def prepare(self, view: View, moment: Interpolation) -> Rows:
        system = next(
            (each for each in self._world.systems if isinstance(each, ParticleSystem)), None
        )
        if system is None:
            return NO_LAYERS
        particles = particles_of(system)
        if (np.diff(particles["layer"].astype(np.int64)) < 0).any():
            particles = particles.take(particles["layer"].argsort(kind="stable"))
        back = np.minimum((1 - moment.blend) * self._world.dt, particles["age"])  # seconds
        progress = (particles["age"] - back) / particles["lifetime"]
        sizes = particles["size"] * (1 + (particles["end_scale"] - 1) * progress)
        centers = view.to_pixels(particles["position"] - particles["velocity"] * back[:, None])
        self._instances = instances = np.zeros(len(particles), INSTANCE)
        instances["center"] = centers.clip(-_FURTHEST, _FURTHEST)
        instances["radius"] = (sizes * (view.zoom / 2)).clip(0, _FURTHEST / 2)
        instances["progress"] = progress
        for name in ("softness", "glow", "color", "end_color"):
            instances[name] = particles[name]
        return particles["layer"].astype(np.int64)

    def paint(self, view: View, items: slice) -> None:
        self._quads.draw(self._instances[items], view)
