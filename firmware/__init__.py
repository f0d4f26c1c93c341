"""Hardware behind small protocols: frame sources and pins."""
