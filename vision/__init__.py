"""Pixels in, frozen readings out. Knows no game and no hardware."""
