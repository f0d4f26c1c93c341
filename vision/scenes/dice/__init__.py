"""Drawn dice, the tray and the clutter among them."""
