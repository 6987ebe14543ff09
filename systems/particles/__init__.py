"""Sparks, smoke and rain."""
