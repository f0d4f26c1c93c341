"""A browser's frames through the route, over HTTPS. The films are drawn, and the watcher and readers are real."""

import os
import socket
import time
from datetime import UTC, datetime, timedelta
from functools import cache

import cv2
import numpy as np
import pytest
from cryptography import x509

from calibration.profile import load_profile
from station.errors import StationError
from station.web import https
from station.web.guard import Rate
from station.web.routes import camera as routes
from tests.support import bowls
from tests.support.drawn_rig import Rig
from tests.support.mosquitto import wait_until
from tests.support.phone_camera import FPS, as_frame, over_https
from tests.support.sites import FROM_ELSEWHERE, serving
from tests.support.stations import warning
from tests.support.videos import pictures_of
from vision.scenes.dice.tray import DrawnDie, Tray
from vision.scenes.films.film import Film

TRAY = Tray(0, (640, 360), width_mm=190)
DICE = (DrawnDie("d6", 5, -30, 10, yaw_deg=20), DrawnDie("d6", 3, 25, -15, yaw_deg=50))
EMPTY = as_frame(TRAY.floor)


@cache
def a_throw():
    film = Film(TRAY, fps=FPS).rest(0.4).throw(*DICE, seconds=0.5).rest(1.2)
    return [as_frame(picture) for picture in pictures_of(film)]


class Phone:
    """Sends each frame as soon as the last has been taken, so that a busy machine loses none."""

    def __init__(self, site, http):
        self.site, self.http, self.ms = site, http, 1000.0

    def post(self, jpeg, headers=None, **query):
        self.ms += 1000 / FPS
        return self.http.post("/api/frames", params={"ms": self.ms} | query, content=jpeg, headers=headers)

    def send(self, *jpegs):
        """The last reply's aim."""
        for jpeg in jpegs:
            reply = self.post(jpeg).raise_for_status()
            while self.site.station.public.browser_camera.wait_for_frame(0):
                time.sleep(0.001)
        return reply.json()["aim"]

    def hold(self, jpeg, condition):
        """Shows one picture until `condition(aim)` holds, and returns that aim."""
        return wait_until(lambda: condition(aim := self.send(jpeg)) and [aim], 60)[0]

    def totals(self):
        return [roll["outcome"]["total"] for roll in self.site.rolls()]

    @property
    def status(self):
        return self.site.station.state()["camera"]["status"]


@pytest.fixture
def phone(tmp_path, monkeypatch):
    monkeypatch.setattr(routes, "FRAME_RATE", Rate(burst=10**6, per_second=1))
    with (
        serving(tmp_path, source="browser", https_port=0) as site,
        over_https(site.server.https_port, tmp_path / "data") as http,
    ):
        yield Phone(site, http)


def test_a_throw_counts_once_though_the_phone_locks_reloads_and_turns(phone):
    station, frames = phone.site.station, a_throw()
    assert (station.state()["camera"], warning(station, "camera")) == ({"status": "none", "source": "browser"}, None)
    phone.send(*frames)
    aim = phone.hold(frames[-1], lambda aim: aim["dice"] and phone.totals())
    assert (phone.status, phone.totals(), aim["flaws"], len(aim["dice"])) == ("watching", [8], [], 2)
    phone.send(*[frames[-1]] * FPS)
    assert phone.site.http.get(f"/api/photos/{phone.site.rolls()[0]['photos'][0]['name']}.jpg").is_success

    for late_ms, jpeg in enumerate(frames[4:10]):
        assert not phone.post(jpeg, ms=phone.ms - 500 + late_ms).json()["used"]
    wait_until(lambda: phone.status == "stopped")
    assert "The camera has gone" in warning(station, "camera")
    phone.ms = 0
    phone.hold(frames[-1], lambda aim: len(aim["dice"]) == 2)
    assert (phone.status, warning(station, "camera"), station.state()["notices"]) == ("watching", None, [])

    upright = as_frame(cv2.rotate(TRAY.draw(DICE).image, cv2.ROTATE_90_CLOCKWISE))
    phone.send(*[upright] * 2 * FPS)
    assert "missed a moment" in station.state()["notices"][0]
    phone.send(*[EMPTY] * FPS, *frames)
    phone.hold(frames[-1], lambda _: len(phone.totals()) > 1)
    assert (phone.totals(), station.state()["questions"]) == ([8, 8], [])

    wait_until(lambda: phone.status == "stopped")
    assert phone.site.http.post("/api/camera/stop").is_success
    wait_until(lambda: (phone.status, warning(station, "camera")) == ("none", None))


