"""A game's own fragment shader on an entity."""

from __future__ import annotations

import copy
import os
from typing import TYPE_CHECKING, Any, Self

from ..engine.built_in import built_in
from ..engine.ecs.attributes import Tracked, UnknownAttributeError, mark_changed
from ..engine.errors import BadValueError
from ..engine.graphics.user_shader import shader_name, user_shader
from ..engine.state.registry import add_recipe

SIGNATURE = "vec4 material(vec4 color, vec2 uv)"


@built_in
class Material(Tracked):
    """Draws the entity's Sprite, Fill and Outline through a fragment shader of your own.

    `glsl` is source text, or the path of a .glsl file, that defines
    `vec4 material(vec4 color, vec2 uv)`. Each uniform that it declares is a keyword here and then
    an attribute, which can be set at any time. One that is not given is zero.
    """

    glsl: str
    """The source text or the path. To change it, add another Material."""

    def __init__(self, glsl: str | os.PathLike[str], **uniforms: Any) -> None:
        name = shader_name("Material.glsl", glsl)
        shader = user_shader(name)
        shader.require("material", SIGNATURE)
        if taken := [each for each in shader.uniforms if each == "glsl" or each[0] == "_"]:
            raise BadValueError(f"A Material's uniform cannot be called {taken[0]!r}. Rename it.")
        given = {key: shader.checked("Material", key, value) for key, value in uniforms.items()}
        unset = {key: shader.zero(key) for key in shader.uniforms if key not in given}
        vars(self).update(glsl=name, **dict(sorted((given | unset).items())))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            object.__setattr__(self, name, value)
        elif name == "glsl":
            raise UnknownAttributeError("Material.glsl cannot be set. Add another Material.")
        else:
            checked = user_shader(self.glsl).checked("Material", name, value)
            before, vars(self)[name] = vars(self).get(name), checked
            if before != checked or type(before) is not type(checked):
                mark_changed(self)

    def __copy__(self) -> Self:
        made = type(self).__new__(type(self))
        vars(made).update(vars(self))
        return made

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return copy.copy(self)  # every attribute is immutable

    def __repr__(self) -> str:
        source = "<GLSL>" if "{" in self.glsl else repr(self.glsl)
        uniforms = (f", {name}={value!r}" for name, value in vars(self).items() if name != "glsl")
        return f"Material({source}{''.join(uniforms)})"


def _loaded(glsl: str, **uniforms: Any) -> Material:
    """The file may have lost a uniform since the save."""
    known = user_shader(shader_name("Material.glsl", glsl)).uniforms
    return Material(glsl, **{name: value for name, value in uniforms.items() if name in known})


add_recipe(Material, vars, _loaded)
