"""Changing a roll after the fact. Each change is a re-run and a new revision; the old ones stay in the history."""

import contextlib
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from station import games
from station.games import Die, RuleError, words
from station.games.dice import Notation
from station.games.dice.notation import with_modifier
from station.games.engine.lineage import Lineage
from station.table import bowl, bowl_sides, commands, counters, owners, players, plays, requests, rolls, sides, spares
from station.table.names import naming_sides
from station.table.records import Roll, RolledBowl, RolledDie
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.state import Landed, PendingRoll
from station.table.transaction import Transaction

REVISIONS_RECALLED = 20  # whose dice a correction may bring back
SWAPPED = ("player", "opponent", "params", "inherited")


def correct(tx: Transaction, command: commands.Correct) -> None:
    rerun(tx, tx.roll(command.roll), command.answers)


def correct_die(tx: Transaction, command: commands.CorrectDie) -> None:
    roll = tx.roll(command.roll)
    if command.die >= len(roll.dice):
        raise Refusal(f"roll {roll.id} has {len(roll.dice)} dice, numbered from 0, so no die {command.die}", UNKNOWN)
    die = roll.dice[command.die]
    if die.answer == len(roll.answers):
        raise Refusal(f"that die's throw is not complete; finish roll {roll.id} first, or put it back", UNTIMELY)
    position = sum(earlier.answer == die.answer for earlier in roll.dice[: command.die])
    answer = list(roll.answers[die.answer])
    answer[position] = command.value
    if command.kind not in (None, die.kind):
        answer[position] = {"value": command.value, "kind": command.kind, "colour": die.colour}
    rerun(tx, roll, _with(roll.answers, die.answer, answer))


def _with(answers: Sequence[Any], index: int, answer: Any) -> list[Any]:
    return [*answers[:index], answer, *answers[index + 1 :]]


def rerun(tx: Transaction, roll: Roll, answers: list[Any], bowls: Sequence[RolledBowl] = ()) -> None:
    """`bowls` say where the spheres of the new answers lie, if that has changed."""
    if roll.plain and not answers:
        raise Refusal("a plain roll needs its dice; undo it instead")
    with naming_sides(roll):
        result = games.correct(roll.game, roll.check, roll.params, answers, roll.answers)
    old = _as_it_stands(tx, roll)
    earlier = [plays.from_roll(each) for each in islice(tx.earlier(roll), REVISIONS_RECALLED)]
    earlier = [each for each in earlier if (each.game, each.check) == (roll.game, roll.check)]
    known: spares.Spares = {}
    for version in [*reversed(earlier), old]:
        known |= spares.of(version, plays.run(version))
    as_read = {(die.photo, die.box): die for each in earlier for die in each.dice if die.source == "read"}

    play = plays.from_roll(roll)
    play.answers, play.dice, play.gathered, play.early = list(result.answers), [], [], []
    seen = {each.answer: each for each in bowls or plays.bowls(roll)}
    plays.keep_bowls(play, [])
    for index, (need, roles) in enumerate(zip(result.asked, Lineage(result.asked, result.dice).roles, strict=True)):
        if isinstance(need, games.Bowl):
            given = bowl.typed(play, need, result.answers[index], index, seen.get(index))
            plays.keep_bowls(play, [*plays.bowls(play), given])
        before = [die.plainly() for role in roles if isinstance(die := known.pop(role, None), Landed)]
        if isinstance(need, games.Throw) and need.count is None:  # any dice, so there may have been more
            before = [die for die in old.dice if die.answer == index]
        new = _matched(tx, before, [die for die in result.dice if die.answer == index], as_read)
        play.dice += [die.model_copy(update={"answer": index, "side": need.side}) for die in new]
    if len(answers) >= len(roll.answers):  # else the rest were left out on purpose
        play.spare = known
    plays.keep_photos(play, [photo for version in [old, *earlier] for photo in version.photos])
    _finish(tx, roll, old, play, "corrected")


def _as_it_stands(tx: Transaction, roll: Roll) -> PendingRoll:
    """With any dice that were thrown for it after it was reopened."""
    live = next((play for play in tx.state.plays if play.roll == roll.id), None)
    return live.model_copy(deep=True) if live else plays.from_roll(roll)


def _finish(tx: Transaction, roll: Roll, old: PendingRoll, play: PendingRoll, change: str) -> None:
    plays.fill(play)
    play.kept = len(play.answers)
    before, now = (len(each.dice) + len(each.gathered) + len(each.early) for each in (old, play))
    if now < before:
        tx.say(f"Roll {roll.id} no longer uses {words.dice(before - now)}. Taking the change back restores them.")
    if len(plays.bowls(play)) < len(plays.bowls(old)):
        tx.say(f"Roll {roll.id} no longer uses its later bowls. Taking the change back restores them.")
    rolls.note_correction(tx, roll, play.player)
    rolls.settle(tx, play, change)


def _matched(
    tx: Transaction, old: list[RolledDie], new: list[Die], as_read: Mapping[Any, RolledDie]
) -> list[RolledDie]:
    """A die that is still there stays read, wherever it is listed. A changed one is typed, until changed back."""
    free = dict(enumerate(old))
    found: dict[int, RolledDie] = {}
    in_order = len(old) == len(new)
    for anywhere in (False, True):
        for at, die in enumerate(new):
            places = [place for place in free if (anywhere or place == at) and _same(free[place], die)]
            if at not in found and places:
                found[at] = free.pop(places[0])
                in_order = in_order and not anywhere
    teaches = len(free) == 1  # with several changed, which is which is a guess, and a wrong lesson misreads later dice
    for at, die in enumerate(new):
        if at not in found:
            colour = None if die.colour and die.colour.startswith("not ") else die.colour
            found[at] = RolledDie(kind=die.kind, value=die.value, colour=colour)
            if in_order:
                was = old[at]
                first_value = was.value if was.was is None else was.was
                changes = {"kind": die.kind, "value": die.value, "source": "typed", "was": first_value}
                found[at] = was.model_copy(update=changes | {"colour": colour or was.colour})
                if (first := as_read.get((was.photo, was.box))) and _same(first, die):
                    found[at] = first
                if teaches:
                    tx.confirm(was, die.kind, die.value, "correction")
    return [found[at] for at in range(len(new))]


