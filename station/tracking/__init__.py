"""Everything between a frame and a throw."""
