"""Timers, tweens and lifetimes."""
