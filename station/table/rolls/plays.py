"""Rolls in progress: opening one, reading its counters, and turning gathered dice into whole answers."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached
from pydantic_core import to_json

from station.games import (
    ANY_DICE,
    Check,
    Dice,
    Need,
    Resolution,
    RuleError,
    Throw,
    find_check,
    find_game,
    resolve,
    with_advantage,
)
from station.games.dice import has_extra_tens
from station.games.dice.bonus import BONUS_KINDS
from station.table.model.audience import Audience
from station.table.model.caching import by_identity
from station.table.model.characters import TABLE
from station.table.model.counters import Sheet, declared
from station.table.model.state import TableState
from station.table.model.wanted import Landed, Pile, Play, Purpose, Wanted
from station.table.records import Roll, RolledDie
from station.table.rolls import spares

ANY = {"notation": ANY_DICE}
RESOLVED_DICE_KEPT = 5000  # a few hundred ordinary rolls

Sheets = Callable[[int], Sheet]  # by holder


@by_identity(64)
def plain(by: int | None) -> Play:
    return Play(game="dice", check="roll", params=ANY, by=by, plain=True)


def new(
    sheets: Sheets, game: str, name: str, given: Mapping[str, Any], by: int | None, against: int | None = None
) -> Play:
    """A value that merely repeats a counter's goes on following it. Raises RuleError."""
    check = find_check(game, name)
    if not check.listed:
        raise RuleError(f"{game} {name} cannot be started; choose from {find_game(game).check_names}")
    params = check.read_given(given)
    found = from_counters(check, params, by, against, sheets)
    same = tuple(key for key in found if check.parameters[key].carried and params.get(key) == found[key])
    return bound(Play(game=check.game, check=check.name, params=params, inherited=same, by=by, against=against), sheets)


def bound(play: Play, sheets: Sheets) -> Play:
    """With its parameters read from the counters of whoever its sides now are. Raises RuleError."""
    check, given = find_check(play.game, play.check), play.given
    found = from_counters(check, given, play.by, play.against, sheets)
    found = {name: value for name, value in found.items() if name not in given}
    with suppress(RuleError):  # if they lack a counter that it cannot do without, it runs as it was started
        check.read(found | given)
        play = play.but(params=found | given, inherited=tuple(found))
    run(play)
    return play


def from_counters(
    check: Check, given: Mapping[str, Any], by: int | None, against: int | None, sheets: Sheets
) -> dict[str, Any]:
    """The parameters that counters can fill in. One that nobody has yet is at its start."""
    found: dict[str, Any] = {}
    for name in check.from_counters:
        counter, holder = kept_in(check, name, given, by, against)
        if holder is None:
            continue
        value, parameter = sheets(holder).get(check.game, counter), check.parameters[name]
        if value is None and (start := declared(check.game, counter).start) != parameter.default:
            value = start
        with suppress(RuleError):  # it may be out of this check's range
            found |= {} if value is None else {name: parameter.read(name, value)}
    return found


def kept_in(
    check: Check, name: str, params: Mapping[str, Any], by: int | None, against: int | None
) -> tuple[str, int | None]:
    """A parameter's counter, and whose it is. Side a's are the table's if the roll is nobody's."""
    counter, side = check.kept_in(name, params, against is not None)
    return counter, TABLE if declared(check.game, counter).shared else against if side == "b" else by or TABLE


def opened(state: TableState, wanted: Wanted, by: int | None = None) -> Play | None:
    """None if the rules refuse it as the counters stand, or it needs nothing."""
    by = by or wanted.by
    reads = find_check(wanted.game, wanted.check).from_counters
    holders = (TABLE, by or TABLE, wanted.against or TABLE) if reads else ()
    character = state.character(by)
    return _opened(wanted, by, character.advantage if character else None, *map(state.sheet, holders))


