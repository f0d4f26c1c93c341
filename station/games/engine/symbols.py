"""Dice whose faces have names, such as skull. A roll counts them, whatever else its rules make of the dice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from station.games.engine.checks import Check, Outcome
from station.games.engine.errors import RuleError
from station.games.engine.throws import Die
from vision.pieces import FACES


def require_numbers(check: Check, dice: Sequence[Die]) -> None:
    """Only a sum can take a face with no number as 0. Raises RuleError."""
    for die in dice:
        if die.face and die.value not in FACES[die.kind] and check.game != "dice":
            raise RuleError(f"{die.face} has no number, and this roll needs one; give it one, or throw another die")


def with_tally(outcome: Outcome, dice: Sequence[Die]) -> Outcome:
    """With `faces`, a count for each name. A face named success+advantage is one of each."""
    counted = dice if outcome.counted is None else tuple(outcome.counted)
    tally = Counter(name for die in counted if die.face for name in die.face.split("+"))
    in_words = ", ".join(f"{count} {name}" for name, count in tally.most_common())
    outcome = replace(outcome, values=outcome.values | {"faces": dict(tally)}, counted=counted)
    if outcome.values == {"total": 0, "faces": tally} and all(die.face for die in counted):
        return replace(outcome, summary=in_words, working=())
    return replace(outcome, summary=f"{outcome.summary}, with {in_words}") if tally else outcome
