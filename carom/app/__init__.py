"""Playing a game in a window."""
