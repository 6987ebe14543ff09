"""The camera and debug marks, as data."""
