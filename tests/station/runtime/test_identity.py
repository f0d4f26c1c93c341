"""A player through the running station: one identity whatever the name, stored apart from the rolls in progress."""

import csv
import io
import sqlite3
from contextlib import closing

import pytest

from station.history.database import FILE_NAME
from station.web.export import csv_chunks
from tests.support.full_tables import logged_bytes, seat_players
from tests.support.mosquitto import wait_until
from tests.support.stations import land, running_station


def send(station, type_, **fields):
    return station.submit({"type": type_, **fields})["rolls"]


def listed(station, player):
    return [(roll["id"], roll["player"], roll["opponent"]) for roll in station.public.each_roll(player=player)]


def opposed(station, player, opponent):
    params = {"dice": 1, "against": 1}
    send(station, "start", game="supercity", check="opposed", params=params, player=player, opponent=opponent)
    land(station, [("d6", 2, "white")])
    land(station, [("d6", 5, "white")])
    send(station, "cancel")


def test_rolls_follow_their_players_through_renames_and_a_restart(tmp_path):
    with running_station(tmp_path) as station:
        opposed(station, "Ann", "Bo")
        send(station, "answer", answer=[3], player="Bo")
        assert listed(station, "bo") == [(1, "Ann", "Bo"), (2, "Bo", None)]
        send(station, "rename-player", player="Bo", name="Bob")
        assert send(station, "answer", answer=[4], player="Bo")[0]["player"] == "Bob"
    with running_station(tmp_path) as station:
        assert (
            listed(station, "Bo") == listed(station, "BOB") == [(1, "Ann", "Bob"), (2, "Bob", None), (3, "Bob", None)]
        )
        assert [roll["id"] for roll in station.public.rolls(2, player="Bob")] == [3, 2]
        assert [(row["player"], row["value"]) for row in station.public.face_counts(player="Bo")] == [("Bob", 5)]
        exported = b"".join(csv_chunks(station.public.each_roll())).decode("utf-8-sig")
        row = next(csv.DictReader(io.StringIO(exported)))
        assert (row["opponent"], row["summary"]) == ("Bob", "Bob wins, 5 to 2: no damage")

        send(station, "add-player", player="Bo")  # someone else
        send(station, "answer", answer=[6], player="Bo")
        assert (listed(station, "Bo"), len(listed(station, "Bob"))) == ([(4, "Bo", None)], 3)
        (corrected,) = send(station, "correct-die", roll=1, die=1, value=6)
        assert corrected["summary"] == "Bob wins, 6 to 2: no damage"
        assert [roll["id"] for _ in range(2) for roll in send(station, "undo", player="Bob", scope="own")] == [1, 3]
        send(station, "remove-player", player="Bob")
        assert station.public.index()["players"] == ["Ann", "Bo", "Bob"]


def test_a_side_with_no_name_is_the_other_side(tmp_path):
    with running_station(tmp_path) as station:
        opposed(station, "Ann", None)
        assert station.state()["last"]["summary"] == "The other side wins, 5 to 2: no damage"


def test_a_lost_part_loses_only_itself_and_a_lost_table_reuses_no_id(tmp_path):
    def lose(name):
        with closing(sqlite3.connect(tmp_path / "data" / FILE_NAME)) as database, database:
            assert database.execute("DELETE FROM notes WHERE name = ?", (name,)).rowcount == 1

    seat_players(tmp_path, 2, 3)
    with running_station(tmp_path) as station:
        send(station, "answer", answer=[1], player="Player 0")
    lose("table: presets 1")
    with running_station(tmp_path) as station:
        assert [len(player["presets"]) for player in station.state()["players"]] == [0, 3]
        assert "could not be restored" in station.state()["notices"][0]
    lose("table")
    with running_station(tmp_path) as station:
        send(station, "add-player", player="Cy")
        send(station, "rename-player", player="Cy", name="Di")
        assert station.state()["last"]["player"] == "Player 0"


def test_a_roll_writes_no_more_at_a_full_table(tmp_path):
    def written(players, presets):
        seat_players(tmp_path / str(players), players, presets)
        with running_station(tmp_path / str(players)) as station:
            send(station, "start", game="foul-blood", check="blood", player="Player 0")
            dice = [{"value": 1, "colour": "red"}, {"value": 5, "colour": "white"}]
            return logged_bytes(station, lambda: send(station, "answer", answer=dice, player="Player 0"))

    alone, full = written(1, 0), written(40, 100)
    assert 0 < full <= alone + 6 * 4096  # a few more pages, as the notes no longer share one; the presets take 100


@pytest.mark.parametrize("loss", ["set back", "rescued"])
def test_a_revision_that_was_lost_is_never_given_again(tmp_path, loss):
    path, correct = tmp_path / "data" / "history.sqlite3", {"type": "correct", "roll": 1, "answers": [[2]]}
    with running_station(tmp_path) as station:
        station.submit({"type": "answer", "answer": [1]})
    early, given = path.read_bytes(), []
    for _ in range(3):
        with running_station(tmp_path) as station:
            given += [station.submit(correct)["rolls"][0]["revision"] for _ in range(2)]
        path.write_bytes(early if loss == "set back" else bytes(16) + early[16:])
    assert given == sorted(set(given))


def test_the_counters_follow_a_change_from_far_back_in_the_background_and_across_a_restart(tmp_path, monkeypatch):
    monkeypatch.setattr("station.runtime.table_service.FOLLOWED_BEFORE_REPLYING", 5)
    monkeypatch.setattr("station.table.counters.log.ENTRIES_AT_ONCE", 3)
    with running_station(tmp_path) as station:
        station.submit({"type": "start", "game": "ubel-they", "check": "hero-points", "player": "Ann"})
        for _ in range(40):
            station.submit({"type": "answer", "answer": [1]})
        assert len(station.submit({"type": "correct", "roll": 2, "answers": [[6]]})["rolls"]) == 3
        station.submit({"type": "answer", "answer": [1]})
    with running_station(tmp_path) as station:
        wait_until(
            lambda: station.state()["counters"][0]["value"] == station.state()["last"]["outcome"]["points"] == 46
        )
