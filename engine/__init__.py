"""What no game sees: the world, column storage, events and the numeric kernels."""
