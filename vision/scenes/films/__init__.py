"""Drawn frame sequences, with hands and moving dice."""
