"""Rolls in progress: opening one, finding whose it is, and turning gathered dice into whole answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached
from pydantic_core import to_json

from station.games import ANY_DICE, Dice, Resolution, RuleError, Throw, find_check, resolve
from station.games.dice import has_extra_tens
from station.table import counter_effects, spares
from station.table.counter_values import Sheet, sheet_of
from station.table.records import Photo, Roll, RolledBowl, RolledDie
from station.table.state import Armed, Landed, PendingRoll, TableState

ANY = {"notation": ANY_DICE}
PURPOSE = ("label", "secret", "request", "creature")  # that a Roll keeps
RESOLVED_DICE_KEPT = 5000  # a few hundred ordinary rolls


def plain_play(player: str | None) -> PendingRoll:
    return PendingRoll(game="dice", check="roll", params=ANY, player=player, plain=True)


def new_play(
    state: TableState,
    game: str,
    name: str,
    given: Mapping[str, Any],
    player: str | None,
    carried_wins: bool = False,
    opponent: str | None = None,
    sheets: Callable[[int], Sheet] | None = None,
    creature: str | None = None,
) -> PendingRoll:
    """Parameters that are not given take the counters' values: those of now, unless `sheets` gives earlier ones.

    A creature has no counters.
    """
    check = find_check(game, name)
    given = {"_".join(key.lower().replace("-", " ").split()): value for key, value in given.items()}
    holders = counter_effects.holders_named(state, player, opponent)
    remembered = counter_effects.remembered(check, given, holders, sheets or partial(sheet_of, state))
    remembered = {} if creature else remembered
    for usable in (remembered, {}):
        params = given | usable if carried_wins else usable | given
        try:
            checked = check.read(params)
            break
        except RuleError:
            if not usable:
                raise
    params = {key: checked[key] for key in params if key in checked}
    inherited = tuple(key for key, value in remembered.items() if key in params and params[key] == value)
    return PendingRoll(
        game=check.game, check=check.name, params=params, inherited=inherited, player=player, opponent=opponent
    )


def from_armed(state: TableState, armed: Armed, player: str | None = None) -> PendingRoll:
    player = player or armed.player
    own = {name: value for name, value in armed.params.items() if name not in armed.inherited}
    opponent = None if armed.opponent == player else armed.opponent
    try:
        play = new_play(state, armed.game, armed.check, own, player, not armed.fresh, opponent, creature=armed.creature)
        run(play)
    except RuleError:  # this player's carried values do not suit it, so it runs as it was started
        play = PendingRoll(game=armed.game, check=armed.check, params=armed.params, player=player, opponent=opponent)
    return play.model_copy(update=armed.purpose() | {"armed": armed.number, "touched": armed.number})


def from_roll(roll: Roll) -> PendingRoll:
    same = ("game", "check", "params", "inherited", "player", "opponent", "plain", "bowl", "answers", "photos", "notes")
    play = PendingRoll(
        **{name: getattr(roll, name) for name in (*same, "earlier_bowls", *PURPOSE)},
        roll=roll.id,
        kept=len(roll.answers),
    )
    for die in roll.dice:
        if die.answer < play.kept:
            play.dice.append(die)
        else:
            (play.early if die.side == "b" else play.gathered).append(Landed(**dict(die)))
    return play


def unanswered(play: PendingRoll) -> list[RolledDie]:
    """The dice that are not yet part of a whole answer, each with its side."""
    need, index = run(play).needs, len(play.answers)
    piles = ((need.side if need else "a", play.gathered), ("b", play.early))
    return [die.but(side=side, answer=index).plainly() for side, pile in piles for die in pile]


def run(play: PendingRoll) -> Resolution:
    return resolved(play.game, play.check, play.params, play.answers)


@cached(
    LRUCache(RESOLVED_DICE_KEPT, getsizeof=lambda result: 10 + len(result.dice) + len(result.answers)),
    key=lambda game, check, params, answers=(): (
        find_check(game, check).rules,
        game,
        check,
        to_json([params, answers]),
    ),
    lock=Lock(),
)
def resolved(game: str, check: str, params: Mapping[str, Any], answers: Sequence[Any] = ()) -> Resolution:
    """A check is a pure function of these, so it is run once for them. The result is shared: do not change it."""
    return resolve(game, check, params, answers)


def awaited_throw(play: PendingRoll) -> Throw | None:
    need = run(play).needs
    return need if isinstance(need, Throw) else None


def waiting(state: TableState) -> list[PendingRoll]:
    """The rolls in progress and those that the armed checks would begin, foremost first."""
    busy = {play.armed for play in state.plays}
    ready = [from_armed(state, armed) for armed in state.armed if armed.number not in busy]
    plays = [*state.plays, *(play for play in ready if run(play).needs)]
    plays.sort(key=lambda play: (state.insists(play), play.touched), reverse=True)
    if any(armed.request is not None or armed.secret for armed in state.armed):
        plays.sort(key=partial(_precedence, state))
    return plays


def _precedence(state: TableState, play: PendingRoll) -> tuple[int, ...]:
    """The game master's secret roll, lest another take its dice; then what is begun; then requests, in order."""
    armed = state.armed_for(play)
    if play.secret and play.player is None and (play.begun or (armed and armed.fresh)):
        return (0, not play.begun)
    if play.begun and not play.plain:
        return (1,)
    return (2, armed.asked_at, *armed.places) if armed and armed.request is not None else (3,)


