"""Dice and choices from before a correction. Each is used again when the roll asks for the very thing that it was."""

from collections.abc import Sequence
from contextlib import suppress

from station.games import Choice, Resolution, RuleError, Throw
from station.games.engine.lineage import Lineage
from station.table.model.wanted import Landed, Pile, Play

Spares = dict[str, Landed | str | int]  # by role


def of(play: Play, result: Resolution) -> Spares:
    """All that this roll has been given, less dice in doubt and bowls."""
    lineage, found = Lineage(result.asked, result.dice), Spares()
    for index, (need, roles, answer) in enumerate(zip(result.asked, lineage.roles, play.answers, strict=True)):
        if isinstance(need, Choice):
            found[roles[0]] = answer
        elif isinstance(need, Throw):
            dice = [die for die in play.dice if die.answer == index]
            mixed = len(need.kinds) != 1  # where a bare number's kind would depend on its place
            for role, die, entry in zip(roles, dice, answer, strict=True):
                found[role] = die.but(typed=None if die.photo or mixed else entry, role=role, throw=0)
    if isinstance(need_now := result.needs, Throw):
        for throw, pile in ((need_now, play.gathered), (need_now.then or need_now, play.early)):
            good = [die for die in pile if die.question is None]
            for role, die in zip(_roles(lineage, throw, good), good, strict=False):
                found[role] = die.but(role=role, throw=0)
    return found


def used(play: Play, result: Resolution) -> Play:
    """With what is spare for its next need put in."""
    need, lineage, spare = result.needs, Lineage(result.asked, result.dice), dict(play.spare)
    if isinstance(need, Choice) and isinstance(choice := spare.pop(lineage.wanted(need)[0], None), str | int):
        with suppress(RuleError):
            play = play.but(answers=(*play.answers, need.accept(choice)))
    elif isinstance(need, Throw):
        gathered = play.gathered or _dice_for(spare, lineage, need)
        play = play.but(
            gathered=gathered, early=play.early or (_dice_for(spare, lineage, need.then) if need.then else ())
        )
    return play.but(spare=spare)


def in_order(result: Resolution, need: Throw, dice: Sequence[Landed]) -> list[Landed]:
    """Old dice go back to their places in the throw, and new ones fill the gaps."""
    lineage = Lineage(result.asked, result.dice)
    places = {role: place for place, role in enumerate(lineage.wanted(need))}
    placed = zip(_roles(lineage, need, dice), dice, strict=True)
    return [die for _, die in sorted(placed, key=lambda pair: places.get(pair[0], 0))]


def _roles(lineage: Lineage, need: Throw, dice: Sequence[Landed]) -> list[str]:
    wanted = set(lineage.wanted(need))
    old = [die.role if die.role in wanted else None for die in dice]
    kinds = [die.kind for die, role in zip(dice, old, strict=True) if role is None]
    new = iter(lineage.roles_for(need, kinds, filter(None, old)))
    return [role or next(new, "") for role in old]


def _dice_for(spare: Spares, lineage: Lineage, need: Throw) -> Pile:
    roles = lineage.wanted(need)
    dice = tuple(die for role in roles if isinstance(die := spare.pop(role, None), Landed))
    if not need.dice or lineage.one_more(need) in spare:  # that throw had more dice, and which go is not ours to pick
        return ()
    try:
        need.lacking([die.entry for die in dice])
    except RuleError:
        return ()
    return dice
