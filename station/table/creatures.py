"""One throw for several creatures. It is awaited as a single pool, and then dealt out from left to right."""

from collections import Counter
from collections.abc import Sequence

from station.games import RuleError, Throw, words
from station.table import plays
from station.table.state import Armed, AskedRoll, PendingRoll, Request, TableState

POOLED_KINDS = {"d4", "d6", "d8", "d10", "d12", "d20"}


def together(first: Armed, request: Request, places: Sequence[int]) -> Armed:
    """The pool for all these creatures; or `first`, if they must throw in turn, as for an opposed check."""
    pool: Counter[str] = Counter()
    for at in places:
        dice = _first_throw(request.asked[at])
        if dice is None:
            return first
        pool += dice
    return first.model_copy(
        update={
            "game": "dice",
            "check": "roll",
            "params": {"notation": "+".join(f"{count}{kind}" for kind, count in pool.items())},
            "creature": words.listed(request.asked[at].creature for at in places),
            "places": tuple(places),
        }
    )


def deal(state: TableState, pool: PendingRoll, armed: Armed) -> list[PendingRoll]:
    """Give each creature its dice, and an armed check of its own in case it has more to throw."""
    request = next(each for each in state.requests if each.number == armed.asked_at)
    dice = plays.unlock(pool)
    dice.sort(key=lambda die: (die.photo or "", die.box[0]) if die.box else ("typed", 0))
    state.armed.remove(armed)
    dealt = []
    for at in armed.places:
        asked = request.asked[at]
        own = {name: getattr(asked, name) for name in ("game", "check", "params", "creature")}
        state.armed.append(armed.model_copy(update=own | {"number": state.number(), "places": (at,)}, deep=True))
        play = plays.from_armed(state, state.armed[-1])
        for kind, count in (_first_throw(asked) or {}).items():
            for die in [die for die in dice if die.kind == kind][:count]:
                dice.remove(die)
                play.gathered.append(die)
        play.photos, play.secret = list(pool.photos), pool.secret
        dealt.append(play)
    return dealt


def _first_throw(asked: AskedRoll) -> Counter[str] | None:
    """How many dice of each kind, if nothing else about them matters."""
    try:
        need = plays.resolved(asked.game, asked.check, asked.params).needs
    except RuleError:
        return None
    if not isinstance(need, Throw) or need.then or need.by_colour or not need.dice or need.kinds - POOLED_KINDS:
        return None
    return sum((Counter({group.kind: group.count}) for group in need.dice), Counter())
