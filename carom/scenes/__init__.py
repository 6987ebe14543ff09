"""Worlds on a stack, and quick saves of them."""
