"""Shapes in the world: overlaps, sensors and queries."""
