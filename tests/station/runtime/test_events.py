"""Events go one way, and no work is done twice."""

import pytest

from station.games.engine.running import Run
from station.odds import OddsDesk
from station.runtime.events import EventBus
from station.runtime.odds_service import OddsService
from station.runtime.readers import Readers
from station.runtime.status import StatusService
from station.runtime.views import Views
from station.table.model.state import TableSnapshot
from station.table.rolls import plays
from tests.support.mosquitto import wait_until
from tests.support.stations import land, last_id, running_station
from tests.support.tables import Table


@pytest.mark.parametrize("notation", [None, "2d6+1"])
def test_a_throw_runs_its_check_once(tmp_path, monkeypatch, notation):
    runs, begin = [], Run.__init__
    with running_station(tmp_path) as station:
        plays.resolved.cache_clear()
        if notation:
            station.submit({"type": "start", "game": "dice", "check": "roll", "params": {"notation": notation}})
        land(station, [("d6", 1, "red"), ("d6", 1, "red")])
        monkeypatch.setattr(Run, "__init__", lambda *arguments: runs.append(begin(*arguments)))
        land(station, [("d6", 5, "red"), ("d6", 2, "red")])
        assert (last_id(station.state()), len(runs)) == (2, 1)


def test_rendering_shows_known_odds_and_asks_for_none(monkeypatch):
    asked, known = [], {"status": "ok"}
    monkeypatch.setattr(OddsDesk, "ask", lambda _, game, check, params, ready, shares: asked.append(ready))
    table, events = Table(), EventBus()
    table.roll("2d6")
    snapshot, odds = TableSnapshot(table.state, None), OddsService(Readers(), events)
    views = Views(snapshot, StatusService("table", False, events).current, odds, events)
    assert (views.update().state.awaiting[0].odds, asked) == (None, [])

    odds.prepare(snapshot)
    odds.prepare(snapshot)
    (ready,) = asked
    ready(known)
    assert (views.update().state.awaiting[0].odds, len(asked)) == (known, 1)


def test_a_state_never_goes_ahead_of_its_roll_and_each_change_makes_one(tmp_path):
    heard = []
    with running_station(tmp_path) as station:
        wait_until(lambda: station.state()["broker"]["connected"])
        station.public.listen(lambda kind, payload: heard.append((kind, payload.get("id") or last_id(payload))))
        land(station, [("d6", 5, "red")])
        station.submit({"type": "answer", "answer": [3]})
        assert heard == [("roll", 1), ("state", 1), ("roll", 2), ("state", 2)]
