"""Where a nine-sliced sprite's margins end."""

import numpy as np

from ....engine.jit import Rows


def slice_middles(sprites: Rows, sides: Rows) -> Rows:
    """Two rows for each sprite, whose picture is `sides` pixels across and up.

    Each is the low and high corner of the part that stretches: in fractions of the sprite, and then
    of the picture. Margins that do not fit in either shrink together until they meet.
    """
    low, high = sprites["border_low"].astype(float), sprites["border_high"].astype(float)
    middles = np.empty((len(sprites), 2, 4))
    for row, whole in enumerate((sprites["size"] / sprites["border_scale"][:, None], sides)):
        room = np.maximum(np.maximum(whole, low + high), 1e-30)
        middles[:, row, :2], middles[:, row, 2:] = low / room, 1 - high / room
    return middles.reshape(-1, 4)
