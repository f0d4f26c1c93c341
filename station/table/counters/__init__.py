"""Counters are derived from a log of rolls and edits, so they follow whatever happens to a roll."""
