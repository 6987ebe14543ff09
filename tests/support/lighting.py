"""A white floor in the dark, on which a picture shows just the light."""

import numpy as np
from pictures import SIZE, ZOOM, staged

from carom import Light, RenderSystem

PIXELS = (np.stack(np.indices((SIZE, SIZE)), axis=-1) + 0.5 - SIZE / 2) / ZOOM  # [x, y] in units


def dark(*systems, ambient="black"):
    return staged(*systems, RenderSystem("white", ambient=ambient))


def even(radius=100, **options):
    """Full light wherever it reaches, with sharp shadows and no lit faces."""
    return Light(radius, **{"falloff": 0, "softness": 0, "penetration": 0} | options)


def at(pixels, x, y):
    """The red of the pixel that holds a point, in units from the picture's middle."""
    return pixels[int(x * ZOOM + SIZE / 2), int(y * ZOOM + SIZE / 2), 0]


def eased(x):
    x = np.clip(x, 0, 1)
    return x * x * (3 - 2 * x)
