"""Backups of a folder that the first release wrote, and of a station in play."""

import contextlib
import errno
import io
import itertools
import json
import os
import shutil
import sqlite3
import threading
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from station.cli.main import main
from station.runtime import backup_files, restoring
from station.settings import Settings, load_settings
from station.table.model.audience import Audience
from tests.support.sites import FROM_ELSEWHERE, serving
from tests.support.stations import land, running_station, warning

RELEASED = Path(__file__).parents[2] / "release" / "1950edc" / "data"
FOUR = {"type": "answer", "answer": [4]}
SETTINGS = """id = "north"
mains_hz = 60
host_names = ["dice.example"]
source = "rtsp://admin:hush1@127.0.0.1/video?key=hush2"
mqtt = "mqtt://ann:hush3@127.0.0.1:1884"
mqtt_password = "hush4"
"""


def run(*words):
    return main([str(word) for word in words])


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def repacked(path, **changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["backup.json"] = json.dumps(json.loads(members["backup.json"]) | changes.pop("manifest", {}))
    with zipfile.ZipFile(changed := io.BytesIO(), "w") as archive:
        for name, data in (members | changes).items():
            archive.writestr(name, data)
    return changed.getvalue()


@pytest.fixture
def saved(tmp_path):
    shutil.copytree(RELEASED, tmp_path / "old" / "data")
    for private in ("https.pem", "owner-key.json", "watch-link.json", "settings.json"):
        (tmp_path / "old/data" / private).write_text("hush")
    (tmp_path / "old.toml").write_text(SETTINGS)
    assert run("backup", tmp_path / "a.zip", "--data", tmp_path / "old/data", "--config", tmp_path / "old.toml") == 0
    return tmp_path / "a.zip"


def test_a_new_card_gets_the_rolls_photos_players_profile_and_settings_but_no_secret(tmp_path, saved):
    with zipfile.ZipFile(saved) as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
    assert b"hush" not in everything
    assert json.loads((RELEASED / "access.json").read_text())["token"].encode() not in everything

    with running_station(tmp_path / "old") as old:
        rolls, players = old.history.rolls(), old.state()["players"]
    saved.write_bytes(repacked(saved, manifest={"made": str(datetime.now().astimezone() - timedelta(days=1))}))
    assert run("restore", saved, "--data", tmp_path / "new/data", "--config", tmp_path / "new.toml") == 0
    settings = load_settings(tmp_path / "new.toml", {})
    assert (settings.id, settings.mains_hz, settings.host_names) == ("north", 60, ("dice.example",))
    assert (settings.mqtt, settings.source) == ("mqtt://127.0.0.1:1884", None)
    assert files_in(tmp_path / "new/data/profile") == files_in(RELEASED / "profile")
    with running_station(tmp_path / "new") as new:
        assert (new.history.rolls(), new.state()["players"], new.history.unpublished(1)) == (rolls, players, [])
        assert "is from a backup of" in warning(new, "history")
        assert new.history.next_id() > rolls[0]["id"] + 8640  # more than the lost card can have used in that day
        land(new, [("d6", 4, "white")])
        assert sorted(path.parent.name for path in tmp_path.glob("new/data/recordings/*/after.jpg"))[-1] == "000005"
        assert new.public.photo("000001") == (RELEASED / "recordings/000001/after.jpg").read_bytes()
    assert files_in(RELEASED / "recordings").items() < files_in(tmp_path / "new/data/recordings").items()


def test_a_backup_taken_in_play_is_whole_and_restoring_it_reuses_no_id_and_deletes_nothing(
    tmp_path, capsys, monkeypatch
):
    monkeypatch.setenv("DICESTATION_SOURCE", "usb:1")
    data, done = tmp_path / "data", threading.Event()
    with running_station(tmp_path) as station:

        def play():
            while not done.is_set():
                station.submit(FOUR)

        station.submit(FOUR)
        (player := threading.Thread(target=play)).start()
        status = run("backup", tmp_path, "--data", data)
        done.set()
        player.join()
        last_id = station.submit(FOUR)["rolls"][0]["id"]
        (saved,) = tmp_path.glob("dicestation-table-*.zip")
        assert 'source = "usb:1"' in zipfile.ZipFile(saved).read("settings.toml").decode()
        assert (status, run("restore", saved, "--data", data)) == (0, 1)
        assert "another station is using" in capsys.readouterr().err
    before = (data / "history.sqlite3").read_bytes()
    assert run("restore", saved, "--data", data) == 0
    assert (data / "before-restore-1" / "history.sqlite3").read_bytes() == before
    with running_station(tmp_path) as station:
        ids = [roll["id"] for roll in station.history.each_roll()]
        assert ids == list(range(1, len(ids) + 1)) and 0 < len(ids) < last_id
        assert last_id < station.submit(FOUR)["rolls"][0]["id"] <= last_id + 1001


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda path: b"", "not a Dice Station backup"),
        (lambda path: path.read_bytes()[:-400], "is damaged"),
        (lambda path: (data := path.read_bytes())[:2000] + bytes(8) + data[2008:], "is damaged"),
        (lambda path: repacked(path, **{"history.sqlite3": b"no database" * 500}), "is damaged"),
        (lambda path: repacked(path, **{"history.sqlite3": b""}), "is damaged"),
        (lambda path: repacked(path, manifest={"version": 2, "made": None}), "newer release"),
    ],
    ids=["empty", "cut", "bytes changed", "no history", "empty history", "newer"],
)
def test_a_bad_backup_is_one_line_and_changes_nothing(tmp_path, saved, capsys, spoil, complaint):
    saved.write_bytes(spoil(saved))
    (tmp_path / "old/data/station.lock").touch()
    before = files_in(tmp_path)
    assert run("restore", saved, "--data", tmp_path / "old/data", "--config", tmp_path / "new.toml") == 1
    error = capsys.readouterr().err
    assert complaint in error and error.count("\n") == 1 and files_in(tmp_path) == before


