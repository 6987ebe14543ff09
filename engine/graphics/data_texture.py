"""Numbers that a shader looks up, four to a texel."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..jit import Rows
from ..jit.buffer import grown

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Texture2D

WIDTH = 1024  # as in `datum` of scene.glsl


class DataTexture:
    """A list of texels. Only the rows that were written to are sent again."""

    def __init__(self, context: ArcadeContext) -> None:
        self.count = 0
        self._context = context
        self._texels: Rows = np.zeros((WIDTH, 4), np.float32)
        self._texture: Texture2D | None = None
        self._unsent: set[int] = set()  # rows

    def reserve(self, count: int) -> int:
        """Add that many texels. Returns the index of the first."""
        first, self.count = self.count, self.count + count
        while self.count > len(self._texels):
            self._texels = grown(self._texels, 2 * len(self._texels))
        return first

    def append(self, texels: Rows | list[tuple[float, ...]]) -> int:
        """Returns the index of the first."""
        first = self.reserve(len(texels))
        self._texels[first : self.count] = texels
        self._unsent.update(range(first // WIDTH, -(-self.count // WIDTH)))
        return first

    def write(self, indices: Rows, texels: ArrayLike) -> None:
        self._texels[indices] = texels
        self._unsent.update(np.unique(indices // WIDTH).tolist())

    def texture(self) -> Texture2D:
        height = len(self._texels) // WIDTH
        if self._texture is None or self._texture.height != height:
            nearest = self._context.NEAREST, self._context.NEAREST  # all that ES allows for floats
            self._texture = self._context.texture((WIDTH, height), dtype="f4", filter=nearest)
            self._unsent = {0, max(0, self.count - 1) // WIDTH}
        if self._unsent:
            low, high = min(self._unsent), max(self._unsent) + 1
            fresh = self._texels[low * WIDTH : high * WIDTH]
            self._texture.write(fresh.tobytes(), viewport=(0, low, WIDTH, high - low))
            self._unsent.clear()
        return self._texture
