"""What an Aseprite file and its exported sheet have in common."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PIL import Image

from ...errors import LimitError
from .images import MAX_PICTURE_SIZE, check_size

MAX_FRAMES = 10_000  # of one sheet, file or animation
MAX_PIXELS = MAX_PICTURE_SIZE**2  # of a file's frames together
DIRECTIONS = ("forward", "reverse", "pingpong", "pingpong_reverse")  # by their number in a file
USUAL_MILLISECONDS = 100  # a frame's duration where the file gives none


class Tag(NamedTuple):
    """A named run of frames, both ends included."""

    name: str
    first: int
    last: int
    direction: str
    repeat: int  # 0 for no stated number


class Frames(NamedTuple):
    durations: Sequence[float]  # seconds
    tags: Sequence[Tag]
    image: Callable[[int], Image.Image]  # draws the frame of that number, in RGBA


def check_frames(sizes: Sequence[tuple[int, int]]) -> None:
    if not 1 <= len(sizes) <= MAX_FRAMES:
        raise LimitError(f"It has {len(sizes):,} frames, and must have from 1 to {MAX_FRAMES:,}.")
    for size in sizes:
        check_size("A frame", size)
    if (pixels := sum(width * height for width, height in sizes)) > MAX_PIXELS:
        raise LimitError(
            f"Its frames have {pixels:,} pixels together, and the limit is {MAX_PIXELS:,}. Make "
            "the canvas smaller, or split the file."
        )
