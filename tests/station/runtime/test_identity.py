"""A player through the running station: one identity whatever the name, stored apart from the rolls in progress."""

import csv
import io
import sqlite3
from contextlib import closing

from station.history.database import FILE_NAME
from station.web.export import csv_chunks
from tests.support.full_tables import logged_bytes, seat_players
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
