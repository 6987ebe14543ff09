"""What overlap and contact events have in common."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class PairEvent:
    """Something between two entities."""

    a: int
    """The entity with the lower id."""
    b: int
    """The entity with the higher id."""

    def other(self, entity: int) -> int | None:
        """The entity that `entity` is paired with here, or None if it is not involved."""
        return self.b if entity == self.a else self.a if entity == self.b else None
