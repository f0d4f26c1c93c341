"""The station: games, the table, history, the feed, the pages and the command line."""