def test_only_a_profiles_files_are_unpacked_and_no_file_is_overwritten(tmp_path, saved, capsys):
    strays = dict.fromkeys(["profile/../../stray.json", "stray.json", "profile/access.json", "profile/run.sh"], b"{}")
    saved.write_bytes(repacked(saved, **strays))
    assert run("restore", saved, "--data", tmp_path / "new/data") == 0
    assert files_in(tmp_path / "new/data/profile") == files_in(RELEASED / "profile") and not [*tmp_path.rglob("stray*")]
    assert run("backup", saved, "--data", tmp_path / "new/data") == run("backup", tmp_path, "--data", tmp_path) == 1
    assert ["already exists" in (error := capsys.readouterr().err), "no history in" in error] == [True, True]


def test_a_backup_is_served_to_the_game_master_alone(tmp_path):
    with serving(tmp_path) as site:
        site.send("answer", answer=[4])
        key, token = site.http.get("/api/access/gm").json()["gm_token"], site.http.get("/api/access").json()["token"]
        for headers in ({}, FROM_ELSEWHERE, FROM_ELSEWHERE | {"Authorization": f"Bearer {token}"}):
            assert site.http.get("/api/backup", headers=headers).status_code in (401, 403)
        reply = site.http.get("/api/backup", headers=FROM_ELSEWHERE | {"Authorization": f"Bearer {key}"})
    (tmp_path / "a.zip").write_bytes(reply.content)
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert key.encode() not in b"".join(map(archive.read, archive.namelist()))
    assert run("restore", tmp_path / "a.zip", "--data", tmp_path / "new/data") == 0
    with running_station(tmp_path / "new") as station:
        assert [roll["outcome"] for roll in station.history.rolls()] == [{"total": 4}]


def test_a_profile_that_shares_the_data_folder_brings_none_of_its_neighbours(tmp_path):
    data = shutil.copytree(RELEASED, tmp_path / "data")
    shutil.copytree(RELEASED / "profile", data, dirs_exist_ok=True)
    (data / "settings.json").write_text('{"mqtt_username": "dicestation-north", "mqtt_password": "hush"}')
    assert run("backup", tmp_path / "a.zip", "--data", data, "--profile", data, "--no-photos") == 0
    taken = {Path(name[8:]) for name in zipfile.ZipFile(tmp_path / "a.zip").namelist() if name.startswith("profile/")}
    assert taken == set(files_in(RELEASED / "profile"))


def throw_in_secret(station):
    start = {"type": "start", "game": "dice", "check": "roll", "params": {"notation": "1d20"}, "secret": True}
    station.seen_by(Audience.GAME_MASTER).submit(start)
    land(station, [("d20", 17, "red")])


@pytest.mark.parametrize("photos", ["--photos", "--no-photos"])
def test_restoring_over_later_throws_shows_none_of_their_photos(tmp_path, photos):
    with running_station(tmp_path / "a") as station:
        land(station, [("d6", 4, "white")])
        own = station.public.photo("000001")
    assert run("backup", tmp_path / "a.zip", "--data", tmp_path / "a/data", photos) == 0
    with running_station(tmp_path / "b") as station:
        land(station, [("d6", 2, "blue")])
        throw_in_secret(station)
    replaced = files_in(tmp_path / "b/data/recordings")
    assert run("restore", tmp_path / "a.zip", "--data", tmp_path / "b/data") == 0
    assert files_in(tmp_path / "b/data/before-restore-1/recordings") == replaced
    with running_station(tmp_path / "b") as station:
        assert station.public.photo("000001") == (own if photos == "--photos" else None)
        assert station.public.photo("000002") is None
        land(station, [("d6", 3, "white")])
        assert station.public.rolls(1)[0]["photos"][0]["name"] == "000003"


