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
_RUN = 64  # texels that are searched at once: the bits of an int
_STEEP = 4  # how much faster than the light's circles a face must recede to cast a penumbra


@kernel
def _is_corner(inner: float, beside: float, tip: float, past: float, least: float) -> bool:
    """Whether the map drops away past `tip`, given four texels in a row: in lanes too.

    Along a flat face the drops are much alike. Two are compared, as a corner can be within a texel.
    """
    return (past < least * tip) & (tip - past > 2 * min(beside - tip, inner - beside))


@kernel
def _corners_after(near: Array[Float32], least: float) -> int:
    """A bit for each of eight texels from `near[2]` on, if a wedge lies just after it."""
    a, b, c = load(near), load(near[1:]), load(near[2:])
    d, e, f = load(near[3:]), load(near[4:]), load(near[5:])
    return bits(_is_corner(a, b, c, d, least) | _is_corner(f, e, d, c, least))


@kernel
def _find_wedges(shadows: ShadowMap, near: Array[Float32], wedges: Array[Float32]) -> int:
    least, count, texels = 1 - min(_STEEP / shadows.density, 0.5), 0, texel_count(shadows)
    seam = wedges[2 * texels :]  # room to spare, for the two ends of the map side by side
    for at in range(2 * WIDTH):
        seam[at] = near[at - WIDTH & texels - 1]
    for start in range(0, texels, _RUN):
        found = 0
        for offset in range(0, _RUN, WIDTH):
            ahead = near[start + offset :] if start + offset + WIDTH < texels else seam
            found |= _corners_after(ahead, least) << offset
        while found:
            at = start + lowest_bit(found) + 3
            found &= found - 1
            before, after = near[at - 1 & texels - 1], near[at & texels - 1]
            wedges[2 * count], wedges[2 * count + 1] = at, before if before > after else -after
            count += at < texels or shadows.span == ALL_ROUND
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
