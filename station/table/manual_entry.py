"""Starting a check, and answers that a person types."""

from typing import Any

from station.games import Bowl, Die, Throw, throw
from station.table import bowl, cancelling, commands, discards, players, plays, rolls
from station.table.names import named
from station.table.refusal import UNTIMELY, Refusal
from station.table.state import Armed, Landed, PendingRoll
from station.table.transaction import Transaction
from station.table.turns import Turn, Turns


def start(tx: Transaction, command: commands.Start) -> None:
    state = tx.state
    player, opponent = players.seated_name(state, command.player), players.seated_name(state, command.opponent)
    if player and player == opponent:
        raise Refusal(f"{player} cannot be both sides; leave the opponent out")
    play = plays.new_play(state, command.game, command.check, command.params or {}, player, opponent=opponent)
    play.label, play.secret = command.label, command.secret
    needs = plays.run(play).needs
    cancelling.make_way(tx, player, command.scope)
    if needs is None:
        rolls.settle(tx, play)
        return
    same = ("game", "check", "params", "inherited", "player", "opponent", "label", "secret")
    state.armed.append(Armed(number=state.number(), **{name: getattr(play, name) for name in same}))


def answer(tx: Transaction, command: commands.Answer) -> None:
    state = tx.state
    player = players.seated_name(state, command.player)
    turns = Turns(state)
    turn = turns.with_key(player, command.to) if command.to else turns.taking(player, command.answer)
    play, need = turn.play, plays.run(turn.play).needs
    # Typing answers the questions about this roll's dice. Those of nobody in particular are the foremost roll's.
    about = (play.player, None) if play.key == turns.first(None).play.key else (play.player,)
    answered = [held for held in state.held if not held.lasts and held.player in about]
    if isinstance(need, Throw):
        play = _type_dice(tx, turn, need, command, player)
    elif isinstance(need, Bowl):
        given = bowl.typed(play, need, command.answer, len(play.answers))
        plays.keep_bowls(play, [*plays.bowls(play), given])
        play.answers, play.open_bowl = [*play.answers, command.answer], None
    elif need is not None:
        play.answers.append(need.accept(command.answer))
    if command.secret and play.roll and not play.secret:
        raise Refusal(f"roll {play.roll} is public already, so it cannot be finished in secret", UNTIMELY)
    play.secret |= command.secret
    discards.drop_held(state, answered)
    rolls.settle(tx, play)


def _type_dice(tx: Transaction, turn: Turn, need: Throw, command: commands.Answer, player: str | None) -> PendingRoll:
    play, given = turn.play, command.answer
    if not isinstance(given, list) or not given:
        need.accept(given)  # which says what is wrong with it
    side = command.side or turn.side
    pile = play.gathered
    if side != need.side:
        if side == "a" or need.then is None:
            problem = f"it is side {need.side.upper()}'s turn: {need.prompt()}"
            raise Refusal(named(problem, play.player, play.opponent), UNTIMELY)
        need, pile = need.then, play.early
    if side == "b" and play.opponent is None and player != play.player:
        play.opponent = player
    elif side == "a" and play.player is None and player != play.opponent and play.begun and not play.answers:
        play.player = player

    good = plays.sure(pile)
    if need.count is None and len(given) > len(pile) - len(good):  # more than an unsure plain throw lacks
        play = plays.plain_play(player) if pile else play
        pile, good = play.gathered, []
    elif len(given) == need.count and not command.part:  # a whole throw, in place of any part of one
        if good:
            discards.keep(
                tx.state, "dice that were typed over", player, roll=play.roll, plays=[play.model_copy(deep=True)]
            )
        pile.clear()
        good = []
    if need.count is not None and not command.part and len(good) + len(given) != need.count:
        if not good:
            need.accept(given)
        raise Refusal(f"too {'few' if len(good) + len(given) < need.count else 'many'} dice. {_prompt(need, good)}")

    number = tx.state.number()
    dice = [
        Landed(kind=die.kind, value=die.value, colour=_colour(entry), side=side, throw=number, typed=entry)
        for die, entry in zip(_identify(need, plays.entries(good), given), given, strict=True)
    ]
    plays.add(pile, dice, need)
    return play


def _prompt(need: Throw, good: list[Landed]) -> str:
    return need.prompt(plays.entries(good)) if need.lacking(plays.entries(good)) else "That side has thrown"


def _identify(need: Throw, before: list[Any], given: list[Any]) -> list[Die]:
    """The kind and value that each typed die has in this throw."""
    missing = need.lacking([*before, *given])
    if not missing:
        return list(need.accept([*before, *given])[len(before) :])
    stand_ins = [
        {"value": 10 if group.kind == "d%" else 1, "kind": group.kind, "colour": group.colour}
        for group in missing
        for _ in range(group.count)
    ]
    kinds = [die.kind for die in need.accept([*before, *given, *stand_ins])[len(before) :]]
    return [throw(1, kind).accept([entry])[0] for kind, entry in zip(kinds, given, strict=False)]


def _colour(entry: Any) -> str | None:
    colour = entry.get("colour", entry.get("color")) if isinstance(entry, dict) else None
    return colour.strip().lower() or None if colour else None
