"""Copies of a whole world: snapshots, their hash, and save files."""

from . import python_types

__all__ = ["python_types"]  # imported for its recipes
