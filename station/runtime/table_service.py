"""The owner of the table's state. Each change is worked out on a copy, committed, and only then announced."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from station.errors import sentence
from station.history.database import HistoryError
from station.history.store import History
from station.history.table import notes
from station.history.table.opening import open_table
from station.runtime.appliance.clock import Clock
from station.runtime.events import EventBus, TableChanged
from station.runtime.odds_service import OddsService
from station.runtime.status import StatusService
from station.runtime.storage import Storage
from station.table import table
from station.table.model.audience import Audience
from station.table.model.state import Notice, TableSnapshot
from station.table.model.transaction import Stamp, Transaction
from station.table.refusal import NOT_STORED, Refusal

FOLLOWED_BEFORE_REPLYING = 2000  # later rolls; the counters follow a change from further back in the background
PAUSE_S = 0.002  # between two parts of that work, for a waiting throw or command to take the table


class TableService:
    """Any thread may call it, and may read `snapshot` without waiting."""

    def __init__(
        self,
        history: History,
        storage: Storage,
        odds: OddsService,
        status: StatusService,
        events: EventBus,
        clock: Clock,
    ) -> None:
        self._history, self._storage, self._odds = history, storage, odds
        self._status, self._events, self._clock = status, events, clock
        self._lock, self._closed = threading.Lock(), False
        self._follower: threading.Thread | None = None
        self._opened: tuple[Transaction, Callable[[], dict[str, str | None]]] | None = open_table(
            history, self._stamp()
        )
        state = self._opened[0].state
        with suppress(HistoryError):  # on a full disk it is shown all the same, and stored with the first change
            self._store_as_opened()
        self.snapshot = TableSnapshot(state, history.latest())

    def close(self) -> None:
        with self._lock:
            self._closed = True

    def transact(
        self, act: Callable[[Transaction], None], command_id: str | None = None, actor: Audience = Audience.GAME_MASTER
    ) -> TableChanged | None:
        """Returns None for a command that has been obeyed before. Raises Refusal, having changed nothing.

        The camera's throws are as trusted as the game master.
        """

        def whole(tx: Transaction) -> None:
            tx.actor = actor
            act(tx)
            table.finish(tx)

        with self._lock:
            was_behind = self.snapshot.state.behind
            change = self._commit(whole, command_id)
        if change and (behind := change.table.state.behind):
            if was_behind or self._history.next_id() - min(behind)[0][0] > FOLLOWED_BEFORE_REPLYING:
                self.follow_in_the_background()
            else:
                return replace(change, rolls=(*change.rolls, *(roll for each in self._follow() for roll in each.rolls)))
        return change

    def say(self, notice: str) -> None:
        """Show a notice until the next thing happens. It is not stored."""
        with self._lock:
            state = replace(self.snapshot.state, notices=(Notice(sentence(notice)),))
            self.snapshot = replace(self.snapshot, state=state)
            self._events.publish(TableChanged(self.snapshot))

    def follow_in_the_background(self) -> None:
        """If the counters are behind, as they may be at a start."""
        with self._lock:
            if self.snapshot.state.behind and not (self._follower and self._follower.is_alive()):
                self._follower = threading.Thread(target=lambda: all(self._follow()), name="counters", daemon=True)
                self._follower.start()

    def _follow(self) -> Iterator[TableChanged]:
        """Carry the counters forward, a part at a time. If the disk fails, the next change goes on with it."""
        with suppress(Refusal):
            while True:
                time.sleep(PAUSE_S)
                with self._lock:
                    if self._closed or not self.snapshot.state.behind:
                        self._follower = None if self._follower is threading.current_thread() else self._follower
                        return
                    change = self._commit(partial(table.catch_up, before=self.snapshot.state))
                yield from filter(None, [change])

    def _commit(self, act: Callable[[Transaction], None], command_id: str | None = None) -> TableChanged | None:
        try:
            self._store_as_opened()
            if command_id is not None and self._history.has_seen(command_id):
                return None
            state = self.snapshot.state
            act(tx := Transaction(state, self._history, self._stamp(), partial(self._odds.request, state)))
            self._store(tx, notes.parts(tx.state, tx.written), command_id)
            last = self._history.latest() if tx.rolls else self.snapshot.last
        except HistoryError as error:
            self._status.warn("disk", str(error))
            raise Refusal(str(error), NOT_STORED) from error
        self._status.warn("disk", None)
        self.snapshot = TableSnapshot(tx.state, last)
        change = TableChanged(self.snapshot, tuple(tx.rolls), tuple(tx.confirmed), tuple(tx.relearned))
        self._events.publish(change)
        return change

    def _store_as_opened(self) -> None:
        if self._opened:
            tx, parts = self._opened
            self._store(tx, parts())
            self._opened = None

    def _store(self, tx: Transaction, parts: dict[str, str | None], command_id: str | None = None) -> None:
        changes = (tx.rolls, notes.head(tx.state), command_id, tx.counter_log.written, parts)
        self._storage.with_room(partial(self._history.commit, *changes))

    def _stamp(self) -> Stamp:
        return Stamp(self._status.current.station, self._clock.now(), self._clock.synced)
