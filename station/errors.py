"""Errors that a user can act on, and their wording."""


class StationError(ValueError):
    """Something was refused. The message is one line that names the cause and the remedy."""


def describe(error: BaseException) -> str:
    """One line for a person: no `[Errno 2]`, no line breaks."""
    text = str(error)
    if isinstance(error, OSError) and error.strerror:
        text = error.strerror if error.filename is None else f"{error.filename}: {error.strerror}"
    return " ".join(line.strip() for line in text.splitlines() if line.strip()) or type(error).__name__


def sentence(text: str) -> str:
    """A message as the screen shows it: with a capital and a full stop."""
    first_word = text.split(" ", 1)[0]
    start = text[0].upper() if first_word.isalpha() else text[0]  # a path keeps its letter case
    return start + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")
