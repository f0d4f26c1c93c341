"""Changing a roll after the fact. Each change is a re-run and a new revision; the old ones stay in the history."""

import contextlib
from collections.abc import Sequence
from typing import Any

from station import games
from station.games import Die, Resolution, RuleError
from station.games.dice import Notation
from station.games.dice.notation import with_modifier
from station.table import bowl, commands, counters, owners, players, plays, rolls, sides
from station.table.records import Roll, RolledDie
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.state import Landed, PendingRoll
from station.table.transaction import Transaction


def correct(tx: Transaction, command: commands.Correct) -> None:
    _rerun(tx, tx.roll(command.roll), command.answers)


def correct_die(tx: Transaction, command: commands.CorrectDie) -> None:
    roll = tx.roll(command.roll)
    if command.die >= len(roll.dice):
        raise Refusal(f"roll {roll.id} has {len(roll.dice)} dice, numbered from 0, so no die {command.die}", UNKNOWN)
    die = roll.dice[command.die]
    position = sum(earlier.answer == die.answer for earlier in roll.dice[: command.die])
    answer = list(roll.answers[die.answer])
    answer[position] = command.value
    if command.kind not in (None, die.kind):
        answer[position] = {"value": command.value, "kind": command.kind, "colour": die.colour}
    _rerun(tx, roll, _with(roll.answers, die.answer, answer))


def correct_contact(tx: Transaction, command: commands.CorrectContact) -> None:
    roll = tx.roll(command.roll)
    if roll.bowl is None or command.contact >= len(roll.bowl.contacts):
        raise Refusal(f"roll {roll.id} has no contact {command.contact}", UNKNOWN)
    answer = bowl.as_answer(roll.bowl)
    answer["contacts"][command.contact][f"{command.end}_colour"] = command.colour
    _rerun(tx, roll, _with(roll.answers, roll.bowl.answer, answer))


def _with(answers: Sequence[Any], index: int, answer: Any) -> list[Any]:
    return [*answers[:index], answer, *answers[index + 1 :]]


def _rerun(tx: Transaction, roll: Roll, answers: list[Any]) -> None:
    if roll.plain and not answers:
        raise Refusal("a plain roll needs its dice; undo it instead")
    result = games.correct(roll.game, roll.check, roll.params, answers, roll.answers)
    play = plays.from_roll(roll)
    play.answers, play.kept, play.dice, play.bowl = list(result.answers), len(result.answers), [], None
    origins = _origins(answers, result)
    for index, need in enumerate(result.asked):
        if isinstance(need, games.Bowl):
            seen = roll.bowl if roll.bowl and roll.bowl.answer == origins[index] else None
            play.bowl = bowl.typed(need, result.answers[index], index, seen)
        old = [die for die in roll.dice if die.answer == origins[index]]
        new = [die for die in result.dice if die.answer == index]
        play.dice += [die.model_copy(update={"answer": index, "side": need.side}) for die in _matched(tx, old, new)]
    if isinstance(result.needs, games.Throw) and result.needs.then:
        # Side b's dice did fall, and need not be thrown again because side a now has more to throw.
        first = next((die.answer for die in roll.dice if die.side == "b"), None)
        play.early = [Landed(**dict(die)) for die in roll.dice if die.answer == first and die.photo]
        if plays.lacking(result.needs.then, play.early) is None:
            play.early = []
    rolls.settle(tx, play, "corrected")


def _origins(given: list[Any], result: Resolution) -> list[int]:
    """For each answer that was kept, its place among those given."""
    dropped = [_bare(answer) for _, answer in result.dropped]
    kept = [_bare(answer) for answer in result.answers]
    origins: list[int] = []
    for index, answer in enumerate(given):
        if len(origins) < len(kept) and (_bare(answer) == kept[len(origins)] or _bare(answer) not in dropped):
            origins.append(index)
    return origins


def _bare(answer: Any) -> Any:
    if isinstance(answer, list | tuple):
        return [entry.get("value") if isinstance(entry, dict) else entry for entry in answer]
    return answer


