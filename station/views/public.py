"""The table as it would be if no secret roll had dice.

The public's state is rendered from this table, never edited from the game master's, so whatever is derived from it,
such as prompts, questions and offers, has no secret to give away.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from station.games import RuleError, Throw, find_check
from station.table.model.audience import Audience, Record
from station.table.model.caching import by_identity
from station.table.model.characters import Character
from station.table.model.state import Notice, TableSnapshot, TableState
from station.table.model.steps import Step
from station.table.model.wanted import Held, Landed, Play, Request, Result, Rethrow, Wanted
from station.table.records import Roll
from station.table.rolls import plays

SECRET_ROLL = "Secret roll"
PUBLIC = Audience.PUBLIC
HIDDEN_RESULT = Result(summary=SECRET_ROLL, secret=True)
SHOWN = ("id", "revision", "time", "clock_synced", "evening", "station", "game", "request", "player", "player_id")
GAME_MASTER = Character(id=-1, name="The game master", creature=True, audience=Audience.GAME_MASTER)  # for any creature
HELD_BACK = Notice("The game master is asked about that throw, since it may be secret dice.")

Holder = TypeVar("Holder", Play, Held)


def roll(table: TableSnapshot, roll: Roll) -> Roll:
    """Of a secret roll only what is listed here, so that a field which is added later stays hidden."""
    if not roll.secret:
        photos = tuple(photo for photo in roll.photos if not table.hides_photo(photo.name))
        return _without_creatures_counters(table.state, roll if photos == roll.photos else roll.but(photos=photos))
    opponent = () if table.state.is_creature(roll.opponent_id) else ("opponent", "opponent_id")
    return Roll(
        **{name: getattr(roll, name) for name in (*SHOWN, *opponent)},
        secret=True,
        status="void" if roll.status == "void" else "resolved",
        change=roll.change if roll.change in ("rolled", "undone", "restored") else "corrected",
        check="secret",
        title=SECRET_ROLL,
        params={},
        answers=(),
        outcome=None,
        summary=SECRET_ROLL,
    )


def _unseen(state: TableState, rolled: Roll | Play, opponent: int | None) -> dict[str, str]:
    """The parameters that were read from a creature, such as its armour class, with the words that quote each."""
    if not (rolled.inherited and state.is_creature(opponent)):
        return {}
    try:
        declared = find_check(rolled.game, rolled.check).parameters
    except RuleError:  # a plug-in may have been removed
        return {}
    quotes = {name: each.quoted(rolled.params.get(name)) for name, each in declared.items() if each.of != "a"}
    return {name: quote for name, quote in quotes.items() if quote and name in rolled.inherited}


def _without(params: Mapping[str, Any], unseen: Mapping[str, str]) -> dict[str, Any]:
    return {name: value for name, value in params.items() if name not in unseen}


def _without_creatures_counters(state: TableState, roll: Roll) -> Roll:
    """The verdict stays. The odds would give the value away."""
    if not (unseen := _unseen(state, roll, roll.opponent_id)):
        return roll
    lines = [roll.summary, *roll.working]
    for quote in unseen.values():
        lines = [line.replace(quote, "") for line in lines]
    return roll.but(params=_without(roll.params, unseen), summary=lines[0], working=tuple(lines[1:]), odds=None)


def table(table: TableSnapshot) -> TableSnapshot:
    """The same snapshot, if there is nothing to hide."""
    state = table.state
    wanted = _wanted(state.wanted, state.plays, state.characters, state.sheets)
    held_back = [HELD_BACK] if any(each.reason == "back" for each in state.held.values()) else []
    public: dict[str, Any] = {
        "characters": _characters(state.characters, wanted is not state.wanted),
        "sheets": _sheets(state.sheets, state.characters),
        "wanted": wanted,
        "requests": _requests(state.requests, state.wanted),
        "plays": _visible(table, state.plays),
        "held": _visible(table, state.held),
        "steps": _steps(state.steps),
        "notices": (*(each for each in state.notices if each.audience is PUBLIC), *held_back),
    }
    last = table.last and roll(table, table.last)
    if last is table.last and all(
        value is getattr(state, name) or value == getattr(state, name) for name, value in public.items()
    ):
        return table
    return TableSnapshot(replace(state, **public), last)


def _or_same(public: Mapping[int, Any], whole: Mapping[int, Any]) -> Mapping[int, Any]:
    """So that what has been worked out from it serves both audiences."""
    return (
        whole if len(public) == len(whole) and all(each is whole.get(key) for key, each in public.items()) else public
    )


@by_identity(4)
def _characters(characters: Mapping[int, Character], stand_in: bool) -> Mapping[int, Character]:
    shown = {key: each for key, each in characters.items() if not each.secret}
    return {GAME_MASTER.id: GAME_MASTER} | shown if stand_in else _or_same(shown, characters)


@by_identity(4)
def _sheets(sheets: Mapping[int, Any], characters: Mapping[int, Character]) -> Mapping[int, Any]:
    return _or_same({key: each for key, each in sheets.items() if not characters[key].creature}, sheets)


def _steps(steps: Mapping[int, Step]) -> Mapping[int, Step]:
    """A secret step that made a roll is as well known as the roll, and stands in the way of undo."""
    if not any(step.audience is Audience.GAME_MASTER for step in steps.values()):
        return steps
    known = {key: step for key, step in steps.items() if not step.secret or (step.rolls and not step.undone)}
    return {key: step.but(what="secret roll", whose=()) if step.secret else step for key, step in known.items()}


def _visible(table: TableSnapshot, holders: Mapping[int, Holder]) -> Mapping[int, Holder]:
    def shown(die: Landed) -> Landed:
        return die.but(picture=None) if die.picture and table.hides_photo(die.picture.name) else die

    def without_photos(holder: Holder) -> Holder:
        if not any(table.hides_photo(photo.name) for photo in holder.photos):
            return holder
        piles = ("dice", "gathered", "early") if isinstance(holder, Play) else ("dice",)
        return holder.but(**{name: tuple(map(shown, getattr(holder, name))) for name in piles})

    def without_counters(holder: Holder) -> Holder:
        if isinstance(holder, Play) and (unseen := _unseen(table.state, holder, holder.against)):
            return holder.but(params=_without(holder.params, unseen))
        return holder

    public = {key: without_counters(without_photos(each)) for key, each in holders.items() if not each.secret}
    return _or_same(public, holders)


@by_identity(4)
def _wanted(
    wanted: Mapping[int, Wanted], begun: Mapping[int, Play], characters: Any, sheets: Any
) -> Mapping[int, Wanted]:
    """A secret request's creatures are not even counted until their rolls are revealed."""
    hidden = [each for each in wanted.values() if each.audience is not PUBLIC or (each.result and each.result.secret)]
    if not hidden and not any(play.secret for play in begun.values()):
        return wanted
    state, shown, creatures = TableState(characters, wanted=wanted, sheets=sheets), dict(wanted), []
    for each in hidden:
        del shown[key := each.id]
        if not each.secret:
            shown[key] = each.but(result=HIDDEN_RESULT, moved=None)
        elif each.rethrow and each.rethrow.seen_in:
            continue  # how many dice were picked up says something of how they fell
        elif state.is_creature(each.by):
            creatures += [each] if each.owed and state.is_present(each.by) else []
        elif each.request is not None or each.owed:
            shown[key] = _stand_in(state, each).but(roll=each.roll, result=None if each.owed else HIDDEN_RESULT)
    unwanted = [
        play for play in begun.values() if play.secret and not getattr(wanted.get(play.wanted or 0), "secret", False)
    ]
    sources: list[Wanted | Play] = [*creatures[:1], *unwanted]
    for source in sources:
        shown[source.id] = _stand_in(state, source)
    return dict(sorted(shown.items()))


