"""The table as screens and other tools see it: what it awaits, what it asks, and who sits at it."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic import Field

from station import games
from station.games import RuleError
from station.table import counter_view, plays, questions, rolls
from station.table.awaiting import missing_dice
from station.table.counter_view import ChangeOfferView, CounterView
from station.table.records import Box, Frozen, Photo, Roll, RolledBowl, RolledDie
from station.table.state import Carried, Landed, PendingRoll, Player, TableState

Json = dict[str, Any]


class Button(Frozen):
    label: str
    command: Json = Field(description="Send it as it is.")


class Waiting(Frozen):
    player: str | None
    opponent: str | None
    game: str
    check: str
    title: str
    params: Json
    understood: str | None = Field(description="A dice notation, said back in words.")
    needs: Json = Field(description="The whole throw, choice or bowl, as `/api/resolve` gives it.")
    missing: list[Json] = Field(description="The kind, colour and count of the dice still to come.")
    prompt: str
    dice: list[RolledDie]
    photos: list[Photo]
    bowl: RolledBowl | None
    roll: int | None = Field(description="The roll that was reopened, if it is one.")
    begun: bool
    odds: Json | None
    options: list[Button]


class QuestionView(Frozen, title="Question"):
    id: int
    type: str = Field(description="die, unexplained, moved, owner, sides, misfit, contact or bowl-sides.")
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


class TableView(Frozen):
    prompt: str = Field(description="What the station awaits, as a sentence.")
    needs: Json | None = Field(description="The foremost roll's need; null with no check running.")
    awaiting: list[Waiting] = Field(description="Foremost first.")
    questions: list[QuestionView]
    claiming: str | None = Field(description="The next throw claims its colours for this player.")
    notices: list[str] = Field(description="About the last thing that happened.")
    last: Roll | None = Field(description="The newest roll that has not been undone.")
    last_id: int | None
    offers: list[Button] = Field(description="What the last roll's game offers on that result.")
    players: list[Player]
    carried: Carried = Field(description="The carried values of rolls that are nobody's.")
    counters: list[CounterView] = Field(default=[], description="Every player's, and then the table's.")
    change_offers: list[ChangeOfferView] = Field(default=[], description="What recent rolls offer to do to them.")


def view(state: TableState, last: Roll | None, odds: Callable[[PendingRoll], Json | None]) -> TableView:
    awaiting = [_waiting(play, odds(play)) for play in plays.waiting(state)]
    asked = [_question(question) for question in questions.open_questions(state)]
    if state.claiming:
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
        questions=asked,
        claiming=state.claiming,
        notices=state.notices,
        last=last,
        last_id=last.id if last else None,
        offers=_offers(last) if last else [],
        players=state.players,
        carried=state.carried,
        counters=counter_view.counters(state),
        change_offers=counter_view.change_offers(state),
    )


def _waiting(play: PendingRoll, odds: Json | None) -> Waiting:
    result = plays.run(play)
    need = result.needs
    assert need is not None
    needs, prompt = need.to_json(), need.prompt()
    missing = missing_dice(play, need) if isinstance(need, games.Throw) else ()
    if play.gathered:
        more = " and ".join(group.describe(more=bool(plays.sure(play.gathered))) for group in missing)
        prompt = more[:1].upper() + more[1:] if more else "Answer the question"
    sided = need.side == "b" or (isinstance(need, games.Throw) and need.then is not None)
    who = play.opponent if need.side == "b" else play.player
    if sided and not isinstance(need, games.Bowl):
        prompt = f"{who or f'Side {need.side.upper()}'}: {prompt}"
    whose = {"player": play.player} if play.player else {}
    pending = [die.but(answer=len(play.answers)) for die in [*play.gathered, *play.early]]
    return Waiting(
        player=play.player,
        opponent=play.opponent,
        game=play.game,
        check=play.check,
        title=rolls.title(play, result),
        params=result.params,
        understood=_understood(play),
        needs=needs,
        missing=[group.to_json() for group in missing],
        prompt=prompt,
        dice=[*play.dice, *_plainly(pending)],
        photos=play.photos,
        bowl=play.bowl,
        roll=play.roll,
        begun=play.begun,
        odds=odds,
        options=[
            Button(label=label, command={"type": "answer", "answer": option, **whose})
            for option, label in zip(needs.get("options", ()), needs.get("labels", ()), strict=True)
        ],
    )


def _understood(play: PendingRoll) -> str | None:
    first = plays.resolved(play.game, play.check, play.params).needs if play.game == "dice" and not play.plain else None
    return (first.purpose or None) if isinstance(first, games.Throw) else None


def _plainly(dice: Sequence[Landed]) -> list[RolledDie]:
    return [die.plainly() for die in dice]


def _question(question: questions.OpenQuestion) -> QuestionView:
    def buttons(options: Sequence[questions.Option]) -> list[Button]:
        return [
            Button(label=option.label, command={"type": "reply", "question": question.id, "reply": option.reply})
            for option in options
        ]

    shown = {"options": buttons(question.options), "more": buttons(question.more), "dice": _plainly(question.dice)}
    return QuestionView.model_validate(vars(question) | shown)


def _offers(roll: Roll) -> list[Button]:
    try:
        outcome = plays.resolved(roll.game, roll.check, roll.params, roll.answers).outcome
    except RuleError:  # its game is no longer installed
        return []
    start = {"type": "start", "game": roll.game, "player": roll.player}
    return [
        Button(label=offer.label, command=start | {"check": offer.check, "params": dict(offer.params)})
        for offer in (outcome.offers if outcome else ())
    ]
