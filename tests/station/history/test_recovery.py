"""What is left of a history after kills, damage and full disks, and what the station says about it."""

import json
import random
import shutil
import signal
import sys
from contextlib import closing, contextmanager
from functools import cache

import pytest

from station.history import rescue
from station.history.database import FILE_NAME, DiskFullError
from station.history.rescue import Onlooker, RescueStoppedError
from station.history.store import History
from station.table.model.counters import Entry
from tests.support.mosquitto import wait_until
from tests.support.processes import StationProcess
from tests.support.tables import Table

LOG = f"{FILE_NAME}-wal"
TABLE = '{"format": 1, "padding": "%s"}' % ("long enough to spill over several pages " * 300)

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="a limit on file size stands in for a full disk")


@cache
def sample(dice):
    table = Table()
    table.throw(*[3] * dice)
    return table.revisions[0]


def rolls(first, last):
    """Every seventh is too long for one page."""
    return [sample(2 if n % 7 else 30).model_copy(update={"id": n}) for n in range(first, last + 1)]


def played(folder, first, last, killed=False):
    """Adds rolls, and leaves the folder as a clean stop or a kill does."""
    with closing(History(folder)) as history:
        for roll in rolls(first, last):
            history.commit([roll], TABLE)
        left = {path: path.read_bytes() for path in folder.iterdir()}
    for path, data in left.items() if killed else ():
        path.write_bytes(data)


def opened(folder):
    """The ids in the history, the next id, and what was announced."""
    said = []
    with closing(History(folder, said.append, Onlooker())) as history:
        return [roll["id"] for roll in history.each_roll()], history.next_id(), " ".join(said)


def spoil(path, change):
    path.write_bytes(spoiled := change(path.read_bytes()))
    return spoiled


def damaged(folder, count):
    with closing(History(folder)) as history:
        history.commit(rolls(1, count), '{"format": 1}')
    return spoil(folder / FILE_NAME, lambda data: b"X" + data[1:])


