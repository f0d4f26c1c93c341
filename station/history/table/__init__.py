"""The table as notes in the history, and the migrations from earlier formats."""