def test_dice_that_a_hand_covers_when_frames_come_back_are_no_throw(phone):
    third = DrawnDie("d6", 2, 60, 30, yaw_deg=10)
    phone.send(*[EMPTY] * FPS)
    phone.ms += 1500
    film = Film(TRAY, DICE, fps=FPS).reach(-30, 10)
    del film.shots[:-1]
    film.withdraw().throw(third, seconds=0.5).rest(1.5)
    phone.send(*map(as_frame, pictures_of(film)))
    assert "missed a moment" in phone.site.station.state()["notices"][0]
    film.shots.clear()
    *rolling, last = map(as_frame, pictures_of(film.throw(DrawnDie("d6", 6, -65, -25), seconds=0.5).rest(1)))
    phone.send(*rolling)
    phone.hold(last, lambda _: phone.totals())
    assert (phone.totals(), phone.site.station.state()["questions"]) == ([6], [])


def test_a_phone_that_is_propped_over_lying_dice_gives_no_roll_and_no_warning(phone):
    def carried(picture, away):
        move = cv2.getRotationMatrix2D((320, 180), 30 * away, 1 + away / 2)
        move[:, 2] += (600 * away, 150 * away)
        return as_frame(cv2.warpAffine(picture, move, TRAY.size_px, borderValue=(40, 60, 110)))

    lying, station = TRAY.draw(DICE).image, phone.site.station
    phone.send(*[carried(lying, 1.2)] * 2 * FPS)
    phone.send(*(carried(lying, away) for away in np.linspace(1.2, 0, 25)), *[as_frame(lying)] * 3 * FPS)
    phone.hold(as_frame(lying), lambda aim: len(aim["dice"]) == 2)
    assert (phone.totals(), station.state()["warnings"]) == ([], [])
    assert "has moved" in station.state()["notices"][0]
    film = Film(TRAY, DICE, fps=FPS).throw(DrawnDie("d6", 6, -65, -25), seconds=0.5).rest(1)
    *rolling, last = map(as_frame, pictures_of(film))
    phone.send(*rolling)
    phone.hold(last, lambda _: phone.totals())
    assert (phone.totals(), station.state()["questions"]) == ([6], [])


def test_nothing_is_told_of_the_picture_while_secret_dice_may_lie_in_it(phone):
    site, frames = phone.site, a_throw()
    key = {"Authorization": "Bearer " + site.http.get("/api/access/gm").json()["gm_token"]}
    assert phone.send(EMPTY) is not None
    secret = {"type": "request", "game": "dice", "check": "roll", "params": {"notation": "2d6"}, "secret": True}
    assert site.http.post("/api/commands", json=secret, headers=key).is_success
    told = [phone.send(frame) for frame in frames]
    phone.hold(frames[-1], lambda aim: told.append(aim) or site.rolls())
    told += [phone.send(frames[-1]) for _ in range(FPS)]
    assert told == [None] * len(told)
    (roll,) = site.http.get("/api/rolls", headers=key).json()["rolls"]
    assert (roll["outcome"]["total"], site.rolls()[0]["outcome"]) == (8, None)
    assert site.http.post("/api/commands", json={"type": "reveal", "roll": roll["id"]}, headers=key).is_success
    phone.hold(frames[-1], lambda aim: aim and len(aim["dice"]) == 2)