@contextmanager
def disk_full(beyond_bytes=0):
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (beyond_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_kill_alone_loses_nothing_skips_no_id_and_says_nothing(tmp_path):
    played(tmp_path, 1, 10, killed=True)
    assert opened(tmp_path) == (list(range(1, 11)), 11, "")


def test_an_older_copy_put_in_its_place_is_announced_once_and_no_id_is_used_again(tmp_path):
    played(tmp_path, 1, 5)
    shutil.copy(tmp_path / FILE_NAME, tmp_path / "copy")
    for first in (6, 1002):
        played(tmp_path, first, first + 3)
        shutil.copy(tmp_path / "copy", tmp_path / FILE_NAME)
        ids, next_id, said = opened(tmp_path)
        assert ids == [1, 2, 3, 4, 5] and next_id > first + 3 and "its last 4 rolls or corrections are missing" in said
        assert opened(tmp_path) == (ids, next_id, "")


def test_a_log_cut_in_half_is_kept_and_its_lost_rolls_are_counted(tmp_path):
    played(tmp_path, 1, 20, killed=True)
    half = spoil(tmp_path / LOG, lambda data: data[: len(data) // 2])
    ids, next_id, said = opened(tmp_path)
    assert ids == list(range(1, len(ids) + 1)) and 5 < len(ids) < 15 and next_id > 20
    assert f"{20 - len(ids)} rolls or corrections are lost" in said
    assert (tmp_path / f"{FILE_NAME}.damaged-1-wal").read_bytes() == half


@pytest.mark.parametrize(
    ("name", "change"),
    [
        (FILE_NAME, lambda data: b""),
        (FILE_NAME, None),
        (FILE_NAME, lambda data: b"X" + data[1:]),
        (LOG, lambda data: bytes(32) + data[32:]),
        (LOG, lambda data: data[:9000] + b"X" + data[9001:]),
    ],
    ids=["emptied", "deleted", "first byte", "the log's header", "a byte of the log"],
)
def test_rolls_that_only_the_log_holds_are_rescued_and_both_files_are_kept(tmp_path, name, change):
    played(tmp_path, 1, 20, killed=True)
    spoil(tmp_path / name, change) if change else (tmp_path / name).unlink()
    before = {path.name.removeprefix(FILE_NAME): path.read_bytes() for path in tmp_path.glob(f"{FILE_NAME}*")}
    before.pop("-shm")
    said = []
    with closing(History(tmp_path, said.append)) as history:
        assert [history.find(n) for n in range(1, 21)] == rolls(1, 20)
        assert (history.table_json(), len(history.unpublished(100))) == (TABLE, 20)
    assert len(said) == 1 and "20 rolls were rescued" in said[0] and "lost" not in said[0]
    assert {end: (tmp_path / f"{FILE_NAME}.damaged-1{end}").read_bytes() for end in before} == before


def test_a_deleted_history_is_announced_until_a_station_has_shown_that_and_stopped(tmp_path):
    played(tmp_path, 1, 3)
    (tmp_path / FILE_NAME).unlink()
    played(tmp_path, 1, 0, killed=True)
    ids, next_id, said = opened(tmp_path)
    assert ids == [] and next_id > 3 and "was missing" in said and "3 rolls or corrections are lost" in said
    assert opened(tmp_path)[2] == ""


def test_whichever_pages_are_lost_the_rest_come_back_unchanged_and_any_loss_is_counted(tmp_path):
    played(tmp_path / "whole", 1, 40)
    for seed in range(12):
        folder, chance = shutil.copytree(tmp_path / "whole", tmp_path / str(seed)), random.Random(seed)
        data = bytearray(b"X" + (folder / FILE_NAME).read_bytes()[1:])
        for at in chance.sample(range(0, len(data), 4096), 3):
            data[at + seed % 2 : at + 4096] = chance.randbytes(4096 - seed % 2)
        (folder / FILE_NAME).write_bytes(data)
        said = []
        with closing(History(folder, said.append, Onlooker())) as history:
            found = [roll for roll in rolls(1, 40) if history.find(roll.id) == roll]
            assert len(found) == len(history.rolls(100)) >= 25
        assert (f"{40 - len(found)} rolls or corrections are lost" in said[0]) == (len(found) < 40)


def test_a_rescue_brings_back_a_crowded_table_the_counters_log_and_how_far_the_feed_had_got(tmp_path):
    parts = {f"player {n}": json.dumps({"presets": [n] * 10 * n}) for n in range(60)}
    entries = [Entry(holder=1, position=(n, 0), before={"values": {}, "maxima": {}}, roll=n) for n in range(1, 11)]
    with closing(History(tmp_path)) as history:
        history.commit(rolls(1, 10), TABLE, entries=entries, parts=dict.fromkeys((*parts, "left"), TABLE))
        history.commit([], parts=parts | {"left": None})
        history.mark_published(history.unpublished(7)[-1][0])
    spoil(tmp_path / FILE_NAME, lambda data: b"X" + data[1:])
    with closing(History(tmp_path, onlooker=Onlooker())) as history:
        assert (history.table_json(), history.table_parts()) == (TABLE, parts)
        assert [entry for n in range(1, 11) for entry in history.entries_of(n)] == entries
        assert [sequence for sequence, _ in history.unpublished(100)] == [8, 9, 10]


def test_a_rescue_that_is_stopped_goes_on_from_where_it_was(tmp_path, monkeypatch):
    monkeypatch.setattr(rescue, "REVISIONS_AT_ONCE", 10)
    monkeypatch.setattr(rescue, "REPORT_EVERY_S", 0)
    wreck, told = damaged(tmp_path, 45), []
    with pytest.raises(RescueStoppedError):
        History(tmp_path, onlooker=Onlooker(told.append, lambda: "10 of 45" in told[-1]))
    assert not (tmp_path / FILE_NAME).exists()
    told.clear()
    with closing(History(tmp_path, told.append, Onlooker(told.append))) as history:
        assert [roll["id"] for roll in history.each_roll()] == list(range(1, 46))
        assert sum(row["count"] for row in history.face_counts()) == sum(len(roll.dice) for roll in rolls(1, 45))
    assert "20 of 45" in told[1] and "45 rolls were rescued" in told[-1]
    assert (tmp_path / f"{FILE_NAME}.damaged-1").read_bytes() == wreck and not rescue.unfinished(tmp_path / FILE_NAME)


@on_linux
def test_a_rescue_that_fills_the_disk_ends_with_the_first_roll_after_there_is_room(tmp_path):
    damaged(tmp_path, 200)
    said = []
    with disk_full(100_000):
        history = History(tmp_path, said.append, Onlooker())
        assert "rescue waits for room" in str(history.fault) and history.table_json() == '{"format": 1}'
        with pytest.raises(DiskFullError):
            history.commit(rolls(history.next_id(), history.next_id()))
    with closing(history):
        history.commit(rolls(history.next_id(), history.next_id()))
        assert history.fault is None and len(history.rolls(1000)) == 201 and "200 rolls were rescued" in said[0]


def test_a_station_shows_its_rescue_obeys_sigterm_survives_a_kill_and_ends_with_every_roll(tmp_path):
    station, count = StationProcess(tmp_path), 4000
    damaged(station.data, count)
    for stop in (signal.SIGTERM, signal.SIGKILL):
        station.log.write_text("")
        station.launch()
        wait_until(lambda: "Rescuing" in station.log.read_text(), 120)
        page = station.http.get("/")
        station.process.send_signal(stop)
        assert station.process.wait(30) == (0 if stop == signal.SIGTERM else -stop)
        assert page.status_code == 503 and "history" in page.text
        assert "Traceback" not in station.log.read_text() and not (station.data / FILE_NAME).exists()
    with station:
        assert f"{count:,} rolls were rescued" in station.state()["warnings"][0]["text"]
        assert station.send("answer", answer=[4]).json()["rolls"][0]["id"] > count


@on_linux
def test_a_station_that_starts_on_a_full_disk_serves_warns_and_plays_on_once_there_is_room(tmp_path):
    import resource

    station = StationProcess(tmp_path)
    with station:
        station.send("answer", answer=[4])
        assert station.stop() == 0
        with disk_full(2000):  # which its own log stays under
            station.launch()
        wait_until(station._serves, 120)
        assert [each["code"] for each in station.state()["warnings"]] == ["disk"]
        assert station.send("answer", answer=[5]).status_code == 507 and len(station.rolls()) == 1
        resource.prlimit(station.process.pid, resource.RLIMIT_FSIZE, resource.getrlimit(resource.RLIMIT_FSIZE))
        assert station.send("answer", answer=[6]).json()["rolls"][0]["id"] == 2
        assert station.state()["warnings"] == [] and "Traceback" not in station.log.read_text()


@pytest.mark.parametrize("loss", ["an older copy", "a damaged older copy"])
def test_a_correction_that_is_lost_never_has_its_revision_given_again(tmp_path, loss):
    given = []

    def correct():
        with closing(History(tmp_path, lambda text: None, Onlooker())) as history:
            roll = history.find(1)
            given.append(history.next_revision(roll))
            history.commit([roll.but(revision=given[-1], change="corrected")], TABLE)

    played(tmp_path, 1, 3)
    older = (tmp_path / FILE_NAME).read_bytes()
    for _ in range(3):
        correct()
        correct()
        (tmp_path / FILE_NAME).write_bytes(older if loss == "an older copy" else b"X" + older[1:])
    assert given[:2] == [2, 3] and given == sorted(set(given))
