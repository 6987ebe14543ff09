"""Recording input, playing it back, and rewinding."""
