"""Teaching a sphere with no camera over the bowl. The photos are drawn, each from its own distance and angle."""

from dataclasses import replace

import cv2
import pytest
from playwright.sync_api import expect

from tests.support.bowls import BOWL, rolled
from tests.support.browser import PHONE, tap
from vision.scenes.bowls.paint import PaintedSphere

YELLOW = PaintedSphere("yellow", 1, patches=6)
READING_MS = 200_000


def photo(roll, spheres=(YELLOW,)):
    image, _ = rolled(spheres, roll, replace(BOWL, px_per_mm=4.2 + 0.3 * (roll % 4), tilt_deg=3 * roll))
    return cv2.imencode(".jpg", image)[1].tobytes()


def as_file(name, data):
    return {"name": name, "mimeType": "image/jpeg", "buffer": data}


def test_a_phone_teaches_a_sphere_from_its_photos(site, visit):
    with visit(site.url, PHONE) as phone:
        page = phone.open("/setup/spheres")
        page.get_by_label("Whose sphere?").fill("Ann")
        tap(phone, "Start")
        expect(page.locator("#progress")).to_contain_text("0 rolls")
        page.locator("input[capture]").set_input_files(as_file("first.jpg", photo(0)))
        expect(page.locator("#progress")).to_contain_text("1 roll", timeout=READING_MS)
        files = [as_file(f"{roll}.jpg", photo(roll)) for roll in range(1, 6)]
        page.locator("input[multiple]").set_input_files([*files, as_file("two.jpg", photo(1, (YELLOW, YELLOW)))])
        expect(page.locator("#photos")).to_contain_text("two.jpg: That roll was not used", timeout=READING_MS)
        expect(page.locator("#progress")).to_contain_text("6 rolls")
        assert "400" in phone.faults.pop()  # the browser logs the refusal
        phone.audit()
        tap(phone, "Save")
        expect(page.locator("#taught")).to_contain_text("Ann 1", timeout=READING_MS)
    (taught,) = site.station.state()["spheres"]
    assert list(taught["shares"].values()) == pytest.approx(YELLOW.shares, abs=0.08)


def test_a_photo_that_cannot_teach_is_refused_with_its_reason(site):
    def refusal(body):
        reply = site.http.post("/api/sphere-photos", content=body)
        return reply.is_client_error and reply.json()["error"]

    assert "start first" in refusal(photo(0))
    site.send("teach-sphere", action="start", owner="Ann")
    assert not refusal(photo(0))
    assert "same side as before" in refusal(photo(0))
    assert "the photo" in refusal(b"not a picture")
    assert "no sphere" in refusal(photo(0, ()))
    assert site.station.state()["teaching"]["rolls"] == 1 and site.rolls() == []
