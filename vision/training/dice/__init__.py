"""The lessons, networks and recipe of the dice reader's models."""
