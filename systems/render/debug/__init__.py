"""What `world.debug` and the inspector draw over the picture."""
