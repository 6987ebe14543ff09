"""Cutting tiles from their sheets."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from ...engine.colors import Color
from ...engine.nodes import Node
from ...engine.vector import Vec2
from .files import Files


class Flips(NamedTuple):
    """The diagonal comes first. It swaps x and y, as seen from the top left corner."""

    horizontal: bool = False
    vertical: bool = False
    diagonal: bool = False

    def picture(self, picture: Image.Image) -> Image.Image:
        if self.diagonal:
            picture = picture.transpose(Image.Transpose.TRANSPOSE)
        if self.horizontal:
            picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        if self.vertical:
            picture = picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        return picture

    def point(self, point: Vec2) -> Vec2:
        """About the tile's centre, with y up."""
        x, y = (-point.y, -point.x) if self.diagonal else point
        return Vec2(-x if self.horizontal else x, -y if self.vertical else y)


def cut(sheet: Image.Image, box: tuple[int, ...], files: Files, node: Node) -> Image.Image:
    """`box` is x, y, width and height, from the top left."""
    x, y, width, height = box
    if not (0 <= x < sheet.width and 0 <= y < sheet.height and min(width, height) > 0):
        raise node.error(
            f"A tile of {width} x {height} at ({x}, {y}) is not within its image of "
            f"{sheet.width} x {sheet.height}."
        )
    files.spend_pixels(width, height, node)
    return sheet.crop((x, y, x + width, y + height))


def without(picture: Image.Image, key: Color) -> Image.Image:
    """With one colour made transparent."""
    pixels = np.array(picture)
    pixels[(pixels == key).all(axis=2)] = 0
    return Image.fromarray(pixels)
