"""What a RenderSystem's settings may be."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ...components.appearance import checked_layer
from ...engine import checks
from ...engine.colors import Color
from ...engine.errors import BadTypeError, LimitError
from ...engine.view.viewport import Viewport
from ..effects.effects import AnyEffect

MAX_RESOLUTION = 4096  # pixels each way
MAX_SORTED_LAYERS = 1024
MAX_EFFECTS = 32
MAX_VIEWPORTS = 16


class Settings(NamedTuple):
    """Those of one frame."""

    background: Color
    y_sort: frozenset[int]
    resolution: tuple[int, int] | None
    smooth_camera: bool
    ambient: Color | None
    effects: tuple[AnyEffect, ...]

    @property
    def passes(self) -> tuple[bool, bool, bool]:
        """Whether it takes each of the passes that a game can do without."""
        return self.ambient is not None, self.resolution is not None, bool(self.effects)


def checked_y_sort(value: Any) -> frozenset[int]:
    layers = _listed("y_sort", value, "layers, such as {0}", MAX_SORTED_LAYERS)
    return frozenset(checked_layer("Each layer of y_sort", layer) for layer in layers)


def checked_resolution(value: Any) -> tuple[int, int] | None:
    if value is None:
        return None
    checks.vector("resolution", value)
    width, height = (
        checks.integer("Each side of resolution", side, 1, MAX_RESOLUTION) for side in value
    )
    return width, height


def checked_effects(value: Any) -> tuple[AnyEffect, ...]:
    effects = _listed("effects", value, "effects, such as [Bloom()]", MAX_EFFECTS)
    for effect in effects:
        if not isinstance(effect, AnyEffect):
            raise BadTypeError(f"{effect!r:.80} is not an effect, such as Bloom() or Effect(glsl).")
    return tuple(effects)


def checked_viewports(value: Any) -> tuple[Viewport, ...]:
    viewports = _listed("viewports", value, "Viewports", MAX_VIEWPORTS)
    for viewport in viewports:
        if not isinstance(viewport, Viewport):
            raise BadTypeError(f"{viewport!r:.80} is not a Viewport. Write Viewport(camera, area).")
    return tuple(viewports)


def _listed(name: str, value: Iterable[Any], kind: str, most: int) -> list[Any]:
    """It reads no further than the limit, as an iterator may have no end."""
    if isinstance(value, str) or not np.iterable(value):
        raise BadTypeError(f"{name} must be a collection of {kind}, not {value!r:.80}.")
    items = [item for _, item in zip(range(most + 1), value, strict=False)]
    if len(items) > most:
        raise LimitError(f"{name} holds at most {most:,}. Give fewer.")
    return items