def _stand_in(state: TableState, source: Wanted | Play) -> Wanted:
    """A player is told what to throw first, and no more. It stays the same however those dice fall."""
    creature, own = state.is_creature(source.by), isinstance(source, Wanted)
    play = plays.opened(state, source) if isinstance(source, Wanted) and source.by and not creature else None
    need, params = play and plays.awaited_throw(play), plays.ANY
    if isinstance(need, Throw) and need.dice and "d%" not in need.kinds:
        params = {"notation": "+".join(f"{count}{kind}" for kind, count in need.by_kind.items())}
    return Wanted(
        id=source.id,
        game="dice",
        check="roll",
        params=params,
        by=GAME_MASTER.id if creature else source.by,
        label=SECRET_ROLL,
        audience=Audience.GAME_MASTER,
        request=source.request if own and not creature else None,
        rethrow=Rethrow(roll=source.rethrow.roll) if source.rethrow else None,
        coloured=isinstance(need, Throw) and need.by_colour,
    )


@by_identity(4)
def _requests(requests: Mapping[int, Request], wanted: Mapping[int, Wanted]) -> Mapping[int, Request]:
    def hidden(row: Record) -> bool:
        return row.secret or bool(isinstance(row, Wanted) and row.result and row.result.secret)

    def shown(request: Request) -> Request:
        rows = TableState(wanted=wanted).rows(request)
        if rows and not any(map(hidden, rows)):
            return request.but(audience=PUBLIC)
        named = {} if not all(map(hidden, rows)) else {"label": SECRET_ROLL, "difficulty": None}
        return request.but(marker=None, round=0, **named)

    secret = {key: shown(each) for key, each in requests.items() if each.audience is not PUBLIC}
    return {**requests, **secret} if secret else requests
