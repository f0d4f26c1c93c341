"""Photograph my dice, through the route and from a phone. The photos are drawn, and the readers are the real ones."""

import io
import os
import threading
from dataclasses import replace

import numpy as np
import PIL.Image
from playwright.sync_api import expect

from station.recordings.cases import Recording, gist
from station.runtime.assembly import Parts
from station.runtime.readers import Readers
from station.web.guard import Rate
from station.web.routes import photos
from tests.support import bowls
from tests.support.browser import PHONE, SCREEN, tap
from tests.support.phone_photos import PLACE, as_from_a_phone, drawn_throw
from tests.support.sites import FROM_ELSEWHERE, serving
from tests.support.tables import as_die
from vision.dice.values import DiceHints, DiceReading
from vision.scenes.dice.tray import Tray


def send(site, body, player="Ann", **headers):
    return site.http.post("/api/photos", params={"player": player}, content=body, headers=headers)


def test_a_photo_answers_its_players_check_and_keeps_no_metadata(site):
    site.start("dice", "roll", "Ann", notation="3d6+2")
    site.send("start", game="dice", check="roll", params={"notation": "3d6"}, player="Bo", scope="own")
    photo = as_from_a_phone(drawn_throw(2, 4, 6), (4032, 3024))
    reply = send(site, photo).json()
    (roll,) = reply["rolls"]
    assert (reply["ok"], roll["player"], roll["outcome"]["total"], roll["photographed"]) == (True, "Ann", 14, True)
    assert (roll["photos"][0]["width"], roll["photos"][0]["height"]) == (2000, 1500)
    name, data = roll["photos"][0]["name"], site.station.settings.data
    assert not PIL.Image.open(io.BytesIO(site.http.get(f"/api/photos/{name}.jpg").content)).getexif()
    assert PLACE.encode() in photo
    assert not any(PLACE.encode() in path.read_bytes() for path in data.rglob("*") if path.is_file())
    (again,) = Recording.load(data / "recordings" / name).read_again(Readers())
    assert gist(again) == {"dice": [["d6", 2], ["d6", 4], ["d6", 6]]}

    site.send("correct-die", roll=roll["id"], die=0, value=1)
    site.station.projections["public"]._services.teaching._worker.submit(lambda: None).result()
    (lesson,) = site.station.settings.profile_folder.rglob("*.json")
    assert lesson.parent.name == "dice" and PLACE.encode() not in lesson.read_bytes()


