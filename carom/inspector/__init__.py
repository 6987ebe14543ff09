"""The inspector that F1 opens over any game. It only ever reads the world."""

from .handlers import InspectorHandlers
from .inspector import Inspector

__all__ = ["Inspector", "InspectorHandlers"]
