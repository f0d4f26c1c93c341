"""The table as screens and other tools see it: what it awaits, what it asks, and who sits at it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic import Field

from station.games import Offer
from station.table.answers import questions
from station.table.answers.options import OpenQuestion, Option
from station.table.model import names
from station.table.model.audience import Audience
from station.table.model.caching import by_identity
from station.table.model.characters import Character, DiceSet, Presets
from station.table.model.state import TableSnapshot, TableState
from station.table.model.steps import Step
from station.table.model.wanted import Play
from station.table.records import BowlDraft, Box, Frozen, Photo, Roll, RolledDie
from station.table.rolls import plays
from station.table.steps import undoing
from station.table.wanted import starting
from station.table.wanted.turns import turns_at
from station.views import awaiting, boards, counters
from station.views.awaiting import Button, Json, TurnView, Waiting
from station.views.boards import Board, RequestView
from station.views.counters import ChangeOfferView, CounterView


class PresetView(Frozen, title="Preset"):
    name: str
    game: str
    check: str
    params: Json
    opponent: str | None
    throws: int


class PlayerView(Frozen, title="Player"):
    id: int = Field(description="It stays through a rename, and is never reused.")
    name: str
    former_names: tuple[str, ...]
    away: bool
    advantage: str | None = Field(description="Or `disadvantage`, if it is set for their next roll.")
    colours: tuple[DiceSet, ...]
    presets: list[PresetView]


class CreatureView(Frozen, title="Creature"):
    id: int
    name: str
    away: bool
    secret: bool


class OfferButton(Button):
    who: str = Field(
        description="Whose roll it is: a, b or everyone. For `anyone` the command's `player` may be changed, "
        "and for `another` its `players` may be given."
    )


class Recoverable(Button):
    """Something that was undone, cancelled, replaced or deleted. Its command brings it back."""

    id: int
    player: str | None
    time: str
    recent: bool = Field(description="The last throw or command dropped it.")


class Undoable(Button):
    """The step that the next undo takes back. Its command is refused once that has changed."""

    players: list[str] = Field(description="Whose it is; empty if nobody's.")
    rolls: list[int] = Field(description="Those that it made or changed.")
    time: str


class QuestionView(Frozen, title="Question"):
    id: int
    type: str = Field(
        description="die, unexplained, moved, back, owner, sides, misfit, claim, contact, bowl-sides or bowl."
    )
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
    awaiting: list[Waiting] = Field(description="Foremost first.")
    next: str | None = Field(
        default=None, description="Who gets the next dice whose colour does not say whose they are."
    )
    turns: list[TurnView] = Field(default=[], description="One for each player, and then one for nobody in particular.")
    creature_turn: TurnView | None = Field(default=None, description="Where the game master's own dice go.")
    questions: list[QuestionView]
    claiming: str | None = Field(description="The next throw claims its colours for this player.")
    claims_waiting: list[str] = Field(default=[], description="The players who claim theirs after that.")
    undoable: Undoable | None = None
    recoverable: list[Recoverable] = Field(default=[], description="Newest first.")
    notices: list[str] = Field(description="About the last thing that happened.")
    last: Roll | None = Field(description="The newest roll that has not been undone.")
    keeping: int | None = Field(default=None, description="The roll whose dice can be picked up and thrown again.")
    offers: list[OfferButton] = Field(description="What the last roll's game offers on that result.")
    players: list[PlayerView]
    creatures: list[CreatureView] = Field(default=[], description="Those on a board, or added by hand.")
    counters: list[CounterView] = Field(default=[], description="Every character's, and then the table's.")
    change_offers: list[ChangeOfferView] = Field(default=[], description="What recent rolls offer to do to them.")
    requests: list[RequestView] = Field(default=[], description="The open ones, oldest first.")
    boards: list[Board] = Field(default=[], description="Of the newest requests for more than one roll.")
    secret_dice_in_view: bool = Field(default=False, description="While they are, only the game master gets pictures.")


def view(table: TableSnapshot, odds: Callable[[Play], Json | None], whole: TableState | None = None) -> TableView:
    """`whole` is given if the table is only what the public may see of it."""
    state, last, turns = table.state, table.last, turns_at(table.state)
    waiting = [
        awaiting.waiting(state, play, None if play.shared or play.rethrow else odds(play)) for play in turns.waiting
    ]
    asked = [_question(state, question) for question in questions.open_questions(state)]
    each_turn, claiming, creatures = awaiting.turn_views(state), state.claiming, turns.of_creatures
    first = next(iter(turns.untold), None)
    if claiming and not any(held.reason == "claim" for held in state.held.values()):
        prompt = f"{claiming.name}, throw your dice to claim their colour"
    elif asked and (state.held or any(play.open_bowl for play in state.plays.values())):
        prompt = "Answer the question, or throw again"
    else:
        prompt = each_turn[-1].prompt
    if last and last.lacks_odds:
        last = last.but(odds=odds(plays.from_roll(last)))
    newest = undoing.newest(undoing.done(state, Audience.GAME_MASTER), last)
    return TableView.model_construct(
        prompt=prompt,
        awaiting=waiting,
        next=turns.name_of(first) if first else None,
        turns=each_turn,
        creature_turn=creatures and awaiting.turn_view(state, turns, creatures, state.name(creatures.thrower)),
        questions=asked,
        claiming=claiming and claiming.name,
        claims_waiting=[each.name for each in state.claimants if each is not claiming],
        undoable=newest and _undoable(state, newest),
        recoverable=[_recoverable(step, state.names, step.at > state.changed_from) for step in undoing.undone(state)],
        notices=[notice.text for notice in state.notices],
        last=last and names.shown(state, last),
        keeping=state.keeping.roll if state.keeping else None,
        offers=[_offer(state, last, offer) for offer in starting.offers_of(last)] if last else [],
        players=[_player(each, state.presets.get(each.id), state.names) for each in state.players],
        creatures=[_creature(each) for each in boards.creatures_in_play(state)],
        counters=counters.counters(state),
        change_offers=counters.change_offers(state),
        requests=boards.listed(state),
        boards=boards.shown(state, whole or state),
        secret_dice_in_view=state.secret_dice_in_view,
    )


@by_identity(256)
def _player(player: Character, presets: Presets | None, called: Mapping[int, str]) -> PlayerView:
    saved = [
        PresetView(**dict(each), opponent=called.get(each.against or -1)) for each in (presets.saved if presets else ())
    ]
    return PlayerView(**dict(player), presets=saved)


@by_identity(256)
def _creature(creature: Character) -> CreatureView:
    return CreatureView(**dict(creature), secret=creature.secret)


def _offer(state: TableState, roll: Roll, offer: Offer) -> OfferButton:
    """A player's own check is started, and repeats. Any other is wanted once, lest it take later throws."""
    command: Json = {"type": "follow-up", "roll": roll.id, "offer": offer.label}
    if offer.who not in ("another", "everyone") and not (roll.secret or roll.creature):
        player = state.name(roll.opponent_id if offer.who == "b" else roll.by)
        command = {
            "type": "start",
            "player": player,
            "game": roll.game,
            "check": offer.check,
            "params": dict(offer.params),
        }
    return OfferButton(label=offer.label, command=command, who=offer.who)


