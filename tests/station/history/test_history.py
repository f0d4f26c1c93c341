import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from station.history.database import FILE_NAME, HistoryError
from station.history.store import History
from tests.support.stations import running_station
from tests.support.tables import Table


def evenings(count=3):
    """Ann's and Bo's rolls in turn, two games, ten rolls an evening."""
    table = Table()
    table.claim(Ann="red", Bo="blue")
    for _ in range(count):
        table.send("cancel")
        for number in range(10):
            if number == 6:
                table.start("supercity", "spot", mind=3)
            table.throw(("d6", number % 6 + 1, ("red", "blue")[number % 2]))
        table.now += timedelta(days=7)
    return table


@pytest.fixture
def history(tmp_path):
    with closing(History(tmp_path)) as opened:
        yield opened


def ids(rolls):
    return [roll["id"] for roll in rolls]


def test_pages_by_evening_player_and_game(history):
    history.commit(evenings().revisions)
    assert ids(history.rolls(3)) == [30, 29, 28]
    assert ids(history.rolls(3, before=28)) == [27, 26, 25]
    assert ids(history.rolls(after=28)) == [30, 29]
    assert ids(history.rolls(evening="2026-12-31", player="Bo", game="supercity")) == [20, 18]
    assert ids(history.each_roll(game="supercity", player="Ann")) == [7, 9, 17, 19, 27, 29]
    assert history.evenings() == [{"evening": day, "rolls": 10} for day in ("2027-01-07", "2026-12-31", "2026-12-24")]
    assert (history.players(), history.games()) == (["Ann", "Bo"], ["dice", "supercity"])
    assert history.rolls(player="' OR 1=1 --") == []
    assert (history.roll(10**30), ids(history.rolls(1, before=10**30))) == (None, [30])


def test_revisions_are_kept_and_the_counts_follow_the_newest(history):
    table = Table()
    table.throw(1, 1, 2)
    table.throw(6)
    table.answer([3])
    table.send("correct-die", roll=1, die=0, value=5)
    table.send("undo", roll=2)
    table.send("apply", roll=1, player="Ann")
    history.commit(table.revisions)
    assert [roll["outcome"]["total"] for roll in history.revisions(1)] == [4, 8, 8]
    assert [(roll["id"], roll["revision"]) for roll in history.rolls()] == [(3, 1), (2, 2), (1, 3)]
    counts = [(row["player"], row["value"], row["count"]) for row in history.face_counts()]
    assert counts == [("Ann", 1, 1), ("Ann", 2, 1)]


def test_the_outbox_the_table_and_command_ids_outlast_a_restart(tmp_path):
    with closing(History(tmp_path)) as history:
        history.commit(evenings(1).revisions, '{"format": 1}', "c1")
        history.mark_published(history.unpublished(4)[-1][0])
    with closing(History(tmp_path)) as history:
        assert [sequence for sequence, _ in history.unpublished(100)] == [5, 6, 7, 8, 9, 10]
        assert (history.table_json(), history.next_id()) == ('{"format": 1}', 11)
        assert (history.has_seen("c1"), history.has_seen("c2")) == (True, False)


def test_a_commit_that_fails_stores_nothing(history):
    first, second = evenings(1).revisions[:2]
    with pytest.raises(HistoryError):
        history.commit([first, second, second], "{}", "c1")
    assert (history.rolls(), history.table_json(), history.has_seen("c1"), history.next_id()) == ([], None, False, 1)


def test_a_second_station_is_kept_out_of_the_folder(history, tmp_path):
    with pytest.raises(HistoryError, match="another station is using"):
        History(tmp_path)


