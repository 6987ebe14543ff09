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
from ..jit.language.records import WIDTH
from ..jit.language.simd import bits, load, lowest_bit
from .shadow_map import ALL_ROUND, ShadowMap, texel_count

SECTOR = 32  # texels
WIDEST = 0.45  # the sine of the widest penumbra; light.glsl has it too
_STEEP = 4  # how much faster than the light's circles a face must recede to cast a penumbra


@kernel
def _is_corner(drop: float, before: float, earlier: float) -> bool:
    """Along a flat face the drops in nearness are much alike. A corner can fall within a texel."""
    return drop > 2 * min(before, earlier)


@kernel
def _find_wedges(shadows: ShadowMap, near: Array[Float32], wedges: Array[Float32]) -> int:
    """`near` begins with the map's texels, and goes on past them."""
    least, count, last = 1 - min(_STEEP / shadows.density, 0.5), 0, texel_count(shadows) - 1
    for block in range(0, last, WIDTH):
        these, following = load(near[block:]), load(near[block + 1 :])
        lanes = bits(min(these, following) < least * max(these, following))
        if block + WIDTH > last:  # the last texel's neighbour is the first, or none
            steep = min(near[last], near[0]) < least * max(near[last], near[0])
            lanes = lanes & 127 | 128 * (steep and shadows.span == ALL_ROUND)
        while lanes:
            at = block + lowest_bit(lanes) + 1
            lanes &= lanes - 1
            drop = near[at - 1] - near[at & last]
            tip, inward = at - (drop > 0), 1 - 2 * (drop > 0)
            a, b, c = near[tip & last], near[tip + inward & last], near[tip + 2 * inward & last]
            wedges[2 * count], wedges[2 * count + 1] = at, -inward * a
            count += _is_corner(abs(drop), b - a, c - b)
    return count


@kernel
def add_penumbras(shadows: ShadowMap, source: float, numbers: Array[Float32]) -> tuple[int, int]:
    """`numbers` begins with the map. Returns how many wedges there are, and how many numbers."""
    texels = texel_count(shadows)
    sectors, out = texels // SECTOR, numbers[2 * texels :]
    wedges = out[2 * sectors :]
    count = _find_wedges(shadows, numbers, wedges)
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
    return count, 2 * (texels + sectors + count)
