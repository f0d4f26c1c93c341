"""Starting a check, taking up one that a result offers, saying who is next, and cancelling."""

from collections.abc import Sequence

from station.games import Offer, find_check, words
from station.table import commands
from station.table.characters import presets, seats
from station.table.counters import effects, log
from station.table.model.audience import Audience
from station.table.model.characters import Precedence
from station.table.model.transaction import Transaction
from station.table.model.wanted import Held, Play, Wanted
from station.table.records import Roll
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal
from station.table.rolls import plays, recording
from station.table.wanted import queue, requests
from station.table.wanted.turns import turns_at

TITLES_LISTED = 3

Running = Wanted | Play | Held


def start(tx: Transaction, command: commands.Start) -> None:
    command = presets.spelled_out(tx, command)
    state, by, against = tx.state, seats.seat(tx, command.player), seats.seat(tx, command.opponent)
    if by and by == against:
        raise Refusal(f"{state.name(by)} cannot be both sides; leave the opponent out")
    play = plays.new(state.sheet, command.game or "", command.check or "", command.params or {}, by, against)
    play = play.but(label=command.label, audience=Audience.of(command.secret), throws_left=(command.throws or 1) - 1)
    tx.describe(f"start of “{plays.title(play)}”", by)
    seats.show(tx, play.audience, by, against)
    _make_way(tx, by, command.scope)
    queue.stop_keeping(tx, play.audience, by)
    _come_back(tx, by)
    if plays.run(play).needs is None:
        queue.settle(tx, play)
        return
    if by and not play.secret:
        for holder, operations in effects.of_start(find_check(play.game, play.check), play).items():
            log.edit(tx, holder, operations)
    tx.put(Wanted(**play.purpose(), id=tx.number(), repeats=True))


def _make_way(tx: Transaction, by: int | None, scope: str | None) -> None:
    """A player's own start leaves what is due, and a roll that has another player's dice."""
    going = [each for each in _in_scope(tx, by, scope) if isinstance(each, Held) or each.request is None]
    if scope == "own":
        going = [
            each for each in going if isinstance(each, Held) or not (each.follows or _has_the_opponents_dice(each))
        ]
    else:
        _end_claims(tx, by, scope)
    if all(isinstance(each, Wanted) and each.repeats and each.by == by and not each.secret for each in going):
        tx.remove(*going)
        return
    drop(tx, going)
    if any(isinstance(each, Held) or (isinstance(each, Play) and not each.roll) for each in going):
        tx.say("Dice in progress were dropped for the new check. They can be put back.")


def _come_back(tx: Transaction, character_id: int | None) -> None:
    if character := tx.state.character(character_id):
        tx.put(character.but(away=False))


def offers_of(roll: Roll) -> list[Offer]:
    """A secret roll's follow-up is among them, since it waits for a tap."""
    outcome = result.outcome if (result := plays.result_of(roll)) else None
    return [*([outcome.then] if outcome.then and roll.secret else []), *outcome.offers] if outcome else []


def follow_up(tx: Transaction, command: commands.FollowUp) -> None:
    roll, state = tx.roll(command.roll), tx.state
    offer = next((each for each in offers_of(roll) if each.label == command.offer), None)
    if offer is None:
        raise Refusal(f"roll {roll.id} has no offer {command.offer!r}", UNKNOWN)
    everyone: list[int | None] = [player.id for player in state.players if player.present]
    meant = {"everyone": everyone, "another": [], "b": [roll.opponent_id]}.get(offer.who, [roll.by])
    named = [seats.id_of(tx, name) for name in (*command.players, *filter(None, [command.player]))]
    asked = {
        each.by for each in state.wanted.values() if (each.follows, each.check) == (roll.id, offer.check) and each.owed
    }
    tx.describe(f"call for “{offer.label}”", roll.by)
    for by in dict.fromkeys(named or meant or [None]):
        if by not in asked:  # a second tap does not ask twice
            wanted = queue.follow_up(tx, roll, offer, by)
            if plays.run(play := Play(**wanted.purpose())).needs is None:
                tx.remove(wanted)
                queue.settle(tx, play)