def test_a_photo_is_served_only_if_a_roll_or_a_question_that_the_viewer_sees_names_it(tmp_path):
    shutil.copytree(RELEASED / "recordings/000001", tmp_path / "data/recordings/000001")
    with running_station(tmp_path) as station:
        viewers = [station.public, station.seen_by(Audience.GAME_MASTER)]
        station.submit({"type": "add-player", "player": "000001"})
        land(station, [("d6", 4, "white")])
        land(station, [("d6", 4, "white", "cocked")])
        assert station.state()["questions"]
        served = [[bool(viewer.photo(f"{number:06}")) for number in (1, 2, 3)] for viewer in viewers]
        assert served == [[False, True, True]] * 2
        station.submit({"type": "cancel"})
        throw_in_secret(station)
        assert [bool(viewer.photo("000004")) for viewer in viewers] == [False, True]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("profile", [None, "rig"])
def test_a_restore_that_is_cut_short_at_any_step_is_all_or_nothing(tmp_path, saved, monkeypatch, profile):
    with running_station(tmp_path / "used") as station:
        land(station, [("d6", 2, "blue")])
    (tmp_path / "used/data/profile/dice").mkdir(parents=True)
    (tmp_path / "used/data/profile/dice/mine.json").write_text("{}")
    (tmp_path / "used/rig").symlink_to("data/profile")

    def held(folder):
        with contextlib.closing(sqlite3.connect(folder / "data/history.sqlite3")) as history:
            rolls = history.execute("SELECT COUNT(*) FROM rolls").fetchone()
        return rolls, files_in(folder / (profile or "data/profile")), files_in(folder / "data/recordings")

    def die_at(step, act):
        def counted(*arguments, **options):
            if next(steps) >= step:
                raise Killed
            return act(*arguments, **options)

        return counted

    outcomes = []
    for step in itertools.count():
        folder, steps = shutil.copytree(tmp_path / "used", tmp_path / str(step)), itertools.count()
        settings = Settings(data=folder / "data", profile=profile and folder / profile)
        with monkeypatch.context() as patch, contextlib.suppress(Killed), backup_files.opened(saved, "it") as backup:
            for name in ("rename", "rmdir"):
                patch.setattr(os, name, die_at(step, getattr(os, name)))
            patch.setattr(os, "fsync", lambda _: None)
            restoring.restore(backup, settings)
            break
        restoring.finish(settings.data)
        assert not [*settings.data.glob(".restor*")]
        outcomes.append(held(folder))
    before, after = held(tmp_path / "used"), held(folder)
    assert after[1:] == (files_in(RELEASED / "profile"), files_in(RELEASED / "recordings"))
    assert outcomes == [before] + [after] * (step - 1) and step > 8


def test_the_station_finishes_a_restore_and_clears_away_a_draft(tmp_path, saved):
    (tmp_path / "data/.restoring-old").mkdir(parents=True)
    with backup_files.opened(saved, "it") as backup:
        rolls = restoring.prepare(backup, Settings(data=tmp_path / "data")).rolls
    with running_station(tmp_path) as station:
        assert len(station.history.rolls(1000)) == rolls > 0
    assert not [*tmp_path.glob("data/.restor*")]


def test_a_profile_on_another_disk_is_restored(tmp_path, saved, monkeypatch):
    rig, rename = shutil.copytree(RELEASED / "profile", tmp_path / "rig"), os.rename
    (rig / "dice/mine.json").write_text("{}")
    before = files_in(rig)

    def within_one_disk(source, target):
        if Path(source).is_relative_to(rig) != Path(target).is_relative_to(rig):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(source, target)

    monkeypatch.setattr(os, "rename", within_one_disk)
    assert run("restore", saved, "--data", tmp_path / "data", "--profile", rig) == 0
    assert (files_in(rig), files_in(tmp_path / "data/before-restore-1/profile")) == (
        files_in(RELEASED / "profile"),
        before,
    )


@pytest.mark.parametrize("kept_as", ["folder", "outer folder", "its manifest", "zipped on a Mac", "zipped on Windows"])
def test_a_backup_that_was_unzipped_or_zipped_again_restores(tmp_path, saved, kept_as):
    shutil.unpack_archive(saved, folder := tmp_path / "Downloads" / "my backup")
    source = {"folder": folder, "outer folder": folder.parent, "its manifest": folder / "backup.json"}.get(kept_as)
    if source is None:
        with zipfile.ZipFile(source := tmp_path / "again.zip", "w") as archive:
            archive.mkdir("my backup")
            archive.writestr("__MACOSX/my backup/._backup.json", "resource fork")
            archive.writestr("my backup/profile/dice/._a.json", "resource fork")
            for name, data in files_in(folder.parent).items():
                archive.writestr(name.as_posix().replace("/", "/" if "Mac" in kept_as else "\\"), data)
    assert run("restore", source, "--data", tmp_path / "new/data") == 0
    for part in ("profile", "recordings"):
        assert files_in(tmp_path / "new/data" / part) == files_in(RELEASED / part)