def foremost(state: TableState) -> PendingRoll:
    """The roll that the table's screen shows. `turns` says where each player's dice go."""
    return next(iter(waiting(state)), None) or plain_play(None)


def sure(dice: Iterable[Landed]) -> list[Landed]:
    return [die for die in dice if die.question is None]


def entries(dice: Iterable[Landed]) -> list[Any]:
    return [die.entry for die in dice]


def lacking(need: Throw, dice: Sequence[Landed]) -> tuple[Dice, ...] | None:
    """What is still to come after these dice, or None if they cannot be part of this throw."""
    try:
        return need.lacking(entries(dice)) if dice else tuple(group for group in need.dice if group.count)
    except RuleError:
        return None


def add(pile: list[Landed], dice: Sequence[Landed], need: Throw) -> None:
    """Put dice with those gathered. One that was in doubt has been thrown again if there is no room for both."""
    room = len(pile) if need.count is None else need.count
    doubtful = [die for die in pile if die.question is not None]
    thrown_kinds = {die.kind for die in dice}
    doubtful.sort(key=lambda die: (die.kind not in thrown_kinds, die.doubt == "unclear"))
    for die in doubtful[: max(0, len(pile) + len(dice) - room)]:
        pile.remove(die)
    pile.extend(dice)


def keep_photos(play: PendingRoll, photos: Iterable[Photo]) -> None:
    play.photos += [photo for photo in photos if photo not in play.photos]


def bowls(holder: PendingRoll | Roll) -> list[RolledBowl]:
    """Those that are recorded, oldest first."""
    return [*holder.earlier_bowls, holder.bowl] if holder.bowl else []


def keep_bowls(play: PendingRoll, kept: Sequence[RolledBowl]) -> None:
    play.earlier_bowls, play.bowl = tuple(kept[:-1]), kept[-1] if kept else None


def fill(play: PendingRoll) -> Resolution:
    """Hand the check every whole answer that has been gathered. Raises RuleError if the dice cannot be one."""
    while need := (result := run(play)).needs:
        if need.side == "b" and isinstance(need, Throw) and not play.gathered:
            play.gathered, play.early = play.early, []
        if play.spare and spares.use(play, result):
            continue
        if not isinstance(need, Throw) or not play.gathered or len(sure(play.gathered)) < len(play.gathered):
            break
        if need.lacking(entries(play.gathered)):
            break
        _lock(play, need)
    if play.plain and play.params == ANY and has_extra_tens([die.kind for die in play.dice]):
        play.check, play.params = "extra-tens", {}  # which takes the same throw, and then asks what it means
        return run(play)
    return result


def _lock(play: PendingRoll, need: Throw) -> None:
    dice = list(play.gathered)
    if need.ordered:
        dice.sort(key=lambda die: (die.throw, die.box[0] if die.box else 0))
    if any(die.role for die in dice):
        dice = spares.in_order(run(play), need, dice)
    # A number is enough where it cannot be taken for another kind or colour.
    kinds = need.kinds or {"d6", *(die.kind for die in dice)}
    short = len(kinds) == 1 and not need.by_colour
    answer = [die.value if short and die.typed is None else die.entry for die in dice]
    resolved(play.game, play.check, play.params, [*play.answers, answer])  # if it is refused, the roll is unharmed
    play.gathered = []
    for die, taken in zip(dice, need.accept(answer), strict=True):
        placed = die.but(kind=taken.kind, value=taken.value, side=need.side, answer=len(play.answers))
        play.dice.append(placed.plainly())
    play.answers.append(answer)


def unlock(play: PendingRoll) -> list[Landed]:
    """Take back the last answer, and return its dice."""
    answer = play.answers.pop()
    index = len(play.answers)
    dice = [die for die in play.dice if die.answer == index]
    play.dice = [die for die in play.dice if die.answer < index]
    keep_bowls(play, [each for each in bowls(play) if each.answer < index])
    return [
        Landed(**dict(die), typed=None if die.photo else entry)
        for die, entry in zip(dice, answer if dice else (), strict=True)
    ]
