"""Keys and mouse, as a world's systems see them."""

from .camera import Camera


class Input:
    def __init__(self, camera: Camera) -> None:
        self._camera = camera

    def _begin_step(self) -> None:
        """Hand what happened since the last step to this one."""
