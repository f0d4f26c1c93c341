"""Which things in the frame are the spheres in the bowl."""
