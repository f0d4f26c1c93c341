"""What every game is built from. Use it through `station.games`."""
