"""Aseprite's blend modes. Most are those of the W3C's "Compositing and Blending Level 1".

Each takes the backdrop's and the source's colours, n x 3 from 0 to 1. Pictures are hashed with the
state, so they use only arithmetic that is the same on every CPU.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...jit import Rows


def _ratio(top: Rows, bottom: Rows) -> Rows:
    """At most 1, and 0 wherever `top` is."""
    ratio: Rows = np.minimum(top / np.maximum(bottom, 1e-12), 1)
    return ratio


def _hard_light(back: Rows, source: Rows) -> Rows:
    lit: Rows = np.where(source <= 0.5, 2 * back * source, 1 - 2 * (1 - back) * (1 - source))
    return lit


def _soft_light(back: Rows, source: Rows) -> Rows:
    lifted = np.where(back <= 0.25, ((16 * back - 12) * back + 4) * back, np.sqrt(back))
    lit: Rows = back + (2 * source - 1) * np.where(source <= 0.5, back * (1 - back), lifted - back)
    return lit


def _luminosity(color: Rows) -> Rows:
    return 0.3 * color[:, :1] + 0.59 * color[:, 1:2] + 0.11 * color[:, 2:]


def _with_luminosity(color: Rows, of: Rows) -> Rows:
    """What would leave the range is drawn in towards its grey."""
    grey, chroma = _luminosity(of), color - _luminosity(color)
    below, above = -chroma.min(1, keepdims=True), chroma.max(1, keepdims=True)
    moved: Rows = grey + chroma * np.minimum(_ratio(grey, below), _ratio(1 - grey, above))
    return moved


def _with_saturation(color: Rows, of: Rows) -> Rows:
    raised = color - color.min(1, keepdims=True)
    scaled: Rows = _ratio(raised, raised.max(1, keepdims=True)) * np.ptp(of, 1, keepdims=True)
    return scaled


# In the order of their numbers in a file.
BLEND_MODES: dict[str, Callable[[Rows, Rows], Any]] = {
    "normal": lambda back, source: source,
    "multiply": np.multiply,
    "screen": lambda back, source: back + source - back * source,
    "overlay": lambda back, source: _hard_light(source, back),
    "darken": np.minimum,
    "lighten": np.maximum,
    "color dodge": lambda back, source: _ratio(back, 1 - source),
    "color burn": lambda back, source: 1 - _ratio(1 - back, source),
    "hard light": _hard_light,
    "soft light": _soft_light,
    "difference": lambda back, source: abs(back - source),
    "exclusion": lambda back, source: back + source - 2 * back * source,
    "hue": lambda back, source: _with_luminosity(_with_saturation(source, back), back),
    "saturation": lambda back, source: _with_luminosity(_with_saturation(back, source), back),
    "color": lambda back, source: _with_luminosity(source, back),
    "luminosity": _with_luminosity,
    "addition": lambda back, source: np.minimum(back + source, 1),
    "subtract": lambda back, source: np.maximum(back - source, 0),
    "divide": _ratio,
}
_BY_NUMBER = list(BLEND_MODES.values())
_BAND = 1 << 16  # pixels that are blended at a time, which bounds the memory that it takes


def times(a: Any, b: Any) -> Any:
    """The product of two opacities from 0 to 255."""
    return (a * b + 127) // 255


def composite(backdrop: Rows, source: Rows, mode: int, opacity: int) -> None:
    """Draw `source` onto `backdrop`. Both are RGBA bytes of one shape, and not premultiplied."""
    rows = max(1, _BAND // source.shape[1])
    for top in range(0, len(source), rows):
        below, above = backdrop[top : top + rows], source[top : top + rows]
        alpha = times(above[..., 3].astype(np.int32), opacity)
        if mode == 0:  # pixel art is nearly all like this
            np.copyto(
                below.view(np.uint32)[..., 0], above.view(np.uint32)[..., 0], where=alpha == 255
            )
            alpha[alpha == 255] = 0
        if (mixed := alpha > 0).any():
            below[mixed] = _over(below[mixed].astype(np.int32), above[mixed], alpha[mixed], mode)


def _over(back: Rows, source: Rows, opacity: Rows, mode: int) -> Rows:
    """With Aseprite's rounding, which is towards the backdrop."""
    color, alpha, back_color, back_alpha = source[:, :3], opacity[:, None], back[:, :3], back[:, 3:]
    if mode:
        blended = _BY_NUMBER[mode](back_color / 255, color / 255) * 255
        # The W3C weighs by the backdrop's opacity alone. Aseprite does so twice over.
        cover = back_alpha / 255
        weight = cover + (1 - cover) * cover * (alpha / 255)
        color = np.rint(color + (blended - color) * weight)
    total = alpha + back_alpha - times(alpha, back_alpha)
    return np.hstack((back_color + np.trunc((color - back_color) * alpha / total), total))
