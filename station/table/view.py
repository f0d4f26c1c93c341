"""The table as screens and other tools see it: what it awaits, what it asks, and who sits at it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field

from station import games
from station.table import boards, counter_view, offers, plays, questions, rolls, undoing
from station.table.awaiting import missing_dice
from station.table.boards import Board, RequestView
from station.table.counter_view import ChangeOfferView, CounterView
from station.table.names import named
from station.table.offers import OfferButton
from station.table.options import OpenQuestion, Option
from station.table.public_view import SECRET_ROLL
from station.table.records import BowlDraft, Box, Frozen, Photo, Roll, RolledBowl, RolledDie, Side
from station.table.state import Carried, Correction, Discarded, Held, Landed, PendingRoll, Player, TableState
from station.table.turns import Turn, Turns

Json = dict[str, Any]


class Button(Frozen):
    label: str
    command: Json = Field(description="Send it as it is.")


class Waiting(Frozen):
    key: str = Field(description="An `answer` that gives it as `to` goes to this roll or is refused.")
    player: str | None
    opponent: str | None
    game: str
    check: str
    title: str
    label: str | None = None
    request: str | int | None = None
    creature: str | None = None
    secret: bool = False
    params: Json
    understood: str | None = Field(description="A dice notation, said back in words.")
    needs: Json = Field(description="The whole throw, choice or bowl, as `/api/resolve` gives it.")
    missing: list[Json] = Field(description="The kind, colour and count of the dice still to come.")
    prompt: str
    dice: list[RolledDie]
    photos: list[Photo]
    bowl: RolledBowl | None
    earlier_bowls: tuple[RolledBowl, ...] = ()
    roll: int | None = Field(description="The roll that was reopened, if it is one.")
    begun: bool
    odds: Json | None
    options: list[Button]


class TurnView(Frozen, title="Turn"):
    """Where one player's next dice go."""

    player: str | None = Field(description="Null for dice that are nobody's in particular.")
    key: str = Field(description="For an `answer`'s `to`.")
    awaiting: int | None = Field(description="Its place in `awaiting`; null for a plain roll.")
    side: Side
    yours: bool = Field(description="False while the roll waits for its other side.")
    prompt: str
    needs: Json | None = Field(description="Null for a plain roll, and once an early side has thrown all its dice.")
    missing: list[Json]
    options: list[Button]


class Recoverable(Button):
    """Something that was undone, cancelled, replaced or deleted. Its command brings it back."""

    id: int
    player: str | None
    recent: bool = Field(description="The last throw or command dropped it.")


class Undoable(Button):
    """What the next undo takes back. Its command is refused once that has changed."""

    players: list[str] = Field(description="Whose it is; empty if nobody's.")


class QuestionView(Frozen, title="Question"):
    id: int
    type: str = Field(description="die, unexplained, moved, owner, sides, misfit, claim, contact, bowl-sides or bowl.")
    text: str
    player: str | None
    reason: str | None
    photo: Photo | None
    box: Box | None = Field(description="The part of the photo to enlarge.")
    point: tuple[float, float] | None = Field(description="Where two spheres touch.")
    sphere: Json | None = Field(description="The centre and radius of the sphere that is asked about.")
    dice: list[RolledDie] = Field(description="Dice that are held until it is answered.")
    options: list[Button] = Field(description="The likeliest replies.")
    more: list[Button]
    draft: BowlDraft | None = Field(default=None, description="For every question about the bowl.")
    secret: bool = Field(default=False, description="Only the game master is shown it.")


class TableView(Frozen):
    prompt: str = Field(description="What the station awaits, as a sentence.")
    needs: Json | None = Field(description="The foremost roll's need; null with no check running.")
    awaiting: list[Waiting] = Field(description="Foremost first.")
    turns: list[TurnView] = Field(default=[], description="One for each player, and then one for nobody in particular.")
    questions: list[QuestionView]
    claiming: str | None = Field(description="The next throw claims its colours for this player.")
    claims_waiting: list[str] = Field(default=[], description="The players who claim theirs after that.")
    undoable: Undoable | None = None
    recoverable: list[Recoverable] = Field(default=[], description="Newest first.")
    notices: list[str] = Field(description="About the last thing that happened.")
    last: Roll | None = Field(description="The newest roll that has not been undone.")
    last_id: int | None
    offers: list[OfferButton] = Field(description="What the last roll's game offers on that result.")
    players: list[Player]
    carried: Carried = Field(description="The carried values of rolls that are nobody's.")
    counters: list[CounterView] = Field(default=[], description="Every player's, and then the table's.")
    change_offers: list[ChangeOfferView] = Field(default=[], description="What recent rolls offer to do to them.")
    requests: list[RequestView] = Field(default=[], description="The open ones, oldest first.")
    boards: list[Board] = Field(default=[], description="Of the newest requests for more than one roll.")
    secret_dice_in_view: bool = Field(default=False, description="While they are, only the game master gets pictures.")


