"""Renders the State from the latest table and status. Rendering only reads: it starts no work."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

from station.feed.state import State, StatusView
from station.runtime.events import EventBus, OddsReady, StatusChanged, TableChanged, Update
from station.runtime.odds_service import OddsService
from station.table.model.state import TableSnapshot
from station.table.model.wanted import Play
from station.table.records import Roll
from station.views import public
from station.views.awaiting import Json
from station.views.table import view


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
        serial, shown = next(self._serials), public.table(self._table)
        known = partial(self._odds.known, self._table.state)
        state = self._render(self._table, known, serial)
        if shown is self._table:
            return Update(state, rolls)
        return Update(state, rolls, self._render(shown, lambda play: None if play.secret else known(play), serial))

    def _render(self, snapshot: TableSnapshot, odds: Callable[[Play], Json | None], serial: int) -> State:
        table = view(snapshot, odds, self._table.state)
        own: dict[str, Any] = {"serial": serial, "prompt": self._status.paused or table.prompt}
        return State.model_construct(**dict(self._status) | dict(table) | own)
