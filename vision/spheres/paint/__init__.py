"""The colours on the half of a sphere that shows."""
