"""Collecting frames into a GIF."""

import zlib
from pathlib import Path

from PIL import Image

FRAME_SECONDS = 0.05  # a GIF counts in hundredths, and this is exactly three steps of 1/60 s
MAX_FRAMES = 1200  # Pillow holds them all in memory as it writes
_PALETTE_SAMPLES = 8


class Gif:
    """Frames of one size, shrunk to `longest_side` pixels at most."""

    def __init__(self, longest_side: int = 800) -> None:
        self._longest_side = longest_side
        self._frames: list[bytes] = []
        self._size = (0, 0)

    def add(self, image: Image.Image) -> None:
        frame = image.convert("RGB")
        frame.thumbnail((self._longest_side, self._longest_side), Image.Resampling.HAMMING)
        self._size = frame.size
        self._frames.append(zlib.compress(frame.tobytes(), level=1))

    def save(self, path: Path, colors: int = 255) -> None:
        """With one palette and no dithering, whatever stands still is stored once."""
        width, height = self._size
        samples = self._frames[:: -max(1, len(self._frames) // _PALETTE_SAMPLES)]
        strip = b"".join(map(zlib.decompress, samples))
        palette = Image.frombytes("RGB", (width, height * len(samples)), strip).quantize(
            colors, Image.Quantize.MAXCOVERAGE, kmeans=1
        )
        frames = (
            Image.frombytes("RGB", self._size, zlib.decompress(frame)).quantize(
                palette=palette, dither=Image.Dither.NONE
            )
            for frame in self._frames
        )
        next(frames).save(
            path, "GIF", save_all=True, append_images=frames, duration=FRAME_SECONDS * 1000, loop=0
        )
