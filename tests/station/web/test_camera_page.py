"""The camera page in Chromium, whose fake camera plays a drawn film over and over."""

import io
import math
import time

import cv2
import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, SCREEN, chromium, tap
from tests.support.mosquitto import wait_until
from tests.support.phone_camera import FPS, fake_camera_flags
from tests.support.sites import FROM_ELSEWHERE, serving
from tests.support.videos import pictures_of
from vision.scenes.dice.tray import DrawnDie, Tray
from vision.scenes.films.film import Film

DICE = (DrawnDie("d6", 5, -30, 10, yaw_deg=20), DrawnDie("d6", 3, 25, -15, yaw_deg=50))
FILM = Film(Tray(0, (640, 360), width_mm=190), fps=FPS).rest(1.5).throw(*DICE, seconds=0.6).rest(3)
FILM.pick_up(*DICE).rest(0.5)
HIDE = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
# Chromium's fake camera has no lamp and nothing to lock, so it is given those of an Android phone.
AS_A_PHONE = """
window.asked = [];
const [{ getSettings }, modes] = [MediaStreamTrack.prototype, ["continuous", "manual"]];
Object.assign(MediaStreamTrack.prototype, {
  getCapabilities: () => ({ torch: true, focusMode: modes, exposureMode: modes, whiteBalanceMode: ["continuous"] }),
  getSettings() { return { ...getSettings.call(this), focusDistance: 0.3, exposureTime: 100, iso: 200 }; },
  applyConstraints: async ({ advanced }) => asked.push(...advanced),
});
const getUserMedia = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = (wanted) => asked.push(wanted.video.facingMode) && getUserMedia(wanted);
navigator.wakeLock.request = async (kind) => asked.push(kind);
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(*fake_camera_flags(tmp_path_factory.mktemp("film") / "dice.y4m", pictures_of(FILM), FPS)) as running:
        yield running


@pytest.fixture
def site(tmp_path, monkeypatch):
    for module in ("joining", "camera"):  # as if phones could reach loopback
        address = "station.web.routes." + module + ".network_url"
        monkeypatch.setattr(address, lambda _, port, scheme="http": f"{scheme}://127.0.0.1:{port}/")
    with serving(tmp_path, source="browser", https_port=0) as running:
        yield running


@pytest.fixture
def new_phone(site, visit):
    """It comes from another machine, and accepts the certificate."""
    address = f"https://127.0.0.1:{site.server.https_port}/"
    return lambda: visit(address, PHONE, FROM_ELSEWHERE, ignore_https_errors=True)


def scanned_link(screen):
    picture = np.array(PIL.Image.open(io.BytesIO(screen.page.locator("#camera-offer .qr").screenshot())).convert("L"))
    return cv2.QRCodeDetectorAruco().detectAndDecode(picture)[0]


def camera_is(site, status):
    wait_until(lambda: site.station.state()["camera"]["status"] == status)


def test_from_the_code_on_the_screen_to_a_stored_roll_with_no_tap(site, visit, new_phone):
    with visit(site.url, SCREEN) as screen, new_phone() as phone:
        offer = screen.open("/").locator("#camera-offer")
        expect(offer).to_contain_text("Use a phone as the camera")
        expect(offer).to_contain_text("Advanced")
        screen.audit()
        phone.context.add_init_script(AS_A_PHONE)
        began_s, page = time.monotonic(), phone.open(scanned_link(screen))
        assert "token" not in page.url
        expect(offer).to_be_hidden()
        expect(page.locator("#last strong")).to_have_text("8", timeout=120_000)
        for shown in (screen.page, page.frame_locator("#table")):
            expect(shown.locator("#result .figure")).to_have_text("8")
        expect(page.locator("#marks rect")).to_have_count(2)
        phone.audit()
        tap(phone, "Lamp")
        asked = page.evaluate("asked")
        for wish in ("screen", {"ideal": "environment"}, {"torch": True}):
            assert wish in asked
        page.wait_for_function("asked.some(({ exposureMode, iso }) => exposureMode === 'manual' && iso === 200)")
        assert not [wish for wish in page.evaluate("asked") if wish == {"whiteBalanceMode": "manual"}]

        page.evaluate(HIDE, True)
        expect(screen.page.locator("#warnings")).to_contain_text("The camera has gone")
        expect(offer).to_be_visible()
        rolls = site.rolls()
        assert len(rolls) <= math.ceil((time.monotonic() - began_s) * FPS / len(FILM.shots))
        assert {tuple(sorted(die["value"] for die in roll["dice"])) for roll in rolls} == {(3, 5)}
        page.evaluate(HIDE, False)
        expect(screen.page.locator("#warnings")).to_be_empty()
        page.reload()
        expect(page.locator("#cover")).to_be_hidden()

        key = {"Authorization": "Bearer " + site.http.get("/api/access/gm").json()["gm_token"]}
        secret = {"type": "start", "game": "dice", "check": "roll", "params": {"notation": "2d6+700"}, "secret": True}
        assert site.http.post("/api/commands", json=secret, headers=key).is_success
        expect(page.locator("#cover")).to_contain_text("hidden for a secret roll")
        expect(page.locator("#last")).to_contain_text("Secret", timeout=120_000)
        expect(page.locator("#cover")).to_be_visible()
        expect(page.locator("#marks rect")).to_have_count(0)
        assert not [frame for frame in page.frames if "708" in frame.locator("body").inner_text()]
        phone.audit()


def test_this_computers_camera_and_a_second_that_takes_over_when_asked(site, visit, new_phone):
    token = site.http.get("/api/access").json()["token"]
    with visit(site.url, SCREEN) as laptop, new_phone() as phone:
        laptop.open("/").get_by_role("link", name="Use this computer's camera").click()
        camera_is(site, "watching")
        laptop.page.frame_locator("#table").get_by_role("link", name="Setup").click()
        expect(laptop.page.frame_locator("#table").locator("#health")).to_contain_text("watching")
        laptop.audit()

        page = phone.open(f"/join?token={token}&to=/camera")
        expect(page.locator("#cover")).to_contain_text("Another phone or computer is the camera")
        expect(laptop.page.locator("#cover")).to_be_hidden()
        phone.audit()
        tap(phone, "Use this one instead")
        expect(laptop.page.locator("#cover")).to_contain_text("Another phone or computer is the camera")
        expect(page.locator("#cover")).to_be_hidden()

        tap(phone, "Stop")
        camera_is(site, "none")
        assert site.station.state()["warnings"] == []
        for device in (laptop, phone):
            device.forgive("409")


def test_with_no_camera_nobody_is_offered_a_claim_and_the_advice_is_the_same(site, visit):
    site.send("add-player", player="Ann")
    with visit(site.url, SCREEN) as screen, visit(site.url, PHONE) as phone:
        phone.open("/phone").get_by_label("Who are you?").select_option("Ann")
        expect(phone.page.get_by_role("link", name="Use this phone as the camera")).to_be_visible()
        expect(phone.page.locator(".asked")).to_contain_text("photograph")
        expect(screen.open("/").locator(".asked")).to_have_text(phone.page.locator(".asked").text_content())
        expect(phone.page.get_by_role("button", name="Claim")).to_have_count(0)
        phone.audit()
        expect(phone.open("/players").locator("#players")).to_contain_text("Ann")
        expect(phone.page.get_by_role("button", name="Claim")).to_have_count(0)

        site.send("answer", answer=[4])
        expect(screen.page.locator("#camera-offer")).to_be_hidden()
        tap(screen, "Use a camera")
        expect(screen.page.locator("#camera-offer")).to_be_visible()


def test_a_photo_is_filtered_as_it_is_shrunk_though_the_browser_has_only_plain_smoothing(site, visit, monkeypatch):
    arrived = []
    monkeypatch.setattr(site.station.public, "submit_photo", lambda file, player: arrived.append(file.read()) or {})
    grain, file = np.random.default_rng(0).integers(0, 2, (200, 8000), np.uint8) * 255, io.BytesIO()
    PIL.Image.fromarray(grain).save(file, "PNG")
    with visit(site.url, PHONE) as phone:
        phone.context.add_init_script("delete CanvasRenderingContext2D.prototype.imageSmoothingQuality")
        photo = {"name": "grain.png", "mimeType": "image/png", "buffer": file.getvalue()}
        with phone.open("/phone").expect_response("**/api/photos*"):
            phone.page.locator("input[type=file]").set_input_files(photo)
    shrunk = np.array(PIL.Image.open(io.BytesIO(arrived[0])).convert("L"))
    assert shrunk.shape == (50, 2000)
    assert shrunk.std() < 40  # the mean of all 16 pixels gives 32, and of only four, 64
