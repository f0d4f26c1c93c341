"""Reading painted spheres in a bowl: where they lie, whose they are, and the colours where they touch."""
