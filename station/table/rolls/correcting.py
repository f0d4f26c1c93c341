"""A play with other answers. It is run again, and keeps every die, bowl and choice that still applies."""

from collections.abc import Mapping, Sequence
from typing import Any

from station import games
from station.games.engine.lineage import Lineage
from station.table.model.wanted import Landed, Play
from station.table.records import Box, RolledBowl
from station.table.rolls import bowls, plays, spares

Readings = Mapping[tuple[str | None, Box | None], Landed]  # what the camera has made of the die in a photo's box


def with_face(
    play: Play, answers: Sequence[Any], place: int, kind: str | None, value: int, name: str | None = None
) -> list[Any]:
    """The answers with another face on one of the play's dice."""
    die = play.dice[place]
    answer = list(answers[die.answer])
    entry: Any = value
    if kind not in (None, die.kind) or name is not None:
        entry = {"value": value, "kind": kind or die.kind, "colour": die.colour} | (
            {} if name is None else {"face": name}
        )
    answer[sum(each.answer == die.answer for each in play.dice[:place])] = entry
    return [*answers[: die.answer], answer, *answers[die.answer + 1 :]]


def corrected(
    old: Play,
    answers: Sequence[Any],
    earlier: Sequence[Play] = (),
    placed: Sequence[RolledBowl] = (),
    readings: Readings | None = None,
) -> Play:
    """Dice that are due again come back from `earlier` versions, newest first. `placed` say where spheres now lie."""
    result = games.correct(old.game, old.check, old.params, answers, old.answers)
    known: spares.Spares = {}
    for version in [*reversed(earlier), old]:
        known |= spares.of(version, plays.run(version))
    as_read = {(die.photo, die.box): die for each in earlier for die in each.dice if die.source == "read"}
    seen, dice, kept_bowls = {each.answer: each for each in placed or old.bowls}, [], []
    for index, (need, roles) in enumerate(zip(result.asked, Lineage(result.asked, result.dice).roles, strict=True)):
        if isinstance(need, games.Bowl):
            kept_bowls.append(bowls.typed(need, result.answers[index], index, seen.get(index)))
        before = [die for role in roles if isinstance(die := known.pop(role, None), Landed)]
        if isinstance(need, games.Throw) and need.count is None:  # any dice, so there may have been more
            before = [die for die in old.dice if die.answer == index]
        new = _matched(before, [die for die in result.dice if die.answer == index], {**as_read, **(readings or {})})
        dice += [die.but(answer=index, side=need.side, role=None, typed=None) for die in new]
    spare = known if len(answers) >= len(old.answers) else {}  # else the rest were left out on purpose
    return plays.filled(
        old.emptied().but(answers=result.answers, dice=tuple(dice), bowls=tuple(kept_bowls), spare=spare)
    )


def _matched(old: list[Landed], new: list[games.Die], as_read: Readings) -> list[Landed]:
    """A die that is still there stays read, wherever it is listed. A changed one is typed, until changed back."""
    free, found, in_order = dict(enumerate(old)), dict[int, Landed](), len(old) == len(new)
    for anywhere in (False, True):
        for at, die in enumerate(new):
            places = [place for place in free if (anywhere or place == at) and _same(free[place], die)]
            if at not in found and places:
                found[at], in_order = free.pop(places[0]), in_order and not anywhere
    for at, die in enumerate(new):
        colour = None if die.colour and die.colour.startswith("not ") else die.colour
        if at in found:
            continue
        if not in_order:
            found[at] = Landed(kind=die.kind, value=die.value, face=die.face, colour=colour)
        elif (read := as_read.get((old[at].photo, old[at].box))) and _same(read, die):
            found[at] = read
        else:
            was = old[at].value if old[at].was is None else old[at].was
            found[at] = old[at].but(
                kind=die.kind, value=die.value, face=die.face, colour=colour or old[at].colour, source="typed", was=was
            )
    return [found[at] for at in range(len(new))]


def _same(old: Landed, new: games.Die) -> bool:
    same_colour = not old.colour or not new.colour or new.colour.startswith("not ") or old.colour == new.colour
    return old.shown == (new.kind, new.value, new.face) and same_colour