def test_a_newer_history_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        database.execute("PRAGMA user_version = 3")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(HistoryError, match="newer release"):
        History(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


@pytest.mark.parametrize(
    ("spoil", "least_rescued"),
    [
        (lambda data: b"not a database" * 500, 0),
        (lambda data: data[:16] + bytes(84) + data[100:], 30),
        (lambda data: data[: data.index(b'{"id":15,')], 10),
        (lambda data: data[:-20480] + b"\xff" * 4096 + data[-16384:], 20),
        (lambda data: b"", 0),
        (lambda data: data.replace(b'{"id":30,"rev', b'{"id":30,"\xff\xff\xff'), 29),
        (lambda data: data.replace(b'{"id":30,"rev', b'{"id":30,"xxx'), 29),
    ],
    ids=["overwritten", "header", "cut short", "a page lost", "emptied", "bytes in a roll", "letters in a roll"],
)
def test_a_damaged_history_is_kept_and_its_ids_are_not_reused(tmp_path, spoil, least_rescued):
    with closing(History(tmp_path)) as history:
        history.commit(evenings().revisions)
    path = tmp_path / FILE_NAME
    path.write_bytes(damaged := spoil(path.read_bytes()))
    (tmp_path / f"{FILE_NAME}.damaged-1").write_bytes(b"an earlier one")

    for expected_messages in (1, 0):
        messages = []
        with closing(History(tmp_path, messages.append)) as history:
            history.latest()
            assert history.next_id() > 30
            assert len(history.rolls()) >= least_rescued
        assert [f"{FILE_NAME}.damaged-2" in message for message in messages] == [True] * expected_messages
    assert (tmp_path / f"{FILE_NAME}.damaged-2").read_bytes() == damaged
    assert (tmp_path / f"{FILE_NAME}.damaged-1").read_bytes() == b"an earlier one"


def test_damage_that_is_met_in_use_is_handled_alike(tmp_path, monkeypatch):
    monkeypatch.setattr("station.history.database.CHECKED_WHOLE_BELOW_BYTES", 0)
    with closing(History(tmp_path)) as history:
        history.commit(evenings().revisions, '{"format": 1}')
    path = tmp_path / FILE_NAME
    data = path.read_bytes()
    path.write_bytes(data[:-20480] + b"\xff" * 4096 + data[-16384:])
    messages = []
    with closing(History(tmp_path, messages.append)) as history:
        assert messages == []
        assert 20 <= len(history.rolls()) < 30
        assert (len(messages), history.table_json()) == (1, '{"format": 1}')


def test_a_history_of_format_1_plays_on(tmp_path):
    """Never make this file again: it stands for the histories that people already have."""
    (tmp_path / "data").mkdir()
    with closing(sqlite3.connect(tmp_path / "data" / FILE_NAME)) as database:
        database.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
    with running_station(tmp_path) as station:
        state = station.state()
        assert [(player["name"], player["presets"][0]["name"]) for player in state["players"]] == [("Ann", "Bite")]
        assert (state["last"]["outcome"], state["last"]["revision"]) == ({"total": 9}, 2)
        assert station.submit({"type": "answer", "answer": [6, 5, 2], "id": "first"})["repeat"]
        (roll,) = station.submit({"type": "answer", "answer": [3]})["rolls"]
        assert (roll["id"], roll["player"], roll["answers"]) == (2, "Ann", [[6, 5, 2], [3]])
        assert station.submit({"type": "undo", "roll": 1})["rolls"][0]["revision"] == 3


def test_an_upgrade_that_fails_leaves_format_1_as_it_was(tmp_path):
    def run(script):
        with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
            database.executescript(script)
            return database.execute("PRAGMA user_version").fetchone()[0], list(database.iterdump())

    run(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
    before = run("CREATE INDEX rolls_by_opponent ON rolls (status)")  # in the way of the upgrade's third step
    with pytest.raises(HistoryError):
        History(tmp_path)
    assert run("") == before
    run("DROP INDEX rolls_by_opponent")
    with closing(History(tmp_path)) as history:
        assert ids(history.rolls(player="ann")) == [1]
    assert run("")[0] == 2
