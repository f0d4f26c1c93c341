"""Players and creatures: their seats, presets and dice colours."""
