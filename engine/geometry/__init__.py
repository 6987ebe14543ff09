"""Convex shapes: their store, the broad phase and the narrow phase."""
