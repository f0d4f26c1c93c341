"""Drawn bowls of painted spheres."""
