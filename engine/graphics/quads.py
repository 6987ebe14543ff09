"""Everything is drawn as instanced quads, and a fragment shader works out the smooth edges."""

from __future__ import annotations

from functools import cached_property, lru_cache
from importlib import resources
from typing import TYPE_CHECKING, Any

import numpy as np

from ..assets.watching import watch_file
from ..errors import BadValueError
from ..jit import Rows
from ..jit.buffer import raw_bytes
from .view import View

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Buffer, BufferDescription, Geometry, Texture2D

# The types of an instance's fields, by the names that shaders know them under.
FLOAT, VEC2, VEC4 = (np.dtype((np.float32, shape)) for shape in ((), (2,), (4,)))
RGBA = np.dtype("<u4")  # a packed colour, which a shader reads as a vec4
_FORMATS = {FLOAT: "1f", VEC2: "2f", VEC4: "4f", RGBA: "4f1"}


class Quads:
    """Draws rows of `layout` with the shader `name`.glsl, which reads each field as `in_field`.

    Fields that seldom change can go in a second layout, `static`, and be sent only when they do.
    `variant` is a name for the shader to test with #ifdef. Nothing is compiled until it is used.
    """

    def __init__(
        self,
        context: ArcadeContext,
        name: str,
        layout: np.dtype[Any],
        static: np.dtype[Any] | None = None,
        variant: str = "USUAL",
    ) -> None:
        self._context, self._name, self._variant = context, name, variant
        self._layouts = [layout] if static is None else [layout, static]

    def upload_static(self, static: Rows) -> None:
        """Send the static fields of the rows that later calls draw."""
        _send(self._inputs[1].buffer, static)

    def draw(self, instances: Rows, view: View, texture: Texture2D | None = None) -> None:
        _send(self._inputs[0].buffer, instances)
        self._shader.set_view(view)
        if texture is not None:
            texture.use(0)
        self._geometry.render(self._shader.program, vertices=4, instances=len(instances))

    @cached_property
    def _shader(self) -> _Shader:
        return _compiled(self._context, self._name, self._variant)

    @cached_property
    def _inputs(self) -> list[BufferDescription]:
        return [_input(self._context, layout) for layout in self._layouts]

    @cached_property
    def _geometry(self) -> Geometry:
        return self._context.geometry(self._inputs, mode=self._context.TRIANGLE_STRIP)


def _input(context: ArcadeContext, layout: np.dtype[Any]) -> BufferDescription:
    from arcade.gl import BufferDescription

    fields = layout.names or ()
    buffer = context.buffer(reserve=layout.itemsize, usage="stream")
    formats = " ".join(_FORMATS[layout[field]] for field in fields)
    return BufferDescription(buffer, formats, [f"in_{field}" for field in fields], instanced=True)


def _send(buffer: Buffer, rows: Rows) -> None:
    buffer.orphan(rows.nbytes)  # fresh memory: an earlier call may still be drawing
    buffer.write(raw_bytes(rows).data)


class _Shader:
    """One file holds both its stages, as they share their declarations."""

    def __init__(self, context: ArcadeContext, name: str, variant: str) -> None:
        folder = resources.files(__package__)
        self._context, self._variant = context, variant
        self._files = [folder / f"{each}.glsl" for each in ("common", name)]
        for file in self._files:
            watch_file(str(file), self._reload)
        self._compile()

    def _reload(self) -> None:
        from arcade.gl import ShaderException

        try:
            self._compile()
        except ShaderException as error:
            reason = str(error).partition("\n----")[0].strip()  # the whole source follows
            names = " with ".join(file.name for file in reversed(self._files))
            raise BadValueError(f"{names} does not compile. {reason}") from None

    def _compile(self) -> None:
        source = "".join("#line 1\n" + file.read_text("utf-8") for file in self._files)
        source = f"#define {self._variant}\n{source}"
        self.program = self._context.program(
            vertex_shader=f"#version 330\n#define VERTEX\n{source}",
            fragment_shader=f"#version 330\n{source}",
        )
        self._uniforms: object = None

    def set_view(self, view: View) -> None:
        if self._uniforms != (view.size, view.density):
            self.program["view_size"] = view.size
            self.program.set_uniform_safe("density", view.density)
            self._uniforms = view.size, view.density


_compiled = lru_cache(maxsize=24)(_Shader)
