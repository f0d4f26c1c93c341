"""The carried values that the first release stored are counters, and follow changes to the rolls that it made."""

import shutil
from pathlib import Path

from tests.support.stations import running_station


def wounds(station):
    return [(each["player"], each["label"], each["value"]) for each in station.state()["counters"]]


def test_they_follow_an_old_roll_across_a_restart(tmp_path):
    shutil.copytree(Path(__file__).parent / "1950edc" / "data", tmp_path / "data")
    with running_station(tmp_path) as station:
        assert wounds(station) == [("Zoë", "Wounds", 2)]  # roll 5 healed one of three
        station.submit({"type": "adjust", "player": "Zoë", "counter": "wounds", "by": 2})
    with running_station(tmp_path) as station:
        station.submit({"type": "correct", "roll": 5, "answers": [[2, 2, 3]]})
        assert ("Zoë", "Wounds", 3) in wounds(station)
    with running_station(tmp_path) as station:
        station.submit({"type": "undo", "roll": 5})
        assert wounds(station) == [("Zoë", "Wounds", 5)]
