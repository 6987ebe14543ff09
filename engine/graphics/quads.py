"""Everything is drawn as instanced quads, and a fragment shader works out the smooth edges."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping
from functools import cached_property, lru_cache
from importlib import resources
from importlib.resources.abc import Traversable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..assets.watching import watch_file
from ..errors import BadValueError
from ..jit import Rows
from ..jit.buffer import raw_bytes
from .user_shader import UserShader
from .view import View

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Buffer, Geometry, Texture2D

# The types of an instance's fields, by the names that shaders know them under.
FLOAT, VEC2, VEC4 = (np.dtype((np.float32, shape)) for shape in ((), (2,), (4,)))
RGBA = np.dtype("<u4")  # a packed colour, which a shader reads as a vec4
_FORMATS = {FLOAT: "1f", VEC2: "2f", VEC4: "4f", RGBA: "4f1"}
_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)


class Quads:
    """Draws rows of `layout` with the shader `name`.glsl, which reads each field as `in_field`.

    `variant` has the names for the shader to test with #ifdef. The view adds LIT and SNAPPED.
    Nothing is compiled until it is used. Fields that seldom change can come from a second layout,
    `static`, and be sent only when they do. Those of its fields that `layout` also has are ignored.
    """

    def __init__(
        self,
        context: ArcadeContext,
        name: str,
        layout: np.dtype[Any],
        variant: str = "USUAL",
        static: np.dtype[Any] | None = None,
    ) -> None:
        self._context, self._name = context, name
        self._layouts = [layout] if static is None else [layout, static]
        self.use(variant)

    def use(self, variant: str, material: UserShader | None = None) -> None:
        """Choose the variant for the calls that follow, and a game's code to go after it."""
        self._variant, self._material = variant, material

    def upload_static(self, static: Rows) -> None:
        """Send the static fields of the rows that later calls draw."""
        _send(self._buffers[1], static)

    def draw(
        self,
        instances: Rows,
        view: View,
        texture: Texture2D | None = None,
        uniforms: Mapping[str, Texture2D | float] | None = None,
    ) -> None:
        """`texture` is for a shader's only sampler. `uniforms` go by name, if it has them."""
        variant = self._variant + " LIT" * view.lit + " SNAPPED" * view.snapped
        shader = _compiled(self._context, self._name, variant, self._material)
        _send(self._buffers[0], instances)
        shader.set("view_size", view.size)
        shader.set("density", view.density)
        units = itertools.count()
        if texture is not None:
            texture.use(next(units))
        for name, value in (uniforms or {}).items():
            if isinstance(value, int | float):
                shader.set(name, value)
            else:
                value.use(unit := next(units))
                shader.set(name, unit)
        self._geometry.render(shader.program, vertices=4, instances=len(instances))

    @cached_property
    def _buffers(self) -> list[Buffer]:
        return [
            self._context.buffer(reserve=each.itemsize, usage="stream") for each in self._layouts
        ]

    @cached_property
    def _geometry(self) -> Geometry:
        from arcade.gl import BufferDescription

        inputs, taken = [], set[str]()
        for buffer, layout in zip(self._buffers, self._layouts, strict=True):
            fields = layout.names or ()
            formats = " ".join(
                f"{layout[field].itemsize // 4}x4" if field in taken else _FORMATS[layout[field]]
                for field in fields
            )
            names = [f"in_{field}" for field in fields if field not in taken]
            inputs.append(BufferDescription(buffer, formats, names, instanced=True))
            taken.update(fields)
        return self._context.geometry(inputs, mode=self._context.TRIANGLE_STRIP)


def _send(buffer: Buffer, rows: Rows) -> None:
    buffer.orphan(rows.nbytes)  # fresh memory: an earlier call may still be drawing
    buffer.write(raw_bytes(rows).data)


def shader_source(name: str, variant: str) -> tuple[str, list[Traversable]]:
    """Both stages of `name`.glsl, less the version; and the files that went into it."""
    folder = resources.files(__package__)
    files = []

    def text_of(file_name: str) -> str:
        files.append(file := folder / file_name)
        return "#line 1\n" + _INCLUDE.sub(included, file.read_text("utf-8"))

    def included(match: re.Match[str]) -> str:
        line = match.string.count("\n", 0, match.end()) + 2
        return f"{text_of(match[1])}\n#line {line}"

    defines = "".join(f"#define {each}\n" for each in variant.split())
    return defines + text_of("common.glsl") + text_of(f"{name}.glsl"), files


def with_material(host: str, material: UserShader) -> str:
    """The fragment stage `host`, and the `apply_material` that it calls."""
    code, names = material.code(host + "material_color material_uv material_datum", storage="")
    loads = "".join(
        f"material_datum = datum(uniforms, first_uniform + {at}); "
        f"{names[name]} = {kind}(material_datum);\n"
        for at, (name, kind) in enumerate(material.uniforms.items())
    )
    return (
        f"{host}{code}vec4 apply_material(vec4 material_color, vec2 material_uv) {{\n"
        f"vec4 material_datum;\n{loads}"
        f"return {names['material']}(material_color, material_uv);\n}}\n"
    )


class _Shader:
    """One file holds both its stages, as they share their declarations."""

    def __init__(
        self, context: ArcadeContext, name: str, variant: str, material: UserShader | None
    ) -> None:
        self._context, self._name, self._variant, self._material = context, name, variant, material
        for file in self._compile():
            watch_file(str(file), self._reload)

    def set(self, name: str, value: object) -> None:
        """A uniform, if the variant has it."""
        if self._values.get(name) != value:
            self.program.set_uniform_safe(name, value)
            self._values[name] = value

    def _reload(self) -> None:
        self._compile()

    def _compile(self) -> list[Traversable]:
        from arcade.gl import ShaderException

        source, files = shader_source(self._name, self._variant)
        fragment = with_material(source, self._material) if self._material else source
        try:
            self.program = self._context.program(
                vertex_shader=f"#version 330\n#define VERTEX\n{source}",
                fragment_shader=f"#version 330\n{fragment}",
            )
        except ShaderException as error:
            if self._material:
                raise self._material.compile_error(str(error)) from None
            reason = str(error).partition("\n----")[0].strip()  # the whole source follows
            names = ", ".join(file.name for file in files)
            raise BadValueError(f"The shader made of {names} does not compile. {reason}") from None
        self._values: dict[str, object] = {}
        return files


_compiled = lru_cache(maxsize=128)(_Shader)
