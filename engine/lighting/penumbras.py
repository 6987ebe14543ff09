"""Finds the corners in a shadow map from which shadows soften.

Each is the tip of a penumbra wedge (after Assarsson and Akenine-Moller), which light.glsl shades in
closed form: so there is neither noise nor banding. A wedge lies wholly outside the hard shadow, and
softness never lets light through a wall.

They are written after the map: for each sector of it the first of the wedges that may reach into
it, and the end of them; then for each wedge the texel that it lies before, and its nearness, which
is negative if it opens clockwise. In a sector's range, wedge `i` is numbered `count + i`, so that a
range can run round the seam either way.
"""

import math

from ..jit import Array, Float32, kernel
from .shadow_map import ALL_ROUND, ShadowMap

SECTOR = 16  # texels
WIDEST = 0.45  # the sine of the widest penumbra; light.glsl has it too
_STEEP = 4  # how much faster than the light's circles a face must recede to cast a penumbra


@kernel
def _is_corner(drop: float, before: float, earlier: float) -> bool:
    """Along a flat face the drops in nearness are much alike. A corner can fall within a texel."""
    return drop > 2 * min(before, earlier)


@kernel
def _find_wedges(shadows: ShadowMap, wedges: Array[Float32]) -> int:
    near, last = shadows.front, len(shadows.front) - 1
    least, count, previous = 1 - min(_STEEP / shadows.density, 0.5), 0, near[last]
    for at in range(len(near)):
        before, after = previous, near[at]
        previous = after
        if min(before, after) >= least * max(before, after):
            continue
        if at == 0 and shadows.span != ALL_ROUND:
            continue
        tip, inward = (at - 1, -1) if before > after else (at, 1)
        a, b, c = near[tip & last], near[tip + inward & last], near[tip + 2 * inward & last]
        if _is_corner(abs(before - after), b - a, c - b):
            wedges[2 * count], wedges[2 * count + 1] = at, -inward * a
            count += 1
    return count


@kernel
def add_penumbras(shadows: ShadowMap, source: float, out: Array[Float32]) -> tuple[int, int]:
    """Returns how many wedges there are, and how much of `out` is used."""
    sectors = len(shadows.front) // SECTOR
    wedges = out[2 * sectors :]
    count = _find_wedges(shadows, wedges)
    for sector in range(sectors):
        out[2 * sector], out[2 * sector + 1] = 3 * count, 0
    for wedge in range(count):
        texel, nearness = wedges[2 * wedge], wedges[2 * wedge + 1]
        # An angle is under 1.05 times its sine here, and no less than its diamond angle.
        width = 1.05 * min((source + 1) * abs(nearness), WIDEST) * shadows.density
        far = texel + math.copysign(width, nearness)
        first, last = math.floor(min(texel, far) / SECTOR), math.floor(max(texel, far) / SECTOR)
        if shadows.span != ALL_ROUND:
            first, last = max(first, 0), min(last, sectors - 1)
        for sector in range(first, last + 1):
            number = wedge + count * (1 + (sector < 0) - (sector >= sectors))
            at = 2 * (sector & sectors - 1)
            out[at], out[at + 1] = min(out[at], number), max(out[at + 1], number + 1)
    return count, 2 * (sectors + count)
