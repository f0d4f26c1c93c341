"""Learning and storing one rig's profile."""
