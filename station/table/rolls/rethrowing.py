"""A roll with some of its dice thrown again. Their new faces are gathered as a roll of their own, and then put in."""

from collections.abc import Callable, Sequence
from typing import Any

from station.games import Throw
from station.table.model.audience import Audience
from station.table.model.wanted import Landed, Play, Rethrow, Wanted
from station.table.records import Roll
from station.table.rolls import correcting, plays

WHERE = ("photo", "picture", "box", "tray_id")


def wanted(roll: Roll, rethrow: Rethrow, number: int) -> Wanted:
    """With no places, it only keeps the roll open, and nobody waits for it."""
    opponents = {roll.dice[place].side for place in rethrow.places} == {"b"}
    return Wanted(
        id=number,
        game="dice",
        check="again",
        params={"kinds": [roll.dice[place].kind for place in rethrow.places]},
        by=roll.opponent_id if opponents else roll.by,
        label=roll.label,
        audience=Audience.of(roll.secret),
        rethrow=rethrow,
        roll=None if rethrow.places else roll.id,
    )


def moved(die: Landed, to: Landed) -> Landed:
    return die.but(**{name: getattr(to, name) for name in WHERE})


def rethrown(roll: Roll, rethrow: Rethrow, thrown: Sequence[Landed]) -> Play:
    """Later answers go if they are no longer due, as after a correction."""
    old = plays.from_roll(roll)
    dice, answers, asked = list(old.dice), [*old.answers], plays.run(old).asked
    if len(rethrow.dice) == len(dice):
        dice = list(map(moved, dice, rethrow.dice))
    for place, new in _placed(old.dice, rethrow, thrown).items():
        was, need = dice[place], asked[dice[place].answer]
        keeps_colour = not new.colour or (isinstance(need, Throw) and need.by_colour)
        new = new.but(answer=was.answer, side=was.side, colour=was.colour if keeps_colour else new.colour, typed=None)
        left_lying = rethrow.seen_in == "photo" and new.shown == was.shown
        dice[place] = moved(was, new) if left_lying else new.but(earlier=was.faces)
        answers[was.answer] = _with_die(answers[was.answer], sum(die.answer == was.answer for die in dice[:place]), new)
    play = correcting.corrected(old.but(dice=tuple(dice)), answers)
    return play.but(throws_left=max(roll.throws_left - 1, 0), notes=(*play.notes, *rethrow.notes))


def _with_die(answer: Sequence[Any], position: int, die: Landed) -> list[Any]:
    entry = die.entry if die.face or isinstance(answer[position], dict) else die.value
    return [*answer[:position], entry, *answer[position + 1 :]]


def _placed(old: Sequence[Landed], rethrow: Rethrow, thrown: Sequence[Landed]) -> dict[int, Landed]:
    """Each die takes the place of the one most like it, and like dice go from left to right."""
    likenesses: list[Callable[[Landed], Any]] = [lambda die: (die.kind, die.colour), lambda die: die.kind]
    if rethrow.seen_in == "photo":
        likenesses[:0] = [lambda die: (die.shown, die.colour), lambda die: die.shown]
    left, placed = sorted(thrown, key=lambda die: die.box[0] if die.box else 0), dict[int, Landed]()
    for likeness in likenesses if any(die.colour for die in thrown) else likenesses[-1:]:
        for place in (place for place in rethrow.places if place not in placed):
            at = next((at for at, die in enumerate(left) if likeness(die) == likeness(old[place])), None)
            if at is not None:
                placed[place] = left.pop(at)
    return placed