def test_it_says_what_is_wrong_with_the_picture(phone):
    scene = TRAY.draw(DICE)
    aim = phone.hold(as_frame(scene.image), lambda aim: aim["dice"] and aim["settled"])
    boxes = sorted(np.multiply(die["box"], TRAY.size_px * 2).tolist() for die in aim["dice"])
    assert (aim["flaws"], boxes) == ([], [pytest.approx(die.box, abs=8) for die in scene.dice])

    aim = phone.hold(as_frame(scene.image // 8), lambda aim: aim["flaws"])
    assert (aim["flaws"], aim["settled"]) == (["dark"], False)
    phone.ms += 5000
    phone.hold(as_frame(Tray(0, (640, 360), width_mm=380).draw(DICE).image), lambda aim: aim["flaws"] == ["small"])

    phone.ms += 5000
    shifts = np.random.default_rng(0).integers(-6, 7, (2 * FPS, 2))
    aim = phone.send(*(as_frame(np.roll(scene.image, shift, (0, 1))) for shift in shifts))
    assert (aim["flaws"], aim["settled"]) == (["shaking"], False)
    phone.hold(as_frame(scene.image), lambda aim: aim["settled"] and not aim["flaws"])
    assert phone.totals() == []


def test_the_tray_is_calibrated_through_it(phone):
    site, rig = phone.site, Rig()
    empty = as_frame(rig.view())

    def act(action, **more):
        phone.hold(empty, lambda _: action in site.station.state()["calibration"]["actions"])
        site.send("calibrate", action=action, **more)

    phone.hold(empty, lambda _: phone.status == "watching")
    site.send("calibrate", action="start")
    for action in ("skip", "next", "save"):
        act(action)
    assert load_profile(site.station.settings.profile_folder).frame_size_px == rig.size_px
    phone.hold(empty, lambda _: site.http.get("/api/live.jpg").status_code == 200)


def test_a_sphere_is_taught_and_the_bowl_is_read_through_it(phone):
    site, spheres = phone.site, bowls.spheres_of("yellow", "green", each=1)
    empty = as_frame(bowls.BOWL.draw())

    def roll_in(some, done):
        phone.send(*[empty] * FPS)
        *rolling, last = (as_frame(bowls.rolled(some, seed)[0]) for seed in range(4))
        phone.send(*rolling)
        phone.hold(last, lambda _: done(site.station.state()))

    phone.hold(empty, lambda _: phone.status == "watching")
    site.send("teach-sphere", action="start", owner="Ann")
    roll_in(spheres[:1], lambda state: state["teaching"]["rolls"] == 1)
    site.send("teach-sphere", action="cancel")
    site.start("precious-fluid", "conflict", skill=1, against=1)
    roll_in(spheres, lambda state: "yellow" in str(state["questions"]))
    assert {"yellow", "green"} <= {option["label"] for option in site.station.state()["questions"][0]["options"]}


def test_frames_need_the_token_and_have_limits_of_their_own(phone, monkeypatch):
    site = phone.site
    joined = FROM_ELSEWHERE | {"Authorization": "Bearer " + site.http.get("/api/access").json()["token"]}
    for status, words, reply in [
        (401, "scan the QR code", phone.post(EMPTY, FROM_ELSEWHERE)),
        (400, "not a JPEG", phone.post(cv2.imencode(".png", TRAY.floor)[1].tobytes())),
        (400, "cut short", phone.post(EMPTY[:-500])),
        (400, "ms", phone.post(EMPTY, ms="nan")),
        (400, "ms", phone.http.post("/api/frames", content=EMPTY)),
        (413, "4 MB", phone.post(bytes(4_000_001))),
        (403, "owner", phone.http.get("/api/camera/qr.svg", headers=joined)),
    ]:
        assert (reply.status_code, words in reply.json()["error"]) == (status, True), reply.text
    assert phone.status == "none"

    monkeypatch.setattr("station.web.guard.NETWORK_RATE", Rate(burst=2, per_second=0.001))
    monkeypatch.setattr(routes, "FRAME_RATE", Rate(burst=5, per_second=0.001))
    large = as_frame(np.random.default_rng(0).integers(0, 255, (720, 1280, 3), np.uint8))  # than any command
    assert [phone.post(large, joined).status_code for _ in range(6)] == [200] * 5 + [429]
    assert phone.http.post("/api/commands", json={"type": "answer", "answer": [4]}, headers=joined).is_success


def test_a_station_with_another_source_refuses_frames_and_serves_no_https(site):
    reply = site.http.post("/api/frames?ms=0", content=EMPTY)
    assert (reply.status_code, "dicestation play" in reply.json()["error"]) == (404, True)
    assert (site.server.https_port, list(site.station.settings.data.glob("*.pem"))) == (None, [])


def test_the_certificate_is_made_once_and_again_only_if_it_is_damaged_or_has_run_out(tmp_path):
    path = https.kept_certificate(tmp_path, ["192.0.2.7", "dice.local"])
    first = path.read_bytes()
    made = x509.load_pem_x509_certificate(first)
    names = made.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert [str(name.value) for name in names] == ["192.0.2.7", "dice.local"]
    assert made.not_valid_after_utc - made.not_valid_before_utc < timedelta(days=825)
    assert os.name != "posix" or path.stat().st_mode & 0o077 == 0
    assert https.kept_certificate(tmp_path, ["192.0.2.8"]).read_bytes() == first
    for spoiled in (first[:300], b"", https.self_signed(["old"], datetime.now(UTC) - timedelta(days=900))):
        path.write_bytes(spoiled)
        renewed = https.kept_certificate(tmp_path, ["localhost"]).read_bytes()
        assert x509.load_pem_x509_certificate(renewed).not_valid_after_utc > datetime.now(UTC)


def test_a_taken_https_port_is_passed_over_unless_it_was_asked_for(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(https, "USUAL_PORT", port)
        with serving(tmp_path, source="browser") as site, over_https(site.server.https_port, tmp_path / "data") as http:
            assert http.get("/camera").is_success
        with pytest.raises(StationError, match="--https-port"), serving(tmp_path, source="browser", https_port=port):
            pass
