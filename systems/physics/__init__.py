"""Rigid bodies and joints."""
