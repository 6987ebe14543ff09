"""The built-in systems: each hands columns to kernels and emits events."""
