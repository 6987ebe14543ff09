"""Points that fly through tiles and among shapes."""
