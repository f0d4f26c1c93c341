"""Renders the State from the latest table and status. Rendering only reads: it starts no work."""

import itertools
from functools import partial

from station.feed.state import State, StatusView
from station.runtime.events import EventBus, OddsReady, StatusChanged, TableChanged, Update
from station.runtime.odds_service import OddsService
from station.table.state import TableSnapshot
from station.table.view import view


class Views:
    def __init__(self, table: TableSnapshot, status: StatusView, odds: OddsService, events: EventBus) -> None:
        self._table, self._status, self._odds, self._events = table, status, odds, events
        self._serials = itertools.count(1)

    def table_changed(self, event: TableChanged) -> None:
        self._table = event.table
        self._events.publish(Update(self.render(), event.rolls))

    def status_changed(self, event: StatusChanged) -> None:
        self._status = event.status
        self._events.publish(Update(self.render()))

    def odds_ready(self, _: OddsReady) -> None:
        self._events.publish(Update(self.render()))

    def render(self) -> State:
        state, last = self._table.state, self._table.last
        table = view(state, last, partial(self._odds.known, state))
        own = {"serial": next(self._serials), "prompt": self._status.paused or table.prompt}
        return State.model_validate(dict(self._status) | dict(table) | own)