def view(state: TableState, last: Roll | None, odds: Callable[[PendingRoll], Json | None]) -> TableView:
    turns = Turns(state)
    awaiting = [_waiting(play, None if _is_pool(state, play) else odds(play)) for play in turns.waiting]
    asked = [_question(question) for question in questions.open_questions(state)]
    if state.claiming and not any(held.reason == "claim" for held in state.held):
        prompt = f"{state.claiming}, throw your dice to claim their colour"
    elif asked and (state.held or any(play.open_bowl for play in state.plays)):
        prompt = "Answer the question, or throw again"
    else:
        prompt = awaiting[0].prompt if awaiting else "Throw any dice"
    if last and last.lacks_odds:
        last = last.model_copy(update={"odds": odds(plays.from_roll(last))})
    return TableView(
        prompt=prompt,
        needs=awaiting[0].needs if awaiting else None,
        awaiting=awaiting,
        turns=[*_players_turns(state, turns), _turn(turns, None)],
        questions=asked,
        claiming=state.claiming,
        claims_waiting=state.claimants[bool(state.claiming) :],
        undoable=_undoable(state, last),
        recoverable=[_recoverable(state, item) for item in reversed(state.discarded)],
        notices=state.notices,
        last=last and state.names.shown(last),
        last_id=last.id if last else None,
        offers=offers.buttons(state.names.on(last), bool(state.players)) if last else [],
        players=state.players,
        carried=state.carried,
        counters=counter_view.counters(state),
        change_offers=counter_view.change_offers(state),
        requests=boards.listed(state),
        boards=boards.boards(state),
        secret_dice_in_view=state.has_secret_dice_lying,
    )


def _is_pool(state: TableState, play: PendingRoll) -> bool:
    armed = state.armed_for(play) if play.creature else None
    return armed is not None and len(armed.places) > 1


def _waiting(play: PendingRoll, odds: Json | None) -> Waiting:
    result = plays.run(play)
    need = result.needs
    assert need is not None
    return Waiting(
        key=play.key,
        player=play.player,
        opponent=play.opponent,
        game=play.game,
        check=play.check,
        title=rolls.title(play, result),
        **{name: getattr(play, name) for name in plays.PURPOSE},
        params=result.params,
        understood=_understood(play),
        needs=_needs(play, need),
        missing=[group.to_json() for group in missing_dice(play.gathered, need)],
        prompt=_prompt(play, need, play.gathered),
        dice=[*play.dice, *plays.unanswered(play)],
        photos=play.photos,
        bowl=play.bowl,
        earlier_bowls=play.earlier_bowls,
        roll=play.roll,
        begun=play.begun,
        odds=odds,
        options=_options(play, need, play.player),
    )


def _players_turns(state: TableState, turns: Turns) -> Iterator[TurnView]:
    """One turn serves all the players who are like anyone, unless it has their name in it."""
    shared = None
    for player in state.players:
        alike = turns.is_like_anyone(player)
        turn = shared.model_copy(update={"player": player.name}) if alike and shared else _turn(turns, player.name)
        if alike and not shared and not turn.options and player.name not in f"{turn.prompt} {turn.needs}":
            shared = turn
        yield turn


def _turn(turns: Turns, player: str | None) -> TurnView:
    turn = turns.first(player)
    play, need, place = turn.play, turn.need, _place(turns, turn)
    missing = missing_dice(turn.pile, need)
    done = turn.early and not missing
    now = Turn(play, "a") if done else turn
    return TurnView(
        player=player,
        key=play.key,
        awaiting=place,
        side=turn.side,
        yours=not done and not (turn.side == "b" and player is not None and player == play.player),
        prompt=_prompt(play, now.need, now.pile, None if done or player == play.player else player),
        needs=None if done or (play.plain and not play.begun) else _needs(play, need),
        missing=[group.to_json() for group in missing],
        options=_options(play, need, player or play.player),
    )


