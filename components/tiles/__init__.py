"""Tile grids, and what their tiles mean."""
