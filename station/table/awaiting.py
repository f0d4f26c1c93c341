"""What the camera should look for next."""

from collections.abc import Sequence

from station import games
from station.games import Dice
from station.table import plays
from station.table.inputs import Awaited, Place, WantedDice
from station.table.state import Landed, TableState


def awaited(state: TableState) -> Awaited:
    """Where the camera should look, and for what."""
    waiting = [] if state.claiming else plays.waiting(state)
    needs = [plays.run(play).needs for play in waiting]
    if needs and isinstance(needs[0], games.Bowl):
        return Awaited(Place.BOWL, spheres=(needs[0].spheres_a, needs[0].spheres_b))
    if needs and isinstance(needs[0], games.Choice) and waiting[0].bowl:  # a tie, which a raise may go on from
        return Awaited(Place.BOWL)
    if not needs or not isinstance(needs[0], games.Throw) or not needs[0].dice:
        return Awaited()
    wanted = [
        WantedDice(group.kind, group.count, group.colour) for group in missing_dice(waiting[0].gathered, needs[0])
    ]
    throws = [each for need in needs if isinstance(need, games.Throw) for each in (need, need.then) if each]
    others = {kind for throw in throws for kind in throw.kinds} - {each.kind for each in wanted}
    return Awaited(dice=(*wanted, *(WantedDice(kind, 0) for kind in sorted(others))))


def missing_dice(pile: Sequence[Landed], need: games.Need) -> Sequence[Dice]:
    if not isinstance(need, games.Throw):
        return ()
    if need.dice:
        return plays.lacking(need, plays.sure(pile)) or ()
    doubtful = [die.kind for die in pile if die.question is not None]
    return [Dice(doubtful.count(kind), kind) for kind in dict.fromkeys(doubtful)]
