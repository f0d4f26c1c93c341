"""What the table awaits: for the pages, each character's turn, and for the camera, what to look for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field

from station import games
from station.games import words
from station.table.inputs import Awaited, Place, WantedDice
from station.table.model.caching import by_identity
from station.table.model.names import named
from station.table.model.state import TableState
from station.table.model.wanted import Landed, Play, Wanted
from station.table.records import Frozen, Photo, RolledBowl, RolledDie, Side
from station.table.rolls import plays
from station.table.wanted.turns import THE_GAME_MASTER, Turn, Turns, need_of, turns_at
from station.views.public import SECRET_ROLL

Json = dict[str, Any]
ANYONE = "Anyone"
IN_SECRET = "The game master is rolling in secret"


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
    photos: tuple[Photo, ...]
    bowl: RolledBowl | None
    earlier_bowls: tuple[RolledBowl, ...] = ()
    roll: int | None = Field(description="The roll that was reopened, if it is one.")
    begun: bool
    throws: int = Field(default=1, description="How many it may take, keeping dice between them.")
    extra_dice: bool = Field(default=False, description="Whether more dice than it asks for can have a meaning.")
    odds: Json | None
    options: list[Button]


class TurnView(Frozen, title="Turn"):
    """Where one character's next dice go."""

    player: str | None = Field(description="Null for dice that are nobody's in particular.")
    key: str = Field(description="For an `answer`'s `to`.")
    awaiting: int | None = Field(default=None, description="Its place in `awaiting`; null for a plain roll.")
    side: Side
    yours: bool = Field(description="False while the roll waits for its other side, or another is next at the tray.")
    after: str | None = Field(
        default=None, description="Who would get these dice in the tray. Typed or photographed, they need not wait."
    )
    me_next: Button | None = Field(description="It takes the next throw in the tray for this turn.")
    prompt: str
    own_prompt: str = Field(description="The prompt, as it would be with nobody ahead.")
    keeping: bool = Field(default=False, description="Then `prompt` is about the roll that has throws left.")
    needs: Json | None = Field(description="Null for a plain roll, and once an early side has thrown all its dice.")
    missing: list[Json]
    options: list[Button]


def awaited(state: TableState) -> Awaited:
    """Where the camera should look, and for what."""
    turns = turns_at(state)
    if state.claiming or not turns.waiting:
        return Awaited()
    first = turns.first(None)
    need = first.need
    if isinstance(need, games.Bowl):
        return Awaited(Place.BOWL, spheres=(need.spheres_a, need.spheres_b))
    if isinstance(need, games.Choice) and first.play.bowls:  # a tie, which a raise may go on from
        return Awaited(Place.BOWL)
    if not isinstance(need, games.Throw) or not need.dice or first.play.optional:
        return Awaited()
    wanted = [WantedDice(group.kind, group.count, group.colour) for group in plays.missing(first.pile, need)]
    throws = [each for play in turns.waiting if (due := plays.awaited_throw(play)) for each in (due, due.then) if each]
    others = {kind for throw in throws for kind in throw.kinds} - {each.kind for each in wanted}
    return Awaited(dice=(*wanted, *(WantedDice(kind, 0) for kind in sorted(others))))


def any_kind_will_do(state: TableState, play: Play, count: int) -> bool:
    """A check has no say in what kind a die is if it was merely left armed, or if so many dice include extra ones."""
    lacking = sum(group.count for group in plays.missing(play.gathered, need_of(play)))
    return not state.insists(play) or (count > lacking and _takes_extra_dice(play))


def _takes_extra_dice(play: Play) -> bool:
    return not play.answers and plays.run(play).check.meanings is not None


def waiting(state: TableState, play: Play, odds: Json | None) -> Waiting:
    creature = turns_at(state).name_of_side_a(play) if state.is_creature(play.by) else None
    return _waiting(play, None if creature else state.name(play.by), creature, state.name(play.against), odds)


@by_identity(256)
def _waiting(play: Play, player: str | None, creature: str | None, opponent: str | None, odds: Json | None) -> Waiting:
    need, sides = need_of(play), (creature or player, opponent)
    first = (
        plays.resolved(play.game, play.check, play.params).needs
        if play.check == "roll" and play.game == "dice" and not play.plain
        else None
    )
    return Waiting(
        **{
            name: getattr(play, name)
            for name in ("key", "game", "check", "label", "request", "secret", "photos", "roll", "begun")
        },
        player=player,
        opponent=opponent,
        creature=creature,
        title=f"{creature}: {plays.title(play)}" if creature else plays.title(play),
        params=plays.run(play).params,
        understood=(first.purpose or None) if isinstance(first, games.Throw) else None,
        needs=_needs(play, need, sides),
        missing=[group.to_json() for group in plays.missing(play.gathered, need)],
        prompt=_prompt(play, need, play.gathered, sides),
        dice=[*plays.marked(play), *plays.unanswered(play)],
        bowl=play.bowls[-1] if play.bowls else None,
        earlier_bowls=play.bowls[:-1],
        odds=odds,
        throws=play.throws_left + 1,
        extra_dice=_takes_extra_dice(play),
        options=_options(play, need, sides, player),
    )


