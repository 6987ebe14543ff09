"""Reloading a game's code and files while it runs. Nothing here needs a window."""
