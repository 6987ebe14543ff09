"""Keys, mouse, controllers and sound, between arcade and a world."""