def _place(turns: Turns, turn: Turn) -> int | None:
    """Anyone's check is listed once, whoever is to throw for it."""
    places = [at for at, play in enumerate(turns.waiting) if play.key == turn.play.key]
    own = [at for at in places if turns.waiting[at].player == turn.play.player]
    return next(iter(own if turn.play.plain else own or places), None)


def _prompt(play: PendingRoll, need: games.Need, pile: Sequence[Landed], second_side: str | None = None) -> str:
    """`second_side` is who would be side b, if the roll does not say yet."""
    prompt = need.prompt()
    if play.label and play.game == "dice" and not play.answers and isinstance(need, games.Throw):
        prompt = replace(need, purpose="").prompt()  # the label says what it is for, and `understood` has the sums
    if pile:
        more = " and ".join(group.describe(more=bool(plays.sure(pile))) for group in missing_dice(pile, need))
        prompt = more[:1].upper() + more[1:] if more else "Answer the question"
    second_side = second_side if need.side == "b" else None
    sided = not isinstance(need, games.Bowl) and (need.side == "b" or (isinstance(need, games.Throw) and need.then))
    who = (play.creature or play.player) if play.label or play.request is not None else None
    if sided:
        who = _named(f"Side {need.side.upper()}", play, second_side)
    label = play.label and (play.label if play.label[-1] in ".!?" else f"{play.label}.")
    if play.secret and play.label == SECRET_ROLL and play.params == plays.ANY and not pile:  # the public's stand-in
        return f"{who}: {label} Throw what you were told to" if play.player else "The game master is rolling in secret"
    return " ".join(filter(None, [who and f"{who}:", label, _named(prompt, play, second_side)]))


def _named(text: str, play: PendingRoll, second_side: str | None = None) -> str:
    return text if play.game == "dice" else named(text, play.player, play.opponent or second_side)


def _needs(play: PendingRoll, need: games.Need) -> Json:
    return need.to_json() | {"prompt": _named(need.prompt(), play)}


def _options(play: PendingRoll, need: games.Need, player: str | None) -> list[Button]:
    if not isinstance(need, games.Choice):
        return []
    command = {"type": "answer", "to": play.key} | ({"player": player} if player else {})
    labels = need.to_json()["labels"]
    return [
        Button(label=_named(label, play), command=command | {"answer": option})
        for option, label in zip(need.options, labels, strict=True)
    ]


def _undoable(state: TableState, last: Roll | None) -> Undoable | None:
    target = undoing.newest(state, last and state.names.on(last))
    if target is None:
        return None
    if isinstance(target, Correction):
        what, names = (
            f"change to roll {target.roll}",
            [each.name for each in state.players if each.id in target.players],
        )
    elif isinstance(target, Held):
        what, names = "unanswered throw", list(filter(None, [target.player]))
    elif isinstance(target, PendingRoll):
        what, names = "last throw", list(filter(None, [undoing.last_to_act(target)]))
    else:
        what, names = f"roll {target.id}", list(filter(None, [target.player, target.opponent]))
    command = {"type": "undo", "scope": "table", "only": undoing.key_of(target)}
    return Undoable(label=f"{names[0]}'s {what}" if names else f"The {what}", players=names, command=command)


def _recoverable(state: TableState, item: Discarded) -> Recoverable:
    return Recoverable(
        id=item.id,
        label=f"{item.player}'s {item.what}" if item.player else f"The {item.what}",
        player=item.player,
        recent=item.id > state.changed_from,
        command={"type": "restore", "item": item.id},
    )


def _understood(play: PendingRoll) -> str | None:
    first = plays.resolved(play.game, play.check, play.params).needs if play.game == "dice" and not play.plain else None
    return (first.purpose or None) if isinstance(first, games.Throw) else None


def _plainly(dice: Sequence[Landed]) -> list[RolledDie]:
    return [die.plainly() for die in dice]


def _question(question: OpenQuestion) -> QuestionView:
    def buttons(options: Sequence[Option]) -> list[Button]:
        return [
            Button(label=option.label, command={"type": "reply", "question": question.id, "reply": option.reply})
            for option in options
        ]

    shown = {"options": buttons(question.options), "more": buttons(question.more), "dice": _plainly(question.dice)}
    return QuestionView.model_validate(vars(question) | shown)
