"""The odds of what is awaited. They are asked for ahead of the throw, and nothing ever waits for them."""

import json
import threading
import time
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from station.odds import OddsDesk
from station.runtime.rig import Rig
from station.runtime.table_service import Keeper
from station.table import bowl
from station.table.state import PendingRoll
from vision.spheres.values import PAINTS

KEPT = 64
ASK_AGAIN_AFTER_S = 10

Json = dict[str, Any]


@dataclass
class _Asked:
    at_s: float
    odds: Json | None = None


class Chances:
    def __init__(self, keeper: Keeper, rig: Rig) -> None:
        self._keeper, self._rig = keeper, rig
        self._desk = OddsDesk()
        self._asked: dict[str, _Asked] = {}

    def close(self) -> None:
        self._desk.close()

    def peek(self, play: PendingRoll) -> Json | None:
        """The odds if they are known. If not, the state is shown again once they are. Call under the keeper's lock."""
        if play.plain:
            return None
        shares = self._shares(play)
        key = json.dumps([play.game, play.check, play.params, shares], sort_keys=True)
        asked = self._asked.get(key)
        if asked is None or (asked.odds is None and time.monotonic() - asked.at_s > ASK_AGAIN_AFTER_S):
            asked = self._asked[key] = _Asked(time.monotonic())
            if len(self._asked) > KEPT:
                del self._asked[next(iter(self._asked))]
            ready = partial(self._ready, asked, threading.current_thread())
            self._desk.ask(play.game, play.check, play.params, ready, shares=shares)
        return asked.odds

    def _ready(self, asked: _Asked, asker: threading.Thread, odds: Json) -> None:
        if odds["status"] != "error":  # which is a passing fault of the desk, and no fact about the roll
            asked.odds = odds
            if threading.current_thread() is not asker:
                self._keeper.refresh()

    def wait_for(self, play: PendingRoll) -> Json:
        return self._desk.get(play.game, play.check, play.params, shares=self._shares(play))

    def _shares(self, play: PendingRoll) -> dict[str, dict[str, float]] | None:
        """How each side's taught spheres are painted, on average."""
        if (play.game, play.check) != ("precious-fluid", "conflict"):
            return None
        table, taught = self._keeper.table, self._rig.taught_spheres
        armed = table.armed_for(play)
        known = (armed.sides if armed else {}) | play.sides
        side_of = {each.owner: known.get(each.owner) or bowl.named_side(table, play, each.owner) for each in taught}
        if len(side_of) == 2 and len(placed := set(side_of.values()) - {None}) == 1:
            side_of = {owner: side or ("b" if "a" in placed else "a") for owner, side in side_of.items()}
        shares = {}
        for side in ("a", "b"):
            if own := [sphere.shares for sphere in taught if side_of[sphere.owner] == side]:
                shares[side] = {paint: round(fmean(each[at] for each in own), 4) for at, paint in enumerate(PAINTS)}
        return shares or None
