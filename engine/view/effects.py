"""What can be done to the whole picture, as data."""


class Effect:
    """The base of what `RenderSystem.effects` holds."""
