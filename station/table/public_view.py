"""The table as it would be if no secret roll had dice.

The public's state is rendered from this table, never edited from the game master's, so whatever is derived from it,
such as prompts, questions and offers, has no secret to give away.
"""

from collections.abc import Sequence
from typing import TypeVar

from station.games import Throw
from station.table import plays
from station.table.records import Photo, Roll
from station.table.state import Armed, AskedRoll, Held, PendingRoll, Request, Result, TableSnapshot

SECRET_ROLL = "Secret roll"
HIDDEN_RESULT = Result(summary=SECRET_ROLL, secret=True)
SHOWN = ("id", "revision", "time", "clock_synced", "evening", "station", "game", "request")
PLAYERS = ("player", "opponent", "player_id", "opponent_id")

Holder = TypeVar("Holder", Roll, PendingRoll, Held)


def roll(table: TableSnapshot, roll: Roll) -> Roll:
    """Of a secret roll only what is listed here, so that a field which is added later stays hidden."""
    if not roll.secret:
        return _without_hidden_photos(table, roll)
    return Roll(
        **{name: getattr(roll, name) for name in (*SHOWN, *PLAYERS)},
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


def table(table: TableSnapshot) -> TableSnapshot:
    """The same snapshot, if there is nothing to hide."""
    state = table.state
    secret_plays = [play for play in state.plays if play.secret]
    checks = {armed.number for armed in state.armed if armed.secret}
    public = {
        "armed": [_stand_in(table, armed) if armed.secret else armed for armed in state.armed]
        + [_any_dice(play, play.touched) for play in secret_plays if play.armed not in checks],
        "plays": [_without_hidden_photos(table, play) for play in state.plays if not play.secret],
        "held": [_without_hidden_photos(table, held) for held in state.held if not held.secret],
        "requests": tuple(map(_request, state.requests)),
        "discarded": tuple(item for item in state.discarded if not item.secret),
        "notices": [] if state.notices_are_secret else state.notices,
    }
    last = table.last and roll(table, table.last)
    if last is table.last and all(value == getattr(state, name) for name, value in public.items()):
        return table
    return TableSnapshot(state.model_copy(update=public), last)


def _without_hidden_photos(table: TableSnapshot, holder: Holder) -> Holder:
    def shown(photos: Sequence[Photo]) -> list[Photo]:
        return [photo for photo in photos if not table.hides_photo(photo.name)]

    if len(photos := shown(holder.photos)) < len(holder.photos):
        return holder.model_copy(update={"photos": tuple(photos) if isinstance(holder, Roll) else photos})
    return holder


def _stand_in(table: TableSnapshot, armed: Armed) -> Armed:
    """A player is told what to throw first, and no more. It stays the same however those dice fall."""
    stand_in = _any_dice(armed, armed.number)
    stand_in.asked_at, stand_in.places, stand_in.fresh = armed.asked_at, armed.places, armed.fresh
    need = plays.run(plays.from_armed(table.state, armed)).needs if armed.player else None
    if isinstance(need, Throw) and need.dice and "d%" not in need.kinds:
        stand_in.params = {"notation": "+".join(f"{group.count}{group.kind}" for group in need.dice if group.count)}
    return stand_in


def _any_dice(source: Armed | PendingRoll, number: int) -> Armed:
    return Armed(
        number=number,
        game="dice",
        check="roll",
        params=plays.ANY,
        player=source.player,
        label=SECRET_ROLL,
        secret=True,
        request=source.request,
        creature=source.creature and "Game master",
        thrower=source.thrower,
    )


def _request(request: Request) -> Request:
    """A secret request's creatures are not even counted until their rolls are revealed."""
    if not request.secret and not any(asked.result and asked.result.secret for asked in request.asked):
        return request

    def revealed(asked: AskedRoll) -> bool:
        return asked.result is not None and not asked.result.secret

    def hidden(asked: AskedRoll) -> AskedRoll:
        return asked.filled(asked.roll, HIDDEN_RESULT if asked.roll else None)

    if all(map(revealed, request.asked)):
        return request.model_copy(update={"secret": False})
    asked = [each for each in request.asked if revealed(each) or not (each.creature and request.secret)]
    changes: dict[str, object] = {
        "asked": tuple(each if revealed(each) else hidden(each) for each in asked),
        "turn": None,
        "round": 0,
    }
    if request.secret and not any(map(revealed, asked)):
        changes |= {"label": SECRET_ROLL, "difficulty": None}
    return request.model_copy(update=changes)
