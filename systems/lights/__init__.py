"""Lights and shadows."""
