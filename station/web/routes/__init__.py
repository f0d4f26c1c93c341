"""A station's HTTP routes, one module a topic."""