def turn_views(state: TableState) -> list[TurnView]:
    """One for each player, and then one for nobody in particular."""
    turns = turns_at(state)
    own = [turn_view(state, turns, turns.first(each.id), each.name) for each in state.players]
    return [*own, turn_view(state, turns, turns.first(None), None)]


def turn_view(state: TableState, turns: Turns, turn: Turn, name: str | None) -> TurnView:
    ahead = turns.ahead_of(turn) if name and turn.ready else None
    alone = _alone(turn, name, turns.name_of_side_a(turn.play), state.name(turn.play.against))
    after = (turns.name_of(ahead) or ANYONE) if ahead else None
    shown = _in_line(alone, turns.place_of(turn.play), after, bool(name) and turns.may_be_next(turn))
    keeping = state.keeping
    if keeping and (not name or keeping.by in (None, turn.thrower)) and not _comes_before(state, turn.play, keeping):
        whose = f"{state.name(keeping.by)}: " if keeping.by else ""
        return shown.but(keeping=True, prompt=whose + _how_to_keep(keeping.rethrow.dice if keeping.rethrow else ()))
    return shown


def _comes_before(state: TableState, play: Play, keeping: Wanted) -> bool:
    """Whoever was in line already waits until the roll that has throws left is over."""
    in_line = not (play.begun or play.follows) and play.secret == keeping.secret and (play.wanted or 0) < keeping.id
    return state.insists(play) and not in_line


def _how_to_keep(dice: Sequence[Landed]) -> str:
    if any(die.picture and die.picture.photographed for die in dice):
        return "Throw any of them again, and photograph them all"
    if any(die.picture for die in dice):
        return "Leave the dice that you keep, and throw the rest"
    return "Throw some again, or keep these"


@by_identity(256)
def _alone(turn: Turn, name: str | None, *sides: str | None) -> TurnView:
    play = turn.play
    now = turn if turn.ready or not turn.early else Turn(play, "a")
    return TurnView(
        player=name,
        key=play.key,
        side=turn.side,
        yours=turn.ready,
        prompt=(prompt := _prompt(play, now.need, now.pile, sides)),
        own_prompt=prompt,
        me_next=Button(label="I'm next", command={"type": "throw-next", "player": name}),
        needs=None if now is not turn or (play.plain and not play.begun) else _needs(play, turn.need, sides),
        missing=[group.to_json() for group in plays.missing(turn.pile, turn.need)],
        options=_options(play, turn.need, sides, name),
    )


@by_identity(2000)
def _in_line(alone: TurnView, place: int | None, after: str | None, may_be_next: bool) -> TurnView:
    wait = f"Next: {after}" if " and " in str(after) else f"{after} is next"
    wait = {THE_GAME_MASTER: IN_SECRET, ANYONE: "Tap “I'm next” before you throw"}.get(after or "", wait)
    behind = {"after": after, "yours": False, "prompt": wait} if after else {}
    return alone.but(awaiting=place, me_next=alone.me_next if may_be_next else None, **behind)


Sides = tuple[str | None, ...]  # the names of a and b


def _prompt(play: Play, need: games.Need, pile: Sequence[Landed], sides: Sides) -> str:
    prompt = need.prompt()
    explained = play.label and (play.game == "dice" or play.follows)  # and the sums are shown beneath the prompt
    if explained and not play.rethrow and not play.answers and isinstance(need, games.Throw):
        prompt = replace(need, purpose="").prompt()
    if pile:
        more = " and ".join(group.describe(more=bool(plays.sure(pile))) for group in plays.missing(pile, need))
        prompt = words.sentence(more) or "Answer the question"
    who = sides[0] if play.label or play.request is not None else None
    if not isinstance(need, games.Bowl) and (need.side == "b" or (isinstance(need, games.Throw) and need.then)):
        who = _named(f"Side {need.side.upper()}", play, sides)
    label = play.label and (play.label if play.label[-1] in ".!?" else f"{play.label}.")
    if play.secret and play.label == SECRET_ROLL and play.params == plays.ANY and not pile:  # the public's stand-in
        return f"{who}: {label} Throw what you were told to" if (play.by or 0) > 0 else IN_SECRET
    return " ".join(filter(None, [who and f"{who}:", label, _named(prompt, play, sides)]))


def _named(text: str, play: Play, sides: Sides) -> str:
    return text if play.game == "dice" else named(text, sides[0], sides[1])


def _needs(play: Play, need: games.Need, sides: Sides) -> Json:
    return need.to_json() | {"prompt": _named(need.prompt(), play, sides)}


def _options(play: Play, need: games.Need, sides: Sides, player: str | None) -> list[Button]:
    if not isinstance(need, games.Choice):
        return []
    command = {"type": "answer", "to": play.key} | ({"player": player} if player else {})
    choices = zip(need.options, need.to_json()["labels"], strict=True)
    return [Button(label=_named(label, play, sides), command=command | {"answer": option}) for option, label in choices]
