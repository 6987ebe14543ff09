"""Draws the particles of ParticleSystem."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ....components.particle_picture import ParticlePicture
from ....engine.assets.picture import Picture
from ....engine.ecs.entities import storage_of
from ....engine.graphics.groups import runs
from ....engine.graphics.picture_atlas import normals_of
from ....engine.graphics.picture_batch import PictureBatch
from ....engine.graphics.quads import FLOAT, RGBA, VEC2, VEC4, Quads
from ....engine.graphics.view import View
from ....engine.jit import Rows
from ....engine.math.particles import PICKS
from ...particles.system import ParticleSystem, particles_of, pictures_of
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
PICTURED = np.dtype(
    [*INSTANCE.descr, ("source", VEC4), ("rotation", VEC2), ("aspect", FLOAT), ("crisp", FLOAT)]
)
_FURTHEST = 1e15  # pixels; the square of a distance must fit a float32


class ParticlePainter(Painter):
    """An item is one particle. Within a layer the newest is on top."""

    def __init__(self, world: World, context: ArcadeContext) -> None:
        super().__init__(storage_of(world), context)
        self._world = world
        self._quads = Quads(context, "particle", INSTANCE)
        self._pictured = Quads(context, "particle", PICTURED)
        self._batch = PictureBatch(context)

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
        pictures = pictures_of(system) if len(particles) else []
        self._instances = instances = np.zeros(len(particles), PICTURED if pictures else INSTANCE)
        instances["center"] = centers.clip(-_FURTHEST, _FURTHEST)
        instances["radius"] = (sizes * (view.zoom / 2)).clip(0, _FURTHEST / 2)
        instances["progress"] = progress
        for name in ("softness", "glow", "color", "end_color"):
            instances[name] = particles[name]
        if pictures:
            self._show(pictures, particles, progress)
            self._turn(particles, back)
        return particles["layer"].astype(np.int64)

    def paint(self, view: View, items: slice) -> None:
        instances = self._instances[items]
        if instances.dtype == INSTANCE:
            self._quads.draw(instances, view)
            return
        texture_of = self._texture_of[items]
        for run in runs(texture_of):
            textures = {"atlas": self._batch.textures[texture_of[run.start]]}
            if view.lit and (normals := normals_of(textures["atlas"])):
                textures["normals"] = normals
            self._pictured.use("PICTURES NORMALS" if "normals" in textures else "PICTURES")
            self._pictured.draw(instances[run], view, uniforms=textures)

    def _show(self, pictures: list[ParticlePicture], particles: Rows, progress: Rows) -> None:
        """A disc is looked up like the first picture, and has no aspect."""
        instances, own = self._instances, np.maximum(particles["picture"] - 1, 0)
        images, starts = _laid_end_to_end(pictures)
        animated = np.array([each.animated for each in pictures])[own]
        along = np.where(animated, progress.clip(0, 1 - 1e-6), particles["pick"] / PICKS)
        shown = starts.searchsorted(own + along, "right") - 1
        widths, heights = np.array([each.size for each in images], float).T
        texels = heights[shown] / np.maximum(2 * instances["radius"], 1)  # to a pixel
        sources, self._texture_of = self._batch.locate_all(
            images, shown, np.array((texels, texels))
        )
        instances["source"] = sources
        instances["aspect"] = (widths / heights)[shown] * (particles["picture"] > 0)
        instances["crisp"] = np.array([not each.smooth for each in pictures])[own]

    def _turn(self, particles: Rows, back: Rows) -> None:
        turns = (particles["angle"] + particles["spin"] * (particles["age"] - back)) / math.tau
        angles = ((turns - np.rint(turns)) * math.tau).astype(np.float32)  # for faster sines
        if len(aligned := particles["align"].nonzero()[0]):
            x, y = particles["velocity"][aligned].T
            angles[aligned] += np.arctan2(y, x)
        rotation = self._instances["rotation"]
        rotation[:, 0], rotation[:, 1] = np.cos(angles), np.sin(angles)


def _laid_end_to_end(pictures: list[ParticlePicture]) -> tuple[list[Picture], Rows]:
    """Every image, and where each starts. Those of picture n share out n to n + 1 by duration."""
    images, starts = list[Picture](), list[float]()
    for number, each in enumerate(pictures):
        images += each.images
        ends = np.cumsum(each.images.durations or [1] * len(each.images))
        starts += [number, *(number + ends[:-1] / ends[-1])]
    return images, np.array(starts, float)
