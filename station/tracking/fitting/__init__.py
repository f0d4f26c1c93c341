"""Fitting the model that tells thrown dice from the rest, on drawn films of random play."""
