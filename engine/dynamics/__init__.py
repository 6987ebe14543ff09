"""Rigid-body dynamics: one stage of the step a file."""
