"""What is done to the whole picture, after the lights."""
