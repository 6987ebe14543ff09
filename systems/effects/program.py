"""Draws a game's own Effect."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ...engine.graphics.quads import shader_source
from ...engine.graphics.user_shader import SIZES, UserShader
from ...engine.graphics.view import View
from .effects import SIGNATURE, Effect, shader_of, uniforms_of

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Program, Texture2D


class _Compiled(NamedTuple):
    program: Program
    names: dict[str, str]  # what each of the game's uniforms is called there


class EffectPainter:
    def __init__(self, context: ArcadeContext) -> None:
        self._context, self._geometry = context, context.geometry(mode=context.TRIANGLE_STRIP)

    def draw(
        self, effect: Effect, picture: Texture2D, view: View, size: tuple[int, int], time: float
    ) -> None:
        """Draw what `effect` makes of `picture`, which is `size` of the camera's pixels."""
        shader = shader_of(effect)
        if isinstance(compiled := _compiled(self._context, shader), str):
            # The advice shows only if no line is at fault, as when linking finds no such function.
            raise shader.compile_error(f"Does it define {SIGNATURE}? {compiled}")
        program, given = compiled.program, {"resolution": size} | uniforms_of(effect)
        own = {"view_size": view.size, "effect_bars": view.bars, "resolution": size, "time": time}
        for name, value in own.items():
            program.set_uniform_safe(name, value)
        for name, kind in shader.uniforms.items():
            numbers = shader.numbers(name, given.get(name))
            if SIZES[kind] > 1:
                program.set_uniform_safe(compiled.names[name], numbers)
            else:
                number = numbers[0] if kind == "float" else int(numbers[0])
                program.set_uniform_safe(compiled.names[name], number)
        picture.use(0)
        self._geometry.render(program, vertices=4)


def stages(shader: UserShader) -> tuple[str, str, dict[str, str]]:
    """The vertex and fragment shaders, less their version, and the names of the game's globals."""
    host, _ = shader_source("effect", "")
    code, names = shader.code(host)
    return f"#define VERTEX\n{host}", f"#define EFFECT {names['effect']}\n{host}{code}", names


@lru_cache(maxsize=64)
def _compiled(context: ArcadeContext, shader: UserShader) -> _Compiled | str:
    """Or the driver's complaint, which is kept too: a watched game goes on drawing after one."""
    from arcade.gl import ShaderException

    vertex, fragment, names = stages(shader)
    try:
        program = context.program(
            vertex_shader=f"#version 330\n{vertex}", fragment_shader=f"#version 330\n{fragment}"
        )
    except ShaderException as error:
        return str(error)
    return _Compiled(program, names)
