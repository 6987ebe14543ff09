"""Copies of a whole world: snapshots, their hash, and save files."""
