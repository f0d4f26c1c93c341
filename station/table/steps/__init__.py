"""Changing what has been done: corrections, undo and putting back."""
