"""Shelf packing: finds room for rectangles in a square texture."""


class ShelfPacker:
    """Puts rectangles side by side, in rows from the bottom up. None is ever taken out."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._x = self._shelf = self._top = 0

    def reserve(self, width: int, height: int) -> tuple[int, int] | None:
        """The lower left corner of a free rectangle, or None if there is no room."""
        if self._x + width > self.size:
            self._x, self._shelf = 0, self._top
        if max(width, self._shelf + height) > self.size:
            return None
        self._x += width
        self._top = max(self._top, self._shelf + height)
        return self._x - width, self._shelf
