"""Renders the State from the latest table and status. Rendering only reads: it starts no work."""

import itertools
from collections.abc import Callable
from functools import partial

from station.feed.state import State, StatusView
from station.runtime.events import EventBus, OddsReady, StatusChanged, TableChanged, Update
from station.runtime.odds_service import OddsService
from station.table import public_view
from station.table.records import Roll
from station.table.state import PendingRoll, TableSnapshot
from station.table.view import Json, view


class Views:
    def __init__(self, table: TableSnapshot, status: StatusView, odds: OddsService, events: EventBus) -> None:
        self._table, self._status, self._odds, self._events = table, status, odds, events
        self._serials = itertools.count(1)

    def table_changed(self, event: TableChanged) -> None:
        self._table = event.table
        self._events.publish(self.update(event.rolls))

    def status_changed(self, event: StatusChanged) -> None:
        self._status = event.status
        self._events.publish(self.update())

    def odds_ready(self, _: OddsReady) -> None:
        self._events.publish(self.update())

    def update(self, rolls: tuple[Roll, ...] = ()) -> Update:
        """The public's state is rendered apart only while there is something to hide."""
        serial, public = next(self._serials), public_view.table(self._table)
        known = partial(self._odds.known, self._table.state)
        state = self._render(self._table, known, serial)
        if public is self._table:
            return Update(state, rolls)
        return Update(state, rolls, self._render(public, lambda play: None if play.secret else known(play), serial))

    def _render(self, snapshot: TableSnapshot, odds: Callable[[PendingRoll], Json | None], serial: int) -> State:
        table = view(snapshot.state, snapshot.last, odds)
        own = {"serial": serial, "prompt": self._status.paused or table.prompt}
        return State.model_validate(dict(self._status) | dict(table) | own)
