"""Cameras, disks, profiles and clocks go wrong under a running station."""

import errno
import socket
import threading
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from firmware.watchdog import Watchdog
from station.runtime import capture
from station.runtime.appliance.facade import Machine
from station.runtime.assembly import Parts
from station.table.refusal import Refusal
from tests.support.cameras import FaultyCamera
from tests.support.films import TRAY, d6
from tests.support.mosquitto import PATIENCE_S, wait_until
from tests.support.stations import land, last_id, running_station, warning, watching
from vision.scenes.films.film import Film

TYPED = {"type": "answer", "answer": [1]}


def totals(station):
    return [roll["outcome"]["total"] for roll in station.history.each_roll()]


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(capture, "LONGEST_RETRY_S", 0.1)


@pytest.mark.parametrize("fault", ["unplugged", "frozen", "hung"])
def test_a_camera_that_stops_is_reported_and_comes_back_without_counting_old_dice(tmp_path, fault):
    camera, film = FaultyCamera(), Film(TRAY)
    with running_station(tmp_path, parts=camera.parts()) as station:
        watching(station)
        camera.play(film.rest().throw(d6(2, -40)).rest())
        assert wait_until(lambda: totals(station)) == [2]

        camera.fault = fault
        assert "amera" in wait_until(lambda: warning(station, "camera"))
        station.submit(TYPED)
        camera.skip(film.throw(d6(6, 0)).rest())

        camera.fault = None
        watching(station)
        camera.play(film.rest().throw(d6(4, 50, 30)).rest())
        wait_until(lambda: 4 in totals(station))
        assert (totals(station), warning(station, "camera")) == ([2, 1, 4], None)


def test_a_camera_that_stops_is_reported_though_closing_it_hangs(tmp_path):
    camera, released = FaultyCamera(), threading.Event()
    camera.close = released.wait
    with running_station(tmp_path, parts=camera.parts()) as station:
        watching(station)
        camera.fault = "unplugged"
        assert "Check its cable" in wait_until(lambda: warning(station, "camera"))
        released.set()


def test_a_picture_that_freezes_in_mid_tumble_is_no_rest(tmp_path):
    camera, film = FaultyCamera(), Film(TRAY)
    with running_station(tmp_path, parts=camera.parts()) as station:
        watching(station)
        film.rest().throw(d6(2, -40))
        camera.freeze_on = film.shots[-3]
        del film.shots[-2:]
        camera.play(film)
        assert "frozen" in wait_until(lambda: warning(station, "camera"))
        assert (totals(station), station.state()["questions"]) == ([], [])


def test_with_no_camera_at_the_start_the_watchdog_is_fed_and_a_camera_is_found_later(tmp_path_factory):
    folder, camera = tmp_path_factory.mktemp("w"), FaultyCamera("unplugged")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(folder / "notify"))
        systemd.settimeout(PATIENCE_S)
        watchdog = Watchdog({"NOTIFY_SOCKET": str(folder / "notify")})
        with running_station(folder, parts=camera.parts(watchdog=watchdog)) as station:
            assert {systemd.recv(99), systemd.recv(99)} == {b"READY=1", b"WATCHDOG=1"}
            assert warning(station, "camera") == "Camera stopped. Check its cable."
            with pytest.raises(Refusal, match="type the dice"):
                station.submit({"type": "read-again"})
            camera.fault = None
            watching(station)


def test_on_a_full_disk_photos_give_way_and_then_rolls_are_refused_whole(tmp_path):
    with running_station(tmp_path) as station:
        land(station, [("d6", 6, "red")])
        photo = station.history.roll(1)["photos"][0]["name"]
        limit = "PRAGMA max_page_count = {}"  # SQLite then fails just as it does on a full disk
        station.history._rows(limit.format(1))
        with pytest.raises(Refusal, match="is full") as refusal:
            for _ in range(100):
                station.submit(TYPED)
        stored = totals(station)
        assert (refusal.value.status, station.public.photo(photo), last_id(station.state())) == (
            507,
            None,
            len(stored),
        )
        assert "free some space" in warning(station, "disk")

        station.history._rows(limit.format(10**6))
        assert station.submit(TYPED)["rolls"][0]["id"] == len(stored) + 1
        assert warning(station, "disk") is None


def test_a_roll_is_kept_when_its_photo_cannot_be(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with running_station(tmp_path) as station:
        monkeypatch.setattr(Path, "write_bytes", full)
        land(station, [("d6", 6, "red")])
        roll = station.history.roll(1)
        assert (roll["outcome"], roll["photos"], roll["dice"][0]["source"]) == ({"total": 6}, [], "read")
        assert "No space left" in warning(station, "photos")


def test_a_damaged_profile_and_history_are_reported_and_kept(tmp_path):
    profile, history = tmp_path / "data" / "profile" / "profile.json", tmp_path / "data" / "history.sqlite3"
    profile.parent.mkdir(parents=True)
    for path in (profile, history):
        path.write_bytes(b"{ruined")
    with running_station(tmp_path) as station:
        land(station, [("d6", 6, "red")])
        assert totals(station) == [6]
        assert str(profile) in warning(station, "profile")
        assert "history.sqlite3.damaged-1" in warning(station, "history")
    assert profile.read_bytes() == history.with_name("history.sqlite3.damaged-1").read_bytes() == b"{ruined"


def test_jumps_of_the_clock_change_no_order(tmp_path):
    now = [datetime(2026, 12, 24, 20, tzinfo=UTC)]
    clock = SimpleNamespace(now=lambda: now[0], synced=None)
    with running_station(tmp_path, parts=Parts(machine=Machine(clock=clock))) as station:
        for value, year in enumerate((2026, 1970, 2099, 2026), start=1):
            now[0] = now[0].replace(year=year)
            station.submit({"type": "answer", "answer": [value]})
        assert [roll["time"][:4] for roll in station.history.rolls()] == ["2026", "2099", "1970", "2026"]
        assert station.submit({"type": "undo"})["rolls"][0]["outcome"] == {"total": 4}
        assert totals(station) == [1, 2, 3, 4]


def test_a_listener_that_fails_stops_no_roll(tmp_path):
    with running_station(tmp_path) as station:
        stop = station.public.listen(lambda kind, payload: 1 / 0)
        assert station.submit(TYPED)["rolls"][0] == station.state()["last"]
        stop()