def _matched(tx: Transaction, old: list[RolledDie], new: list[Die]) -> list[RolledDie]:
    """A die that is still there stays read, wherever it is listed. One that was changed is typed."""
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
                if teaches:
                    tx.confirm(was, die.kind, die.value, "correction")
    return [found[at] for at in range(len(new))]


def _same(old: RolledDie, new: Die) -> bool:
    same_colour = not old.colour or not new.colour or new.colour.startswith("not ") or old.colour == new.colour
    return (old.kind, old.value) == (new.kind, new.value) and same_colour


def undo(tx: Transaction, command: commands.Undo) -> None:
    state = tx.state
    if command.roll is None:
        steps = [play for play in state.plays if play.touched > state.rolled_at and _has_a_step(play)]
        play = max(steps, key=lambda play: play.touched, default=None)
        if state.held and state.held[-1].question > max(state.rolled_at, play.touched if play else 0):
            state.held.pop()
            return
        if play:
            _step_back(play)
            rolls.settle(tx, play)
            return
        reopened = max((play for play in state.plays if play.roll), key=lambda play: play.touched, default=None)
        if reopened and reopened.touched > state.rolled_at:
            rolls.make_void(tx, tx.roll(reopened.roll))
            return
        if tx.history.latest() is None:
            raise Refusal("there is nothing to undo", UNTIMELY)
    rolls.make_void(tx, tx.roll(command.roll))
    state.rolled_at = 0


def _has_a_step(play: PendingRoll) -> bool:
    return bool(play.open_bowl or len(play.answers) > play.kept or any(d.throw for d in [*play.gathered, *play.early]))


def _step_back(play: PendingRoll) -> None:
    newest = max((die.throw for die in [*play.gathered, *play.early]), default=0)
    if play.open_bowl:
        play.open_bowl = None
    elif newest:
        play.gathered = [die for die in play.gathered if die.throw != newest]
        play.early = [die for die in play.early if die.throw != newest]
    else:
        plays.unlock(play)


def apply(tx: Transaction, command: commands.Apply) -> None:
    roll = tx.roll(command.roll)
    roller, other = (tx.state.player_by_id(each) for each in (roll.player_id, roll.opponent_id))
    player = players.seated_name(tx.state, command.player) or (roller.name if roller else roll.player)
    check = games.find_check(command.game or roll.game, command.check or roll.check)
    same_check = (check.game, check.name) == (roll.game, roll.check)
    typed = {name: value for name, value in roll.params.items() if same_check and name not in roll.inherited}
    given = typed | (command.params or {})
    if command.modifier:
        given = _modified(check, given, command.modifier, roll)
    opponent = other.name if other else roll.opponent
    opponent = None if opponent == player else opponent
    sheets = counters.sheets_before(tx, roll)
    play = plays.new_play(tx.state, check.game, check.name, given, player, opponent=opponent, sheets=sheets)
    play.plain = roll.plain and same_check and play.params == roll.params
    play.roll = roll.id
    play.photos, play.notes = list(roll.photos), [] if roll.plain else list(roll.notes)
    _pour(tx, roll, play)
    play.kept = len(play.answers)
    rolls.settle(tx, play, "applied")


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


def _pour(tx: Transaction, roll: Roll, play: PendingRoll) -> None:
    """Give a roll's answers to another check. The first must fit; later ones go in as far as they do."""
    old = plays.from_roll(roll)
    thrown = [plays.unlock(old) for _ in roll.answers][::-1]
    for index, (answer, dice) in enumerate(zip(roll.answers, thrown, strict=True)):
        need = plays.run(play).needs
        try:
            if isinstance(need, games.Throw) and dice:
                _pour_dice(tx, play, need, dice, dice[0].side if any(die.side == "b" for die in roll.dice) else None)
            elif need is None:
                raise RuleError("that check takes no dice; start it instead")
            else:
                need.accept(answer)
                if isinstance(need, games.Bowl):
                    seen = roll.bowl if roll.bowl and roll.bowl.answer == index else None
                    play.bowl = bowl.typed(need, answer, len(play.answers), seen)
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
