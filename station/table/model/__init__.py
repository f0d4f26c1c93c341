"""What the table remembers: characters, wanted rolls, counters, steps and audiences, and the one way to change them."""