@by_identity(512)
def _opened(wanted: Wanted, by: int | None, advantage: str | None, *sheets: Sheet) -> Play | None:
    sides: dict[str, Any] = {"by": by, "against": None if wanted.against == by else wanted.against}
    play = Play(**wanted.purpose() | sides, wanted=wanted.id, touched=wanted.id)
    try:
        play = bound(play, dict(zip((TABLE, by or TABLE, wanted.against or TABLE), sheets, strict=False)).__getitem__)
    except RuleError:
        return None
    if advantage and (params := with_advantage(run(play).check, play.params, advantage)):
        play = play.but(params=params, advantaged=True)
    return play if run(play).needs else None


def plainly_advantaged(state: TableState, play: Play) -> Play:
    """With no check started, two d20 from one who has set advantage are not a sum."""
    character = state.character(play.by) if play.plain and not play.roll else None
    if not (character and character.advantage) or [die.kind for die in play.dice].count("d20") != 2:
        return play
    others = [die.kind for die in play.dice if die.kind != "d20"]
    if not set(others) <= set(BONUS_KINDS) or any(die.face for die in play.dice):
        return play
    notation = "+".join(["1d20", *(f"{count}{kind}" for kind, count in Counter(others).items())])
    params = with_advantage(run(play).check, {"notation": notation}, character.advantage)
    return play.but(params=params, plain=False, advantaged=True)


def joined(state: TableState, play: Play, by: int | None = None, against: int | None = None) -> Play:
    """A side's character has become known, so their counters are read, unless the dice so far would not fit them."""
    known = play.but(by=play.by or by, against=play.against or against)
    if (known.by, known.against) == (play.by, play.against) or known.by == known.against:
        return play
    with suppress(RuleError):
        again = bound(known, state.sheet)
        need = run(again).needs
        if need and (not isinstance(need, Throw) or lacking(need, sure(again.gathered)) is not None):
            return again
    return known


def from_roll(roll: Roll) -> Play:
    pictures = {photo.name: photo for photo in roll.photos}
    dice = [Landed(**dict(die), picture=pictures.get(die.photo or "")) for die in roll.dice]
    loose = [die for die in dice if die.answer == len(roll.answers)]
    same = ("game", "check", "params", "inherited", "label", "request", "follows", "plain", "answers", "notes")
    return Play(
        **{name: getattr(roll, name) for name in same},
        by=roll.by,
        throws_left=roll.throws_left,
        against=roll.opponent_id,
        audience=Audience.of(roll.secret),
        roll=roll.id,
        dice=tuple(dice[: len(dice) - len(loose)]),
        gathered=tuple(die for die in loose if die.side == "a"),
        early=tuple(die for die in loose if die.side == "b"),
        bowls=(*roll.earlier_bowls, roll.bowl) if roll.bowl else (),
        pictures=roll.photos if roll.bowl else (),
    )


@by_identity(512)
def run(play: Play) -> Resolution:
    return resolved(play.game, play.check, play.params, play.answers)


@cached(
    LRUCache(RESOLVED_DICE_KEPT, getsizeof=lambda result: 10 + len(result.dice) + len(result.answers)),
    key=lambda game, check, params, answers=(): (find_check(game, check).rules, game, to_json([params, answers])),
    lock=Lock(),
)
def resolved(game: str, check: str, params: Mapping[str, Any], answers: Sequence[Any] = ()) -> Resolution:
    """A check is a pure function of these, so it is run once for them. The result is shared: do not change it."""
    return resolve(game, check, params, answers)


def result_of(roll: Roll) -> Resolution | None:
    """None for a roll that does not stand, or whose game is no longer installed."""
    try:
        return resolved(roll.game, roll.check, roll.params, roll.answers) if roll.status == "resolved" else None
    except RuleError:
        return None


def awaited_throw(play: Play) -> Throw | None:
    need = run(play).needs
    return need if isinstance(need, Throw) else None


def title(purpose: Purpose) -> str:
    if purpose.label:
        return purpose.label
    if purpose.game == "dice" and purpose.check == "roll":
        return "Dice" if purpose.params == ANY else str(purpose.params["notation"])
    check = find_check(purpose.game, purpose.check)
    if purpose.rethrow:
        return f"Roll {purpose.rethrow.roll}"
    return "Dice" if purpose.game == "dice" else f"{find_game(purpose.game).title}: {check.title}"


