"""Setup's routes, on a real station. The machine's Wi-Fi, power and time service are stand-ins."""

import contextlib
import io
import json
import socket
import time
import zipfile
from datetime import datetime, timedelta
from functools import partial

import httpx
import numpy as np
import pytest
from gpiozero.pins.mock import MockFactory, MockPWMPin

from station.doctor import broker, trials
from station.runtime.appliance.camera_meter import flicker
from station.runtime.assembly import Parts
from tests.support.appliances import appliance
from tests.support.discord import TOKEN, FakeDiscord
from tests.support.fake_picamera import World
from tests.support.mosquitto import Mosquitto, free_port, wait_until
from tests.support.processes import StationProcess
from tests.support.sites import FROM_ELSEWHERE, Easel, serving

SECRETS = {
    "mqtt": "mqtt://ann:broker-s3cret@127.0.0.1:{port}",
    "discord_webhook": "http://127.0.0.1:{port}/api/webhooks/1/discord-s3cret",
    "source": "http://admin:camera-s3cret@127.0.0.1:{port}/s3cret",
}


def trial(site, part, **settings):
    reply = site.http.post(f"/api/setup/tests/{part}", json={"settings": settings}).json()
    return reply.get("status"), reply.get("text") or reply["error"]


def restarted(station, path, **body):
    def boot():
        with contextlib.suppress(httpx.TransportError):
            return station.state()["boot"]

    before, reply = boot(), station.http.post(path, json=body)
    assert reply.is_success, reply.text
    wait_until(lambda: boot() not in (None, before), 120)


def test_only_the_owner_may_run_the_station(tmp_path):
    with appliance(tmp_path) as site:
        codes = site.http.get("/api/access").json()
        key = site.http.get("/api/access/gm").json()["gm_token"]
        routes = site.http.get("/openapi.json").json()["paths"]
        routes = [(verb, path) for path, verbs in routes.items() for verb in verbs if path.startswith("/api/setup")]
        assert len(routes) == 10
        for code in (codes["token"], codes["watch_token"], key):
            headers = FROM_ELSEWHERE | {"Authorization": f"Bearer {code}"}
            for verb, path in routes:
                reply = site.http.request(verb, path.format(part="pins"), json={"action": "reboot"}, headers=headers)
                assert reply.status_code in (401, 403), path
        owner = json.loads((tmp_path / "data/owner-key.json").read_text())["token"]
        site.http.get(f"/join?token={owner}", headers=FROM_ELSEWHERE)
        assert site.http.post("/api/setup/power", json={"action": "shut-down"}, headers=FROM_ELSEWHERE).is_success
        assert site.switched == ["poweroff"]
        assert site.http.post("/api/access/owner/renew", headers=FROM_ELSEWHERE).is_success
        assert site.http.get("/api/setup", headers=FROM_ELSEWHERE).is_success
        site.http.cookies.clear()
        assert site.http.get(
            "/api/setup", headers=FROM_ELSEWHERE | {"Authorization": f"Bearer {owner}"}
        ).is_client_error


def test_a_laptop_is_never_shut_down_and_keeps_its_network(tmp_path):
    with appliance(tmp_path, appliance=False) as site:
        replies = [site.http.post("/api/setup/power", json={"action": action}) for action in ("reboot", "shut-down")]
        replies.append(site.http.post("/api/setup/wifi", json={"ssid": "Club"}))
        assert [reply.status_code for reply in replies] == [409] * 3
        assert site.switched == site.network.commands == []


