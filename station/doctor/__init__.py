"""The checks behind `dicestation doctor`. They change nothing, and leave a running station alone."""
