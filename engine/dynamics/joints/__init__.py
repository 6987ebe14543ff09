"""Joints: `kinds.py` has each one's constraints, and `solver.py` runs them."""
