"""The table: which dice are whose, for which check. Pure: time, pictures and storage are handed in."""