def sure(dice: Iterable[Landed]) -> Pile:
    return tuple(die for die in dice if die.question is None)


def entries(dice: Iterable[Landed]) -> list[Any]:
    return [die.entry for die in dice]


def marked(play: Play) -> list[RolledDie]:
    """The dice of its whole answers, each with whether it counts."""
    marks = zip(play.dice, run(play).dice_to_json(), strict=True)
    return [die.but(counted=mark["counted"] is not False, stage=mark.get("stage")).plainly() for die, mark in marks]


def unanswered(play: Play) -> list[RolledDie]:
    """The dice that are not yet part of a whole answer, each with its side."""
    need, index = run(play).needs, len(play.answers)
    piles = ((need.side if need else "a", play.gathered), ("b", play.early))
    return [die.but(side=side, answer=index).plainly() for side, pile in piles for die in pile]


def lacking(need: Throw, dice: Sequence[Landed]) -> tuple[Dice, ...] | None:
    """What is still to come after these dice, or None if they cannot be part of this throw."""
    try:
        return need.lacking(entries(dice)) if dice else tuple(group for group in need.dice if group.count)
    except RuleError:
        return None


def missing(pile: Sequence[Landed], need: Need) -> Sequence[Dice]:
    """What is still to be thrown, which with any dice is those in doubt."""
    if not isinstance(need, Throw):
        return ()
    if need.dice:
        return lacking(need, sure(pile)) or ()
    doubtful = [die.kind for die in pile if die.question is not None]
    return [Dice(doubtful.count(kind), kind) for kind in dict.fromkeys(doubtful)]


def added(pile: Pile, dice: Sequence[Landed], need: Throw) -> Pile:
    """One that was in doubt has been thrown again if there is no room for both."""
    room, kinds = len(pile) if need.count is None else need.count, {die.kind for die in dice}
    doubtful = [die for die in pile if die.question is not None]
    doubtful.sort(key=lambda die: (die.kind not in kinds, die.doubt == "unclear"))
    replaced = doubtful[: max(0, len(pile) + len(dice) - room)]
    return (*(die for die in pile if die not in replaced), *dice)


def filled(play: Play) -> Play:
    """Hand the check every whole answer that has been gathered. Raises RuleError if the dice cannot be one."""
    while need := (result := run(play)).needs:
        if need.side == "b" and isinstance(need, Throw) and play.early and not play.gathered:
            play = play.but(gathered=play.early, early=())
        if play.spare and len((play := spares.used(play, result)).answers) > len(result.answers):
            continue
        whole = isinstance(need, Throw) and play.gathered and len(sure(play.gathered)) == len(play.gathered)
        if not whole or not isinstance(need, Throw) or need.lacking(entries(play.gathered)):
            break
        play = _locked(play, need)
    if play.plain and play.params == ANY and has_extra_tens([die.kind for die in play.dice]):
        return play.but(check="extra-tens", params={})  # which takes the same throw, and then asks what it means
    return play


def _locked(play: Play, need: Throw) -> Play:
    dice = list(play.gathered)
    if need.ordered:
        dice.sort(key=lambda die: (die.throw, die.box[0] if die.box else 0))
    if any(die.role for die in dice):
        dice = spares.in_order(run(play), need, dice)
    # A number is enough where it cannot be taken for another kind or colour.
    short = len(need.kinds or {"d6", *(die.kind for die in dice)}) == 1 and not need.by_colour
    answer = [die.value if short and die.typed is None and not die.face else die.entry for die in dice]
    place = {"side": need.side, "answer": len(play.answers), "role": None}
    taken = zip(dice, need.accept(answer), strict=True)
    locked = tuple(die.but(kind=face.kind, value=face.value, **place) for die, face in taken)
    return play.but(answers=(*play.answers, answer), dice=(*play.dice, *locked), gathered=())


def cut_to(play: Play, count: int) -> Play:
    """With only its first answers."""
    return play.emptied().but(
        answers=play.answers[:count],
        dice=tuple(die for die in play.dice if die.answer < count),
        bowls=tuple(bowl for bowl in play.bowls if bowl.answer < count),
    )
