"""Projectiles and sight lines."""
