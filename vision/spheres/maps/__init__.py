"""Maps of whole spheres: making them, and looking a hidden contact up on them."""
