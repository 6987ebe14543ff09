"""The effects, as data. Nothing here needs OpenGL."""

from __future__ import annotations

import os
from functools import partial
from typing import Any, TypeAlias

from ...engine import checks, colors
from ...engine.colors import Color, ColorLike
from ...engine.ecs.attributes import Checked, Tracked, UnknownAttributeError
from ...engine.graphics.user_shader import Uniform, UserShader, shader_name, user_shader

MAX_BLOOM = 100
SIGNATURE = "vec4 effect(vec4 color, vec2 uv)"

_fraction = partial(checks.number, low=0, high=1)


class Bloom(Tracked):
    """What is brighter than `threshold`, from 0 to 1, spills light around itself."""

    strength = Checked[float, float](partial(checks.number, low=0, high=MAX_BLOOM))
    """At 1, as much light is spread about as there is above the threshold."""
    threshold = Checked[float, float](_fraction)
    radius = Checked[float, float](_fraction)
    """About how far the light reaches, as a fraction of the picture's height."""

    def __init__(self, strength: float = 1, *, threshold: float = 0.6, radius: float = 0.1) -> None:
        self.strength, self.threshold, self.radius = strength, threshold, radius

    def __repr__(self) -> str:
        return f"Bloom({self.strength}, threshold={self.threshold}, radius={self.radius})"


class Vignette(Tracked):
    """Fades the picture to `color` towards its corners, where `strength`, up to 1, is how far."""

    strength = Checked[float, float](_fraction)
    color = Checked[Color, ColorLike](colors.color)
    """Given in any of the ways that a Fill's is."""
    radius = Checked[float, float](_fraction)
    """Where the fade begins, from 0 in the middle to 1 at the corners."""

    def __init__(
        self, strength: float = 0.6, color: ColorLike = "black", *, radius: float = 0.4
    ) -> None:
        self.strength, self.color, self.radius = strength, color, radius

    def __repr__(self) -> str:
        return f"Vignette({self.strength}, {self.color}, radius={self.radius})"


class Effect:
    """A game's own fragment shader, run over the whole picture.

    `glsl` is source text, or the path of a .glsl file, that defines
    `vec4 effect(vec4 color, vec2 uv)`. Each uniform that it declares is an attribute, which starts
    at zero unless it is given here.
    """

    __slots__ = ("_glsl", "_values")
    _glsl: str
    _values: dict[str, Uniform]

    def __init__(self, glsl: str | os.PathLike[str], /, **uniforms: Any) -> None:
        self.__setstate__((shader_name("An Effect's glsl", glsl), {}))
        shader_of(self)
        for name, value in uniforms.items():
            setattr(self, name, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in self.__slots__:
            raise AttributeError(name)
        if name not in (shader := user_shader(self._glsl)).uniforms:
            raise UnknownAttributeError(f"{shader.name} has no uniform {name!r}.")
        return self._values.get(name, shader.zero(name))

    def __setattr__(self, name: str, value: Any) -> None:
        self._values[name] = user_shader(self._glsl).checked("Effect", name, value)

    def __getstate__(self) -> tuple[str, dict[str, Uniform]]:
        return self._glsl, dict(self._values)

    def __setstate__(self, state: tuple[str, dict[str, Uniform]]) -> None:
        for name, value in zip(self.__slots__, state, strict=True):
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        values = (f", {name}={value}" for name, value in self._values.items())
        return f"Effect({self._glsl!r:.40}{''.join(values)})"


AnyEffect: TypeAlias = Bloom | Vignette | Effect


def shader_of(effect: Effect) -> UserShader:
    """The present version of its code."""
    shader = user_shader(effect._glsl)  # noqa: SLF001
    shader.require("effect", SIGNATURE)
    return shader


def uniforms_of(effect: Effect) -> dict[str, Uniform]:
    """Those that the game has set."""
    return effect._values  # noqa: SLF001
