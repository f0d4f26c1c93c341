"""The one queue of wanted rolls: what joins it, whose turn it is, and the boards that show it."""
