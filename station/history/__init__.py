"""Every revision of every roll, in SQLite. It is the truth, and also the outbox of the feed."""
