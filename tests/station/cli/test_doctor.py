import json
import os
import shutil
import zipfile
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from calibration.drift import view_jpeg
from calibration.profile import Profile, save_profile
from firmware import picamera
from station.cli.main import main
from station.doctor import broker, software
from station.doctor.broker import check_broker
from station.doctor.hardware import check_hardware
from station.doctor.software import check_disk, check_models, check_profile
from station.history.database import lock_folder
from station.runtime.assembly import assemble
from station.settings import Settings
from station.table.model.audience import Audience
from station.web.listening import listen
from station.web.server import WebServer
from tests.support.drawn_rig import Rig
from tests.support.fake_picamera import World
from tests.support.mosquitto import Mosquitto, free_port, wait_until
from tests.support.stations import land, running_station
from vision.dice.reader import DiceReader
from vision.dice.values import DiceReading

RIG = Rig(size_px=(576, 324))


@pytest.fixture
def world(monkeypatch):
    monkeypatch.setitem(picamera.MODES, "imx708", picamera.Mode("Small camera", RIG.size_px, 10))
    return World(picture=RIG.view(), right_dioptres=9.0).plug_in(monkeypatch)


@pytest.fixture
def doctor(tmp_path, monkeypatch, capsys):
    for name in [name for name in os.environ if name.startswith("DICESTATION_")]:
        monkeypatch.delenv(name)

    def run(*arguments, settings=""):
        (tmp_path / "settings.toml").write_text(f'data = "data"\n{settings}')
        status = main(["doctor", "--config", str(tmp_path / "settings.toml"), *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


def test_a_sound_station_passes_and_nothing_is_left_behind(tmp_path, doctor, world):
    save_profile(tmp_path / "rig", Profile(RIG.size_px, empty_jpegs={"tray": view_jpeg(RIG.view())}))
    status, out, _ = doctor("--json", "--profile", tmp_path / "rig", "--photo", tmp_path / "view.jpg")
    found = {each["name"]: each for each in map(json.loads, out.splitlines())}
    assert status == 0 and list(found) == ["camera", "pins", "broker", "models", "profile", "disk"]
    assert "Small camera, 576x324" in found["camera"]["text"] and " ms" in found["models"]["text"]
    assert found["profile"]["status"] == "ok" and cv2.imread(str(tmp_path / "view.jpg")).shape == (324, 576, 3)
    assert not (tmp_path / "data").exists() and not world.cameras[0].is_open


def test_every_fault_is_listed_not_just_the_first(tmp_path, doctor, world):
    world.ids = []
    (tmp_path / "data" / "profile").mkdir(parents=True)
    (tmp_path / "data" / "profile" / "profile.json").write_text("{")
    status, out, err = doctor("--mqtt", f"mqtt://127.0.0.1:{free_port()}", settings="lamp_pin = 1")
    faults = dict(line.split(maxsplit=2)[1:] for line in out.splitlines() if line.startswith("FAULT"))
    assert status == 1 and list(faults) == ["camera", "pins", "broker", "profile"] and err.count("\n") == 1
    assert "ribbon cable" in faults["camera"] and "mosquitto" in faults["broker"] and "calibrate" in faults["profile"]
    assert (tmp_path / "data" / "profile" / "profile.json").read_text() == "{"


def test_the_report_shows_the_camera_each_stage_and_the_public_throws_alone(tmp_path, doctor, world, capsys):
    with running_station(tmp_path) as station:
        land(station, [("d6", 4, "white")])
        secret = {"type": "start", "game": "dice", "check": "roll", "params": {"notation": "d20"}, "secret": True}
        station.seen_by(Audience.GAME_MASTER).submit(secret)
        land(station, [("d20", 17, "red")])
    before = sorted((tmp_path / "data").rglob("*"))
    status, out, _ = doctor("--report", tmp_path / "report.zip")
    assert status == 0 and f"written to {tmp_path / 'report.zip'}" in out
    with zipfile.ZipFile(tmp_path / "report.zip") as archive:
        report = json.loads(archive.read("report.json"))
        assert sorted(name for name in archive.namelist() if "/" in name) == [
            "recordings/000001/after.jpg",
            "recordings/000001/recording.json",
        ]
        archive.extractall(tmp_path / "sent")
    assert report["missing"] == {} and report["camera"]["modes"] == ["SRGGB10_CSI2P (2304, 1296)"]
    assert report["versions"]["numpy"] == np.__version__ and len(report["findings"]) == 6
    assert len(report["timings_ms"]) == 5 and min(report["timings_ms"].values()) > 0
    assert [path for path in (tmp_path / "data").rglob("*") if path not in before and "sqlite3-" not in path.name] == []
    assert main(["replay", "--json", str(tmp_path / "sent/recordings/000001")]) == 0
    assert [die["value"] for die in json.loads(capsys.readouterr().out)["dice"]] == [4]
    assert "already exists" in doctor("--report", tmp_path / "report.zip")[2]


def test_an_unknown_setting_is_one_line(doctor):
    status, out, err = doctor(settings="buton_pin = 17")
    assert (status, out) == (1, "") and "did you mean button_pin" in err and err.count("\n") == 1


def test_a_black_picture_is_a_fault(tmp_path, world):
    world.picture //= 32
    camera = check_hardware(Settings(data=tmp_path)).camera
    assert camera.status == "fault" and "Uncover the lens" in camera.text


def test_a_running_station_is_asked_about_its_camera(tmp_path):
    with listen("127.0.0.1", 0) as listener:
        settings = Settings(data=tmp_path, source="usb:/absent/camera", port=listener.getsockname()[1], broker_port=0)
        with assemble(settings) as station:
            web = WebServer(station, listener, tmp_path, station.broker, ())
            web.start()
            try:
                wait_until(lambda: station.state()["camera"]["status"] == "stopped")
                camera = check_hardware(settings.model_copy(update={"source": "none"})).camera
            finally:
                web.stop()
    assert camera.status == "fault" and "/absent/camera" in camera.text


def test_a_station_that_does_not_answer_is_a_fault(tmp_path):
    with lock_folder(tmp_path):
        camera = check_hardware(Settings(data=tmp_path, port=free_port())).camera
    assert camera.status == "fault" and "does not answer" in camera.text


@pytest.mark.parametrize(
    ("rules", "status", "words"),
    [
        ("allow_anonymous true", "ok", "passes a message on"),
        ("allow_anonymous false", "fault", "user name and password"),
        ("allow_anonymous true\nacl_file {acl}", "fault", "read and write dicestation/table/#"),
    ],
)
def test_the_broker_must_take_the_login_and_its_messages(tmp_path, monkeypatch, rules, status, words):
    monkeypatch.setattr(broker, "CONNECT_S", 60)
    monkeypatch.setattr(broker, "ECHO_S", 60 if status == "ok" else 0.3)
    (tmp_path / "acl").write_text("topic read #\n")
    with Mosquitto(tmp_path, rules.format(acl=tmp_path / "acl")) as mosquitto:
        found = check_broker(Settings(mqtt=mosquitto.url))
    assert found.status == status and words in found.text


def test_models_that_are_missing_or_misread_are_a_fault(tmp_path, monkeypatch):
    for reader in (lambda: DiceReader(tmp_path), lambda: SimpleNamespace(read=lambda *_: DiceReading(()))):
        monkeypatch.setattr(software, "DiceReader", reader)
        found = check_models()
        assert found.status == "fault" and "install" in found.text.lower()


def test_the_profile_is_compared_with_what_the_camera_sees(tmp_path):
    assert "/calibrate" in check_profile(tmp_path, None).text
    save_profile(tmp_path, Profile(RIG.size_px, empty_jpegs={"tray": view_jpeg(RIG.view())}))
    found = check_profile(tmp_path, Rig(size_px=RIG.size_px, over_mm=(20, 20)).view())
    assert found.status == "note" and "has moved" in found.text
    (tmp_path / "bowl.npz").write_text("junk")
    assert check_profile(tmp_path, None).status == "fault"


@pytest.mark.parametrize(("free_mb", "status"), [(5, "fault"), (100, "note"), (5000, "ok")])
def test_the_disk_is_judged_by_its_free_space(tmp_path, monkeypatch, free_mb, status):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free_mb * 10**6))
    assert check_disk(Settings(data=tmp_path / "not" / "yet")).status == status


def test_a_data_folder_that_cannot_be_written_is_a_fault(tmp_path):
    (tmp_path / "file").touch()
    assert "cannot write" in check_disk(Settings(data=tmp_path / "file" / "data")).text