def _label(step: Step, called: Mapping[int, str]) -> str:
    whose = called.get(step.whose[0]) if step.whose else None
    if whose:
        return f"{whose}'s {step.what}"
    return f"R{step.what[1:]}" if step.what.startswith(("roll ", "rolls ")) else f"The {step.what}"


def _undoable(state: TableState, step: Step) -> Undoable:
    return Undoable(
        label=_label(step, state.names),
        players=[name for each in step.whose if (name := state.name(each))],
        rolls=list(step.rolls),
        time=step.time,
        command={"type": "undo", "scope": "table", "only": f"step-{step.id}"},
    )


@by_identity(128)
def _recoverable(step: Step, called: Mapping[int, str], recent: bool) -> Recoverable:
    player, command = called.get(step.whose[0]) if step.whose else None, {"type": "restore", "item": step.id}
    return Recoverable(
        id=step.id, label=_label(step, called), player=player, time=step.time, recent=recent, command=command
    )


def _question(state: TableState, question: OpenQuestion) -> QuestionView:
    def buttons(options: Sequence[Option]) -> list[Button]:
        command = {"type": "reply", "question": question.id}
        return [Button(label=option.label, command=command | {"reply": option.reply}) for option in options]

    shown: dict[str, Any] = {"options": buttons(question.options), "more": buttons(question.more)}
    shown |= {"player": state.name(question.by), "secret": question.audience is Audience.GAME_MASTER}
    return QuestionView.model_validate(vars(question) | shown | {"dice": [die.plainly() for die in question.dice]})
