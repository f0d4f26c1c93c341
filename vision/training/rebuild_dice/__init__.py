"""The command that rebuilds the dice reader's models."""
