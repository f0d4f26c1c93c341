"""The owner of the table's state. Each change is worked out on a copy, committed, and only then announced."""

import threading
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from station.errors import sentence
from station.history.database import HistoryError
from station.history.store import History
from station.runtime.events import EventBus, TableChanged
from station.runtime.odds_service import OddsService
from station.runtime.status import StatusService
from station.runtime.storage import Storage
from station.table import stored, table
from station.table.refusal import NOT_STORED, Refusal
from station.table.state import TableSnapshot
from station.table.transaction import Stamp, Transaction

TIME_SYNC = Path("/run/systemd/timesync")


def local_time() -> datetime:
    return datetime.now().astimezone()


class TableService:
    """Any thread may call it, and may read `snapshot` without waiting."""

    def __init__(
        self,
        history: History,
        storage: Storage,
        odds: OddsService,
        status: StatusService,
        events: EventBus,
        clock: Callable[[], datetime],
    ) -> None:
        self._history, self._storage, self._odds = history, storage, odds
        self._status, self._events, self._clock = status, events, clock
        self._lock = threading.Lock()
        self._writer = stored.Writer()
        state = table.reopen(history.table_json(), history.table_parts())
        # If the table's note was lost, a new player must not get an id that old rolls have.
        state.counter = max(state.counter, history.highest_player_id())
        self.snapshot = TableSnapshot(state, history.latest())

    def transact(
        self, act: Callable[[Transaction], None], command_id: str | None = None, public: bool = False
    ) -> TableChanged | None:
        """Returns None for a command that has been obeyed before. Raises Refusal, having changed nothing.

        It is `public` if it acts for someone without the game master's key.
        """
        with self._lock:
            try:
                if command_id is not None and self._history.has_seen(command_id):
                    return None
                tx = self._begin()
                tx.public = public
                act(tx)
                table.finish(tx)
                note, parts = self._writer.notes(tx.state)
                changes = (tx.rolls, note, command_id, tx.counter_log.written, parts)
                self._storage.with_room(partial(self._history.commit, *changes))
                last = self._history.latest() if tx.rolls else self.snapshot.last
            except HistoryError as error:
                self._status.warn("disk", str(error))
                raise Refusal(str(error), NOT_STORED) from error
            self._status.warn("disk", None)
            self.snapshot = TableSnapshot(tx.state, last)
            change = TableChanged(self.snapshot, tuple(tx.rolls), tuple(tx.confirmed), tuple(tx.relearned))
            self._events.publish(change)
            return change

    def say(self, notice: str) -> None:
        """Show a notice until the next thing happens. It is not stored."""
        with self._lock:
            state = self.snapshot.state.model_copy(update={"notices": [sentence(notice)], "notices_are_secret": False})
            self.snapshot = replace(self.snapshot, state=state)
            self._events.publish(TableChanged(self.snapshot))

    def _begin(self) -> Transaction:
        state = stored.working_copy(self.snapshot.state)
        synced = (TIME_SYNC / "synchronized").exists() if TIME_SYNC.is_dir() else None
        stamp = Stamp(self._status.current.station, self._clock(), synced)
        return Transaction(state, self._history, stamp, partial(self._odds.request, self.snapshot.state))
