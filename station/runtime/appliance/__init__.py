"""What a station needs to look after its own machine, with nobody at a keyboard."""
