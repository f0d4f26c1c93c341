"""The odds of what is awaited. They are asked for ahead of the throw, and no roll ever waits for them."""

import json
import threading
from functools import partial
from statistics import fmean
from typing import Any

from cachetools import LRUCache, TTLCache

from station.odds import OddsDesk
from station.runtime.events import EventBus, OddsReady
from station.runtime.readers import Readers
from station.table.answers import bowl
from station.table.model.caching import by_identity
from station.table.model.state import TableSnapshot, TableState
from station.table.model.wanted import Play
from station.table.rolls import plays
from station.table.wanted.turns import turns_at
from vision.spheres.values import PAINTS

KEPT = 128  # more than a table can await at once
ASK_AGAIN_AFTER_S = 10

Json = dict[str, Any]


@by_identity(KEPT)
def _asked(play: Play) -> str:
    return json.dumps([play.game, play.check, play.params], sort_keys=True)


class OddsService:
    def __init__(self, readers: Readers, events: EventBus) -> None:
        self._readers, self._events = readers, events
        self._desk = OddsDesk()
        self._lock = threading.Lock()
        self._known: LRUCache[str, Json] = LRUCache(KEPT)
        self._asked: TTLCache[str, bool] = TTLCache(KEPT, ASK_AGAIN_AFTER_S)

    def close(self) -> None:
        self._desk.close()

    def known(self, state: TableState, play: Play) -> Json | None:
        """Only looks, and starts no work."""
        key = self._key(state, play)
        with self._lock:
            return None if play.plain else self._known.get(key)

    def request(self, state: TableState, play: Play) -> Json | None:
        """The odds if they are known. If not, they are worked out, and `OddsReady` follows."""
        key = self._key(state, play)
        with self._lock:
            if due := not (play.plain or key in self._known or key in self._asked):
                self._asked[key] = True
        if due:
            ready = partial(self._ready, key, threading.current_thread())
            self._desk.ask(play.game, play.check, play.params, ready, shares=self._shares(state, play))
        return self.known(state, play)

    def prepare(self, table: TableSnapshot) -> None:
        """Request all the odds that this table's view shows."""
        for play in turns_at(table.state).waiting:
            self.request(table.state, play)
        if table.last and table.last.lacks_odds:
            self.request(table.state, plays.from_roll(table.last))

    def wait_for(self, state: TableState, play: Play) -> Json:
        return self._desk.get(play.game, play.check, play.params, shares=self._shares(state, play))

    def _ready(self, key: str, asker: threading.Thread, odds: Json) -> None:
        if odds["status"] != "error":  # which is a passing fault of the desk, and no fact about the roll
            with self._lock:
                self._known[key] = odds
            if threading.current_thread() is not asker:  # else `request` is about to return them
                self._events.publish(OddsReady())

    def _key(self, state: TableState, play: Play) -> str:
        return f"{_asked(play)} {self._shares(state, play)}"

    def _shares(self, state: TableState, play: Play) -> dict[str, dict[str, float]] | None:
        """How each side's taught spheres are painted, on average."""
        if (play.game, play.check) != ("precious-fluid", "conflict"):
            return None
        taught = self._readers.bowl_hints.taught
        known = bowl.last_sides(state, play) | play.sides
        side_of = {each.owner: known.get(each.owner) or bowl.named_side(state, play, each.owner) for each in taught}
        if len(side_of) == 2 and len(placed := set(side_of.values()) - {None}) == 1:
            side_of = {owner: side or ("b" if "a" in placed else "a") for owner, side in side_of.items()}
        shares = {}
        for side in ("a", "b"):
            if own := [sphere.shares for sphere in taught if side_of[sphere.owner] == side]:
                shares[side] = {paint: round(fmean(each[at] for each in own), 4) for at, paint in enumerate(PAINTS)}
        return shares or None
