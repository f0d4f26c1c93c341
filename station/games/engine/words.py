"""Small pieces of English that summaries and prompts share."""

from collections.abc import Iterable
from typing import Any

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")


def number(count: int) -> str:
    return _NUMBERS[count] if 0 <= count < len(_NUMBERS) else str(count)


def amount(count: int, one: str, many: str = "") -> str:
    """`amount(2, "die", "dice")` is "two dice"."""
    return f"{number(count)} {one if count == 1 else many or one + 's'}"


def successes(count: int) -> str:
    return amount(count, "success", "successes")


def dice(count: int) -> str:
    return amount(count, "die", "dice")


def listed(items: Iterable[object], last: str = "and") -> str:
    """A list in words, such as 1, 2 and 3."""
    texts = [str(item) for item in items]
    return f"{', '.join(texts[:-1])} {last} {texts[-1]}" if len(texts) > 1 else "".join(texts)


def added(numbers: Iterable[int]) -> str:
    """A sum written out: "3 + 4 - 1 = 6"."""
    terms = list(numbers)
    if len(terms) < 2:
        return str(sum(terms))
    return f"{' + '.join(map(str, terms)).replace('+ -', '- ')} = {sum(terms)}"


def faces(thrown: Iterable[tuple[Any, ...]]) -> str:
    """The values of some dice: 6, 5, 2."""
    return ", ".join([str(die[0]) for die in thrown]) or "no dice"


def sentence(text: str) -> str:
    """The same text with a capital first letter; unlike `str.capitalize` it leaves the rest alone."""
    return text[:1].upper() + text[1:]


def verdict(success: bool) -> str:
    return "Success" if success else "Failure"


def victory(winner: str | None, score_a: object = None, score_b: object = None) -> str:
    """Who won, and with scores given, the winner's first: Side B wins, 4 to 2."""
    result = "A tie" if winner is None else f"Side {winner.upper()} wins"
    if score_a is None:
        return result
    return f"{result}, {score_b} to {score_a}" if winner == "b" else f"{result}, {score_a} to {score_b}"


def by_side(side: str, line: str) -> str:
    return f"Side {side.upper()}: {line[:1].lower()}{line[1:]}"
