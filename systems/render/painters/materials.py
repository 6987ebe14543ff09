"""Which entities have a Material, and their uniforms as the shader reads them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ....components.material import SIGNATURE, Material
from ....engine.ecs.storage import Storage
from ....engine.graphics.data_texture import DataTexture
from ....engine.graphics.scene_quads import Feature, Needs
from ....engine.graphics.user_shader import UserShader, files_version, user_shader
from ....engine.jit import Rows
from ....engine.jit.buffer import grown
from .painter import QuadPainter

if TYPE_CHECKING:
    from arcade import ArcadeContext

SPARE_SHADERS = 16  # out of use, that may be remembered on top of one for each Material

# `shader` counts from 1. The slot has `room` texels from `first` on.
_PLACE = np.dtype([("shader", np.int64), ("first", np.int64), ("room", np.int64)])


class Materials:
    """A Material is read again only after it has been edited, or its file has."""

    def __init__(self, storage: Storage, context: ArcadeContext) -> None:
        self._storage, self._context = storage, context
        self._edited = storage.track(Material)
        self._start()

    def applied_to(self, painter: QuadPainter) -> tuple[list[Needs], Rows]:
        """Points its quads at their uniforms. Returns its `needs` and `need_of`, with shaders."""
        if not self._storage.table(Material).count:
            if self._shaders:
                self._start()
            return painter.needs, painter.need_of
        self._read_changes()
        shader_of = self._places["shader"][painter.slots]
        painter.quads["material"] = (self._places["first"][painter.slots] + 1) * (shader_of > 0)
        painter.revision += 1
        needs, uniforms = list(painter.needs), self._uniforms.texture()
        for shader in self._shaders:
            claims = {"material": shader, "uniforms": uniforms}
            needs += [Needs(a | Feature.MATERIAL, {**b, **claims}) for a, b in painter.needs]
        return needs, painter.need_of + shader_of * len(painter.needs)

    def close(self) -> None:
        self._edited.close()

    def _start(self) -> None:
        self._uniforms = DataTexture(self._context)
        self._places: Rows = np.zeros(0, _PLACE)  # by slot
        self._shaders: dict[UserShader, int] = {}
        self._files = files_version()
        self._edited.set(np.flatnonzero(self._storage.table(Material).present))

    def _read_changes(self) -> None:
        if self._files != files_version():
            self._start()
        if len(self._places) < self._storage.capacity:
            self._places = grown(self._places, self._storage.capacity)
        if not self._edited.pending:
            return
        table, slots = self._storage.table(Material), self._edited.marks.nonzero()[0]
        self._places["shader"][slots] = 0
        slots = slots[table.present[slots]]
        read: dict[int, tuple[int, list[tuple[float, ...]]]] = {}  # by id, as many may share one
        indices: list[int] = []
        texels: list[tuple[float, ...]] = []
        for slot, (_, first, room) in zip(
            slots.tolist(), self._places[slots].tolist(), strict=True
        ):
            material = table.objects[slot]
            if id(material) not in read:
                read[id(material)] = self._read(material)
            number, values = read[id(material)]
            if room < len(values):
                first, room = self._uniforms.reserve(len(values)), len(values)
            self._places[slot] = number, first, room
            indices += range(first, first + len(values))
            texels += values
        if indices:
            self._uniforms.write(np.array(indices), texels)
        self._edited.clear()
        if len(self._shaders) > table.count + SPARE_SHADERS:
            self._start()
            self._read_changes()

    def _read(self, material: Material) -> tuple[int, list[tuple[float, ...]]]:
        """The number of its shader, and a texel for each uniform."""
        shader, held = user_shader(material.glsl), vars(material)
        if shader not in self._shaders:
            shader.require("material", SIGNATURE)
            self._shaders[shader] = len(self._shaders) + 1
        values = [(*shader.numbers(name, held.get(name)), 0, 0, 0)[:4] for name in shader.uniforms]
        return self._shaders[shader], values
