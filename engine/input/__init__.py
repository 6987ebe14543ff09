"""Input as data, with no device."""
