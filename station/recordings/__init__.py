"""Each throw's pictures and hints, stored so that it can be read again."""