def test_no_secret_is_shown_back_or_reported(tmp_path):
    with appliance(tmp_path, **{name: value.format(port=free_port()) for name, value in SECRETS.items()}) as site:
        site.land(("d6", 4, "white"))
        shown = site.http.get("/api/setup")
        fields = shown.json()["settings"]
        assert fields["mqtt_username"]["value"] == "ann" and fields["mqtt_password"]["set"]
        refused = site.http.post("/api/setup/settings", json={"settings": {"discord_webhook": "s3cret"}})
        with zipfile.ZipFile(io.BytesIO(site.http.get("/api/setup/report", timeout=240).content)) as archive:
            report = b"".join(map(archive.read, archive.namelist()))
        assert b"dicestation-recording" in report
        codes = [json.loads(path.read_text()) for path in (tmp_path / "data").glob("*.json")]
        for secret in ("s3cret", *(each[name] for each in codes for name in ("token", "password") if name in each)):
            assert secret.encode() not in shown.content + refused.content + report


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"source": "/home/pi/film.mp4"}, "names no camera"),
        ({"source": "rtsp://"}, "address"),
        ({"mains_hz": 55}, "50 or 60"),
        ({"lamp_pin": 1}, "from 2 to 27"),
        ({"lamp_pin": "²"}, "from 2 to 27"),
        ({"lamp_pin": True}, "valid"),
        ({"lamp_pin": 5, "led_pin": "5"}, "GPIO 5 is set for two parts"),
        ({"mqtt": "http://hub"}, "mqtt://HOST:PORT"),
        ({"mqtt": "mqtt://hub", "mqtt_password": "alone"}, "no user name"),
        ({"mqtt_username": "a\0b"}, "one line"),
        ({"discord_webhook": "x" * 501}, "500 characters"),
        ({"port": 1}, "Setup cannot change 'port'"),
    ],
)
def test_a_bad_setting_is_refused_in_words(plain_site, settings, words):
    reply = plain_site.http.post("/api/setup/settings", json={"settings": settings})
    assert reply.status_code == 400 and words in reply.json()["error"]
    assert not (plain_site.station.settings.data / "setup.json").exists()


def test_saving_loses_neither_a_calibration_nor_what_another_phone_has_just_saved(tmp_path):
    def save(**settings):
        return site.http.post("/api/setup/settings", json={"settings": settings}).status_code

    with serving(tmp_path, parts=Parts(source=Easel(np.full((90, 160, 3), 99, np.uint8)).source)) as site:
        site.send("calibrate", action="start")
        assert save(mains_hz=60) == 409
        site.send("calibrate", action="cancel")
        assert (save(mains_hz=60), save(lamp_pin=18)) == (200, 409)
    assert json.loads((tmp_path / "data/setup.json").read_text())["settings"] == {"mains_hz": 60}


@pytest.fixture(scope="module")
def plain_site(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("plain")) as site:
        yield site


