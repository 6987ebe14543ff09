"""Levels from Tiled and LDtk. Each reader makes one plain description, and `load` builds it."""

from .common.level import Level, LevelObject
from .load import load_level

__all__ = ["Level", "LevelObject", "load_level"]
