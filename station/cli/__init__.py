"""The `dicestation` command."""