def _same(old: RolledDie, new: Die) -> bool:
    same_colour = not old.colour or not new.colour or new.colour.startswith("not ") or old.colour == new.colour
    return (old.kind, old.value) == (new.kind, new.value) and same_colour


def apply(tx: Transaction, command: commands.Apply) -> None:
    roll = tx.roll(command.roll)
    player = players.seated_name(tx.state, command.player) or roll.player
    old = _as_it_stands(tx, roll)
    if old.bowl and player and player == roll.opponent:
        old = bowl_sides.swapped(old)
        roll = roll.model_copy(update={name: getattr(old, name) for name in SWAPPED})
    check = games.find_check(command.game or roll.game, command.check or roll.check)
    same_check = (check.game, check.name) == (roll.game, roll.check)
    typed = {name: value for name, value in roll.params.items() if same_check and name not in roll.inherited}
    if same_check and player != roll.player and (theirs := requests.params_of(tx.state, roll, player)) is not None:
        typed = theirs
    given = typed | (command.params or {})
    if command.modifier:
        given = _modified(check, given, command.modifier, roll)
    opponent = roll.player if roll.opponent == player else roll.opponent  # the two change places
    sheets, creature = counters.sheets_before(tx, roll), None if player else roll.creature
    play = plays.new_play(
        tx.state, check.game, check.name, given, player, opponent=opponent, sheets=sheets, creature=creature
    )
    play.label = command.label or (roll.label if same_check or roll.request is not None else None)
    play.secret, play.request, play.creature = roll.secret, roll.request, creature
    play.plain = roll.plain and same_check and play.params == roll.params
    play.roll = roll.id
    play.photos, play.notes = list(old.photos), [] if roll.plain else list(roll.notes)
    with naming_sides(play):
        _pour(tx, old.model_copy(deep=True), play)
    _finish(tx, roll, old, play, "applied")


def _modified(check: games.Check, params: dict[str, Any], modifier: int, roll: Roll) -> dict[str, Any]:
    if isinstance(check.parameters.get("notation"), Notation):
        notation = check.read(params)["notation"]
        notation = _spelled_out(roll) if notation == games.ANY_DICE else notation
        return params | {"notation": with_modifier(notation, modifier)}
    for name in ("modifier", "bonus"):
        if isinstance(check.parameters.get(name), games.Number):
            return params | {name: check.read(params)[name] + modifier}
    raise Refusal(f"{check.game} {check.name} has no modifier; change one of its parameters instead")


def _spelled_out(roll: Roll) -> str:
    """A plain roll's dice in notation, each d% with a d10 as one percentile die."""
    kinds = [die.kind for die in roll.dice]
    for _ in range(min(kinds.count("d%"), kinds.count("d10"))):
        kinds[kinds.index("d%")] = "d100"
        kinds.remove("d10")
    if "d%" in kinds:
        raise Refusal("a tens die without its d10 cannot take a modifier; throw the pair")
    return "+".join(f"{kinds.count(kind)}{kind}" for kind in dict.fromkeys(kinds))


def _pour(tx: Transaction, old: PendingRoll, play: PendingRoll) -> None:
    """Give a roll's answers to another check. The first must fit; later ones go in as far as they do."""
    loose = [Landed(**dict(die)) for die in plays.unanswered(old) if die.doubt is None]
    opposed = any(die.side == "b" for die in [*old.dice, *loose])
    seen = {each.answer: each for each in plays.bowls(old)}
    given = [(old.answers[-1], plays.unlock(old)) for _ in list(old.answers)][::-1]
    given += [(None, part) for side in "ab" if (part := [die for die in loose if die.side == side])]
    for index, (answer, dice) in enumerate(given):
        need = plays.run(play).needs
        try:
            if isinstance(need, games.Throw) and dice:
                _pour_dice(tx, play, need, dice, dice[0].side if opposed else None)
            elif need is None:
                raise RuleError("that check takes no dice; start it instead")
            elif isinstance(need, games.Bowl):
                bowl.append(play, bowl.typed(play, need, answer, len(play.answers), seen.get(index)))
            else:
                need.accept(answer)
                play.answers.append(answer)
        except RuleError:
            if index == 0:
                raise
            play.gathered = [die for die in play.gathered if all(die is not misfit for misfit in dice)]
            with contextlib.suppress(RuleError):
                plays.fill(play)
            return


def _pour_dice(tx: Transaction, play: PendingRoll, need: games.Throw, dice: list[Landed], side: str | None) -> None:
    groups = owners.by_owner(tx.state, dice)
    if side is None and need.then and len(groups) > 1:
        splits = sides.possible_splits(tx.state, play, need, groups)
        if len(splits) > 1:
            raise Refusal("either colour could be side A; name the player whose check it is")
        sides.share(play, need, groups, splits[0])
    elif side == "b" and need.then and not play.early:
        need.then.lacking(plays.entries(dice))
        play.early += dice
    elif side in (None, need.side):
        play.gathered += dice
    else:
        raise RuleError("those dice were the other side's")
    plays.fill(play)
