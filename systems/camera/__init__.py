"""Systems that move the camera."""
