"""The one place where screen coordinates exist."""

from .vector import Vec2, VectorLike


class Camera:
    def __init__(
        self, center: VectorLike = (0, 0), zoom: float = 40, size: tuple[int, int] = (1280, 720)
    ) -> None:
        self.center, self.zoom, self.size = Vec2(*center), zoom, size
