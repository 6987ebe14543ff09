"""The reader of Tiled's maps."""
