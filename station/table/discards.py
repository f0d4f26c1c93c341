"""Whatever a command or a throw drops is kept for a while, so that `restore` can bring it back."""

from collections.abc import Sequence
from typing import Any

from station.table.state import Discarded, Held, TableState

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
    """The roll has changed again, so what was kept of it would overwrite that. Its revisions stay in the history."""
    for item in state.discarded:
        if item.roll == roll_id:
            forget(state, item)
