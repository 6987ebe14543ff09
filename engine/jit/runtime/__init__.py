"""Keeping machine code in a cache, and loading it."""
