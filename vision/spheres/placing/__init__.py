"""Where the spheres lie in space, and which of them touch."""
