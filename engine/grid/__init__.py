"""Rays and projectiles in grids of tiles."""