def throw_next(tx: Transaction, command: commands.Seat) -> None:
    character = seats.seat(tx, command.player) or 0
    _come_back(tx, character)
    turns = turns_at(tx.state)
    if turns.first(None).play.secret and not turns.first(character).play.secret:
        raise Refusal("a secret roll comes first; wait until it has been made", UNTIMELY)
    tx.describe("“I'm next”", character)
    known = tx.state.precedence.get(character) or Precedence(id=character)
    if not known.next_at or any(each.next_at > known.next_at for each in tx.state.precedence.values()):
        tx.put(known.but(next_at=tx.number()))


def set_advantage(tx: Transaction, command: commands.SetAdvantage) -> None:
    character = seats.find(tx, command.player)
    tx.describe(f"setting of {command.advantage or 'no advantage'}", character.id)
    tx.put(character.but(advantage=command.advantage))


def cancel(tx: Transaction, command: commands.Cancel) -> None:
    if command.request is not None:
        requests.close(tx, requests.require(tx, command.request))
        return
    by = seats.id_of(tx, command.player)
    tx.describe("tap on Cancel", by)
    drop(tx, _in_scope(tx, by, command.scope))
    queue.stop_keeping(tx, tx.actor, by)
    _end_claims(tx, by, command.scope)


def drop(tx: Transaction, going: Sequence[Running]) -> None:
    reopened = [each for each in going if isinstance(each, Play) and each.roll]
    for play in reopened:
        _leave_reopened(tx, play)
    if rest := [each for each in going if each not in reopened]:
        owners = {each.by for each in rest}
        tx.drop(_what(rest), owners.pop() if len(owners) == 1 else None, *rest)


def _in_scope(tx: Transaction, by: int | None, scope: str | None) -> list[Running]:
    """With no scope: everything, or one player's and whatever is nobody's. Requests stay, and so do others' secrets."""
    state, everything = tx.state, by is None and scope is None

    def goes(each: Running) -> bool:
        # Dice whose owner is not known may be anybody's, and a question of sides is about the foremost roll.
        if isinstance(each, Held) and each.reason in ("owner", "back"):
            return everything
        whose = turns_at(state).first(None).play.by if isinstance(each, Held) and each.reason == "sides" else each.by
        return whose == by if scope == "own" else by is None or whose in (by, None)

    wanted = [each for each in state.wanted.values() if each.request is None and each.owed]
    running: list[Running] = [*wanted, *state.plays.values(), *state.held.values()]
    return [each for each in running if tx.sees(each) and goes(each)]


def _end_claims(tx: Transaction, by: int | None, scope: str | None) -> None:
    for claimant in tx.state.claimants:
        if claimant.id == by or (by is None and scope is None):
            tx.put(claimant.but(claiming=0))


def _has_the_opponents_dice(play: Wanted | Play) -> bool:
    return isinstance(play, Play) and bool(play.against) and any(die.side == "b" for die in play.all_dice)


def _leave_reopened(tx: Transaction, play: Play) -> None:
    """A check that was put on a roll is taken off again. A correction stands, since it says what the dice showed."""
    roll = tx.roll(play.roll)
    before = next((each for each in tx.earlier(roll) if each.status == "resolved"), None)
    with tx.losing(f"reopened roll {roll.id}", roll.by):
        tx.remove(play)
        if before and (before.game, before.check, before.params) != (roll.game, roll.check, roll.params):
            queue.follow(tx, recording.reinstate(tx, roll, before, "reverted"), roll)
            tx.say(f"Roll {roll.id} is back as it was.")
        else:
            tx.say(f"Roll {roll.id} is left unfinished. It can be resumed, or put back as it was.")


def _what(going: Sequence[Running]) -> str:
    begun = [each for each in going if isinstance(each, Play)]
    checks = [each for each in going if isinstance(each, Wanted) or (isinstance(each, Play) and not each.plain)]
    titles = list(dict.fromkeys(f"“{plays.title(each)}”" for each in checks))
    if not titles:
        return "dice in progress" if begun else "unanswered throw"
    more = [f"{len(titles) - TITLES_LISTED} more"] if len(titles) > TITLES_LISTED else []
    listed = f"{'checks' if titles[1:] else 'check'} {words.listed([*titles[:TITLES_LISTED], *more])}"
    return f"{listed}, with dice in progress" if begun else listed