def test_what_cannot_be_a_throw_is_refused_and_changes_nothing(tmp_path, monkeypatch):
    photo = as_from_a_phone(drawn_throw(3))
    with serving(tmp_path) as site:
        assert send(site, photo).is_success
    with serving(tmp_path) as site:
        for status, words, reply in [
            (409, "counted already", send(site, photo.replace(PLACE.encode(), PLACE.upper().encode()), "Bo")),
            (400, "no dice", send(site, as_from_a_phone(Tray(0, (960, 720)).floor), "Bo")),
            (400, "not an image", send(site, b"my dice", "Bo")),
            (400, "truncated", send(site, photo[: len(photo) // 2], "Bo")),
            (400, "empty", send(site, b"", "Bo")),
            (400, "not a form", site.http.post("/api/photos", files={"photo": photo})),
            (400, "player", send(site, photo, "x" * 101)),
            (413, "25 MB", send(site, bytes(25_000_001), "Bo")),
            (401, "scan the QR code", send(site, photo, "Bo", **FROM_ELSEWHERE)),
        ]:
            assert (reply.status_code, words in reply.json()["error"]) == (status, True), reply.text
        assert (len(site.rolls()), [player["name"] for player in site.station.state()["players"]]) == (1, ["Ann"])
        assert len(list(tmp_path.rglob("after.jpg"))) == 1

        monkeypatch.setattr(photos, "NETWORK_RATE", Rate(burst=2, per_second=0.001))
        joined = FROM_ELSEWHERE | {"Authorization": "Bearer " + site.http.get("/api/access").json()["token"]}
        replies = [send(site, b"", **joined) for _ in range(3)]
        assert [(reply.status_code, "Retry-After" in reply.headers) for reply in replies[1:]] == [
            (400, False),
            (429, True),
        ]


def test_an_upload_waits_on_disk(site, monkeypatch):
    monkeypatch.setattr(
        site.station.public, "submit_photo", lambda file, player: {"bytes": os.fstat(file.name).st_size}
    )
    assert send(site, bytes(5_000_000)).json() == {"bytes": 5_000_000}


def test_a_secret_request_is_answered_and_nothing_of_it_shows(site):
    key = {"Authorization": "Bearer " + site.http.get("/api/access/gm").json()["gm_token"]}
    site.send("add-player", player="Ann")
    asked = {"game": "dice", "check": "roll", "params": {"notation": "2d6+700"}, "players": ["Ann"], "secret": True}
    assert site.http.post("/api/commands", json={"type": "request", **asked}, headers=key).is_success
    published = []
    site.station.public.follow_photos(published.append)
    (stub,) = send(site, as_from_a_phone(drawn_throw(5, 6))).json()["rolls"]
    assert (stub["secret"], stub["dice"], stub["outcome"], stub["photos"], published) == (True, [], None, [], [])
    (roll,) = site.http.get("/api/rolls", headers=key).json()["rolls"]
    picture = f"/api/photos/{roll['photos'][0]['name']}.jpg"
    assert (roll["outcome"]["total"], site.http.get(picture).status_code) == (711, 404)
    site.http.post("/api/commands", json={"type": "reveal", "roll": roll["id"]}, headers=key)
    assert site.http.get(picture).is_success


def test_the_tray_does_not_wait_for_a_photo_and_lends_it_no_geometry(tmp_path):
    reading, go_on, given = threading.Event(), threading.Event(), []

    def read_dice(image, hints):
        if threading.current_thread() is not threading.main_thread():
            given.append(hints)
            reading.set()
            assert go_on.wait(30)
        return DiceReading((as_die("d6", 4),))

    with serving(tmp_path, parts=Parts(read_dice=read_dice)) as site:
        rig = site.station.pipeline.readers
        rig.hints = lambda size_px: DiceHints(tray_px=((0, 0), (9, 0), (9, 9)), die_size_px=40)
        sender = threading.Thread(target=send, args=(site, as_from_a_phone(drawn_throw(4))))
        sender.start()
        assert reading.wait(30)
        rig.read_dice(np.zeros((8, 8, 3), np.uint8), DiceHints())
        site.land(("d6", 1, "red"))
        assert [roll["photographed"] for roll in site.rolls()] == [False]
        go_on.set()
        sender.join()
        assert ([roll["photographed"] for roll in site.rolls()], given) == ([True, False], [DiceHints()])


def test_the_bowl_is_read_with_the_taught_spheres_at_another_size(site):
    spheres = bowls.spheres_of("yellow", "green", each=1)
    hints = bowls.knowing(spheres)
    taught = tuple(replace(each, owner=owner) for each, owner in zip(hints.taught, ("Ann", "Bo"), strict=True))
    site.station.pipeline.readers.bowl_hints = replace(hints, taught=taught)
    site.start("precious-fluid", "conflict", "Ann", "Bo", skill=1, against=1)
    assert send(site, as_from_a_phone(bowls.BOWL.draw())).json()["rolls"] == []
    assert "No spheres" in site.station.state()["questions"][0]["text"]
    drawn = (bowls.rolled(spheres, seed) for seed in range(20))
    image, truth = next(each for each in drawn if each[1].to_json()["winner"])
    rolls = send(site, as_from_a_phone(image, (1500, 1500))).json()["rolls"]
    assert rolls, site.station.state()["questions"]
    (roll,) = rolls
    assert roll["photographed"]
    assert {sphere["owner"]: sphere["side"] for sphere in roll["bowl"]["spheres"]} == {"Ann": "a", "Bo": "b"}
    assert roll["outcome"]["winner"] == {"yellow": "a", "green": "b"}[truth.to_json()["winner"]]


def test_one_button_on_the_phone_shrinks_the_photo_and_sends_it(site, visit, monkeypatch):
    arrived, projection = [], site.station.public
    submit = projection.submit_photo
    monkeypatch.setattr(
        projection, "submit_photo", lambda file, player: arrived.append(file.read()) or submit(arrived[-1], player)
    )
    photo = {
        "name": "dice.jpg",
        "mimeType": "image/jpeg",
        "buffer": as_from_a_phone(drawn_throw(1, 3, 5), (4032, 3024)),
    }
    site.send("add-player", player="Ann")

    def take(phone):
        with phone.page.expect_file_chooser() as chooser:
            tap(phone, "Photograph my dice")
        assert chooser.value.element.get_attribute("capture") == "environment"
        chooser.value.set_files(photo)

    with visit(site.url, PHONE) as phone, visit(site.url, SCREEN) as screen:
        screen.open("/")
        phone.open("/phone").get_by_label("Who are you?").select_option("Ann")
        expect(phone.page.locator(".prompt")).to_have_text("Throw any dice, then photograph them")
        take(phone)
        expect(screen.page.locator("#result .figure")).to_have_text("9")
        expect(screen.page.locator("#result .byline")).to_contain_text("Ann")
        expect(screen.page.locator("#result .byline")).to_contain_text("Photographed")
        sent = PIL.Image.open(io.BytesIO(arrived[0]))
        assert (sent.size, dict(sent.getexif()), PLACE.encode() in arrived[0]) == ((2000, 1500), {}, False)
        take(phone)
        expect(phone.page.locator("#toast")).to_contain_text("counted already")
        phone.forgive("409")
        phone.audit()
        phone.page.set_viewport_size({"width": 320, "height": 640})
        phone.page.evaluate("document.getElementById('read-again').hidden = false")  # as at a table with a camera
        phone.audit()
        assert phone.page.locator(".actions").evaluate("(bar) => bar.scrollWidth <= bar.clientWidth")
        screen.audit()

        phone.page.set_viewport_size(PHONE)
        phone.open("/gm#key=" + site.http.get("/api/access/gm").json()["gm_token"])
        tap(phone, "Roll in secret")
        expect(phone.page.locator(".prompt")).to_contain_text("Game master")
        photo["buffer"] = as_from_a_phone(drawn_throw(2, 6))
        take(phone)
        expect(phone.page.locator("#result .figure")).to_have_text("8")
        expect(screen.page.locator("#result")).to_contain_text("Secret roll")
        expect(screen.page.locator("#picture")).to_be_empty()
        phone.audit()
