"""Whatever a command or a throw drops is kept for a while, so that `restore` can bring it back."""

from collections.abc import Sequence
from typing import Any

from station.table.state import Discarded, Held, PendingRoll, TableState

KEPT = 30


def keep(state: TableState, what: str, player: str | None, **contents: Any) -> None:
    """`what` follows "Ann's" or "The", and everyone may read it, so it gives no die and no result."""
    item = Discarded(id=state.number(), what=what, player=player, **contents)
    state.discarded = (*state.discarded, item)[-KEPT:]


def drop_held(state: TableState, dropped: Sequence[Held]) -> None:
    for held in dropped:
        state.held.remove(held)
        keep(state, "unanswered throw", held.player, held=[held])


def forget(state: TableState, item: Discarded) -> None:
    state.discarded = tuple(each for each in state.discarded if each is not item)


def forget_roll(state: TableState, roll_id: int) -> None:
    """The roll has changed again. Its revisions stay in the history, so only dice that are in none are still kept."""
    for item in state.discarded:
        if item.roll == roll_id and not any(play.has_a_step for play in item.plays):
            forget(state, item)


def keep_progress(state: TableState, reopened: Sequence[PendingRoll]) -> None:
    """For a reopened roll that is being changed, and had been given more dice."""
    for play in reopened:
        if play.has_a_step:
            keep(state, f"dice for reopened roll {play.roll}", play.player, roll=play.roll, plays=[play])
