"""Reading what a world draws."""

import numpy as np

from carom import ConvexShape, RenderSystem, World
from carom.engine.graphics.context import any_context

SIZE, ZOOM = 120, 10
BOX = ConvexShape.box(2, 2)


def picture(world, size=None):
    """Indexed [x, y] with y up."""
    return np.asarray(world.system(RenderSystem).image(size))[::-1].swapaxes(0, 1).astype(int)


def frame(world, blend):
    with any_context() as context:
        target = context.framebuffer(color_attachments=[context.texture((SIZE, SIZE))])
        with target.activate():
            world.system(RenderSystem).draw(blend)
            pixels = np.frombuffer(target.read(components=4), np.uint8)
    return pixels.reshape(SIZE, SIZE, 4).swapaxes(0, 1)[..., :3].astype(int)


def centroid(pixels):
    """Of the red in a picture, in units from its middle."""
    weights = pixels[..., 0]
    return (
        ((np.indices(weights.shape) + 0.5 - SIZE / 2) * weights).sum((1, 2)) / weights.sum() / ZOOM
    )


def ink_bounds(pixels):
    xs, ys = pixels.any(axis=2).nonzero()
    return np.array([xs.min(), ys.min(), xs.max() + 1, ys.max() + 1])


def staged(*systems):
    world = World(*systems)
    world.camera.size, world.camera.zoom = (SIZE, SIZE), ZOOM
    return world
