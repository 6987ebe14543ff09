"""Shadow maps for lights, made from shapes and tiles. None of it is state."""
