import codecs
import json
from pathlib import Path

import pytest

from station.errors import StationError
from station.feed.broker import Broker
from station.settings import Settings, load_settings

CLEAN = 'id = "den"\nport = 9000\ndemo = true\nmqtt = "mqtt://hub"\nmqtt_username = "Zoë"\n'


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr("station.settings.default_file", lambda: tmp_path / "absent.toml")

    def load(text=None, environment=None, **flags):
        path = tmp_path / "config.toml"
        if text is not None:
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_settings(None if text is None else path, environment or {}, **flags)

    return load


def test_flags_beat_the_environment_which_beats_the_file(load):
    environment = {"DICESTATION_PORT": "2", "DICESTATION_ID": "b", "DICESTATION_TRACEBACK": "1", "HOME": "/"}
    settings = load('port = 1\nid = "a"\nmains_hz = 60', environment, port=3, host=None)
    assert (settings.port, settings.id, settings.mains_hz, settings.host) == (3, "b", 60, "127.0.0.1")


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.encode("utf-16"),
        'ID = "den"\nPort = "9000"\nDemo = True\nMQTT = " MQTT://hub "\nMQTT-Username = "Zoë"',
        'id\u00a0= "den"\nport = 9000\ndemo = "yes"\n[MQTT]\nurl = "hub:1883"\nusername = "Zoë"',
    ],
    ids=["byte-order mark", "windows lines", "utf-16", "letter case", "a table"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, saved):
    settings = load(saved)
    assert (settings.id, settings.port, settings.demo) == ("den", 9000, True)
    assert settings.broker() == Broker("hub", 1883, "Zoë")


@pytest.mark.parametrize(
    ("text", "environment", "complaint"),
    [
        ("\nprot = 1", {}, r"unknown setting 'prot' \(.*config.toml, line 2\); did you mean port\?"),
        (None, {"DICESTATION_SORCE": "x"}, r"DICESTATION_SORCE\); did you mean source\?"),
        ("port = 70000", {}, r"port cannot be 70000 \(.*line 1\): .*65535"),
        ("port = true", {}, "port cannot be True"),
        (None, {"DICESTATION_MAINS_HZ": "55"}, "50 or 60"),
        ('id = "a/#"', {}, "MQTT topics"),
        ("id = den", {}, r"not valid TOML: .*line 1"),
        ("id = “den”", {}, "straight quotes"),
        ('data = "C:\\dice"', {}, "single quotes"),
        (CLEAN.encode("cp1252"), {}, "line 5 .* again as UTF-8"),
        ("port = 1\nPORT = 2", {}, "set twice"),
        ("led_pin = 17\nlamp_pin = 17", {}, "GPIO 17 is set for two parts"),
        ('demo = true\nsource = "usb:0"', {}, "takes no source"),
        ('mqtt = "http://me:secret@hub"', {}, "mqtt://HOST:PORT"),
        ('mqtt = "mqtt://me:secret@hub:port"', {}, "mqtt://HOST:PORT"),
        ('mqtt_password = ["secret"]', {}, "mqtt_password cannot be that"),
        ('mqtt = "mqtts://hub"\nmqtt_ca_file = "absent.pem"', {}, "absent.pem"),
        ('mqtt = "mqtt://hub"\nmqtt_ca_file = "ca.pem"', {}, "does not begin with mqtts"),
        (None, {"DICESTATION_CONFIG": "absent.toml"}, "cannot read absent.toml"),
        ("a = " + "[" * 5000, {}, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_setting_is_named_in_one_line(load, text, environment, complaint):
    with pytest.raises(StationError, match=complaint) as caught:
        load(text, environment)
    assert "\n" not in str(caught.value)
    assert "secret" not in str(caught.value)


def test_the_demo_flag_overrules_the_files_camera_and_keeps_its_own_history(load):
    real, demo = load('source = "usb:0"'), load('source = "usb:0"', demo=True)
    assert (demo.source, len({real.data, demo.data, load(id="other").data})) == (None, 3)


def test_paths_in_a_file_are_relative_to_it(load, tmp_path):
    assert load('data = "rolls"').profile_folder == tmp_path / "rolls" / "profile"
    assert load(data=Path("~/rolls")).data == Path.home() / "rolls"


def test_a_login_in_the_address_is_used_but_never_shown():
    settings = Settings(mqtt="mqtts://ann:p%40ss@[::1]")
    broker = settings.broker()
    assert (broker.user, broker.password, broker.url) == ("ann", "p@ss", "mqtts://[::1]:8883")
    assert "ss" not in repr(settings).replace("assistant", "") + repr(broker)


def saved_in_setup(folder, **settings):
    (folder / "setup.json").write_text(json.dumps({"format": 1, "settings": settings}))


def test_setup_beats_the_file_but_not_the_environment_or_a_flag(load, tmp_path):
    saved_in_setup(tmp_path, mains_hz=60, lamp_pin=5, led_pin="", source="usb:1", mqtt="mqtt://hub", mqtt_username="a")
    file, environment = 'data = "."\nmains_hz = 50\nled_pin = 27', {"DICESTATION_LAMP_PIN": "6"}
    settings = load(file, environment, source="none", mqtt="mqtt://other")
    assert (settings.mains_hz, settings.led_pin, settings.lamp_pin, settings.source) == (60, None, 6, "none")
    assert settings.broker() == Broker("other")
    assert settings.origins.overriding == {"lamp_pin": "DICESTATION_LAMP_PIN", "source": "--source", "mqtt": "--mqtt"}
    assert load(file, demo=True).source is None


def test_a_saved_setting_that_no_longer_fits_is_left_out_alone(load, tmp_path):
    saved_in_setup(tmp_path, mains_hz=60, lamp_pin=17, port=1)
    settings = load('data = "."\nbutton_pin = 17')
    assert (settings.mains_hz, settings.lamp_pin, settings.button_pin, settings.port) == (60, None, 17, 8080)
    assert "GPIO 17 is set for two parts" in settings.origins.fault


@pytest.mark.parametrize(
    "text", ["", "[]", '{"format": 2}', '{"format": 1, "settings": 3}', '{"format": 1, "settings": {"mqtt": [1]}}']
)
def test_a_damaged_setup_file_stops_nothing(load, tmp_path, text):
    clean = load('data = "."')
    (tmp_path / "setup.json").write_text(text)
    assert load('data = "."') == clean and "saved in Setup is not used" in load('data = "."').origins.fault