def test_saving_restarts_with_the_settings_and_one_that_stops_the_start_is_left_out(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, Mosquitto(tmp_path) as mosquitto:
        config = f'mqtt = "{mosquitto.url}"\nmqtt_username = "ann"\nmqtt_password = "pw"\n'
        config += f"broker_port = {taken.getsockname()[1]}"
        (tmp_path / "config.toml").write_text(config)
        station = StationProcess(
            tmp_path, "--config", tmp_path / "config.toml", environment={"DICESTATION_BROKER_PORT": ""}
        )
        with station:
            save = partial(restarted, station, "/api/setup/settings")
            station.send("answer", answer=[4])
            refused = station.http.post("/api/setup/settings", json={"settings": {"source": "usb:0"}})
            assert "source is set by --source, which overrides Setup" in refused.text

            save(settings={"mains_hz": "60", "mqtt": f"localhost:{mosquitto.port}"})
            shown = station.http.get("/api/setup").json()["settings"]
            assert (shown["mains_hz"]["value"], shown["source"]["overridden_by"]) == (60, "--source")
            assert (shown["mqtt_username"]["value"], shown["mqtt_password"]["set"]) == ("ann", False)

            save(settings={"mqtt": ""})  # the built-in broker, whose port is taken
            assert "saved in Setup is not used" in str(station.state()["warnings"])
            save(settings={"mqtt": None})
            shown = station.http.get("/api/setup").json()["settings"]
            assert (shown["mains_hz"]["value"], shown["mqtt_password"]["set"]) == (60, True)
            assert len(station.rolls()) == 1 and station.stop() == 0
    assert "Traceback" not in station.log.read_text()


def test_the_broker_and_discord_are_tried_before_they_are_saved(tmp_path, plain_site, monkeypatch):
    monkeypatch.setattr(broker, "CONNECT_S", 60)
    monkeypatch.setattr(broker, "ECHO_S", 60)
    with Mosquitto(tmp_path) as mosquitto, FakeDiscord() as discord:
        assert trial(plain_site, "broker", mqtt=mosquitto.url)[0] == "ok"
        assert trial(plain_site, "broker", mqtt=f"127.0.0.1:{free_port()}")[0] == "fault"
        assert trial(plain_site, "discord", discord_webhook=discord.url)[0] == "ok"
        assert discord.shown() == [trials.TEST_MESSAGE["description"]]
        discord.outage = (404, {"code": 10015}, {})
        status, text = trial(plain_site, "discord", discord_webhook=discord.url)
        assert status == "fault" and "404" in text and TOKEN not in text


def test_another_camera_is_opened_tried_and_given_back(plain_site, monkeypatch):
    world = World().plug_in(monkeypatch)
    assert "Camera Module 3" in trial(plain_site, "camera", source="picamera")[1] and not world.cameras[0].is_open
    assert trial(plain_site, "camera", source="usb:/absent")[0] == "fault"
    assert "no browser" in trial(plain_site, "camera", source="browser")[1]


def lamp_lit(number, ripple, rng):
    """A rolling shutter at 30 frames a second, under a lamp that peaks 100 times a second."""
    seconds = number / 30 + np.linspace(0, 0.02, 90)[:, None]
    grey = 110 * (1 + ripple * np.sin(200 * np.pi * seconds)) + rng.normal(0, 4, (90, 160))
    return grey.astype(np.uint8)


def test_flicker_is_told_from_noise_and_from_a_passing_hand():
    rng = np.random.default_rng(0)
    steady, flickering = ([lamp_lit(n, ripple, rng) for n in range(60)] for ripple in (0, 0.05))
    for picture in steady[20:40]:
        picture[:, 40:100] = 220
    assert flicker(steady) < trials.MOST_FLICKER / 2 and flicker(flickering) > 2 * trials.MOST_FLICKER


class Lamplit(Easel):
    ripple, rng = 0.0, np.random.default_rng(0)

    def read(self, timeout_s=2.0):
        self.image = np.dstack([lamp_lit(self._index, self.ripple, self.rng)] * 3)
        return super().read()


def test_the_mains_frequency_is_tried_on_the_running_camera(tmp_path):
    camera = Lamplit(None, fps=200)
    with serving(tmp_path, parts=Parts(source=camera.source), mains_hz=60) as site:
        wait_until(lambda: site.station.state()["camera"]["status"] == "watching")
        assert trial(site, "mains") == ("ok", "at 60 Hz the picture does not flicker")
        assert "Save it first" in trial(site, "mains", mains_hz=50)[1]
        camera.ripple = 0.05
        assert "Try 50 Hz" in trial(site, "mains")[1]


def test_the_pins_are_tried_and_the_button_then_gives_no_command(tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "BUTTON_S", 0)
    factory = MockFactory(pin_class=MockPWMPin)
    with serving(tmp_path, parts=Parts(pin_factory=factory), button_pin=17, lamp_pin=18) as site:
        assert "was not pressed" in trial(site, "pins")[1]
        assert [each.state for each in factory.pin(18).states] == [False, True, False, True]
        tap = lambda _: (factory.pin(17).drive_low(), factory.pin(17).drive_high())  # noqa: E731
        monkeypatch.setattr(site.station.appliance.pins._pins.buzzer, "play", tap)
        assert trial(site, "pins") == ("ok", "tried: button on GPIO 17, lamp on GPIO 18")
        assert site.station.state()["notices"] == []
    factory.close()


def test_with_no_network_time_rolls_take_the_first_joined_browsers_until_it_comes(tmp_path):
    def rolled_ahead():
        made = datetime.fromisoformat(site.send("answer", answer=[3])[0]["time"])
        return round((made - datetime.now().astimezone()) / timedelta(days=1))

    def offer(days, headers=None):
        return site.http.post("/api/clock", json={"epoch_ms": 1000 * (time.time() + days * 86400)}, headers=headers)

    with appliance(tmp_path) as site:
        joined = FROM_ELSEWHERE | {"Authorization": f"Bearer {site.http.get('/api/access').json()['token']}"}
        asked = [site.http.get("/api/access", headers=each).json().get("wants_time") for each in (joined, None)]
        assert asked == [True, None]  # the station's own screen has the same wrong clock
        assert offer(3, FROM_ELSEWHERE).status_code == 401
        assert [offer(days, joined).json()["taken"] for days in (-400, 1e9, 14, 20)] == [False, False, True, False]
        assert rolled_ahead() == 14
        (site.time_sync / "synchronized").touch()
        assert rolled_ahead() == 0
