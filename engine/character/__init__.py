"""Characters: shapes that are swept through the world rather than simulated."""
